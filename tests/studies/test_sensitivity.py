import numpy as np
import pytest

import costgrade
from costgrade.cost.methods.registry import METHODS
from tests.samples import programmes

DESIGN = {"mass": 400, "speed": 55, "power": 120, "engine": "prop"}


def test_an_exact_power_law_gives_the_closed_form():
    past = programmes(20, noise=0, category=True)
    result = costgrade.sensitivity(costgrade.fit(past, method="ols"), DESIGN, step=0.2)
    effects = {effect.driver: effect for effect in result.effects[0]}
    mass, engine, point = effects["mass"], effects["engine"], result.point[0]
    assert (mass.down_pct, mass.up_pct) == pytest.approx((100 * (0.8**0.7 - 1), 100 * (1.2**0.7 - 1)))
    assert mass.swing == pytest.approx(point * np.ptp((past["mass"].to_numpy() / 400) ** 0.7))
    assert (engine.low, engine.high, engine.swing) == ("rotor", "jet", pytest.approx(point * (1.6 - 0.6)))
    assert list(effects) == ["mass", "engine", "speed", "power"]


@pytest.mark.parametrize("method", METHODS)
def test_a_step_equals_predicting_the_changed_design(method):
    model = costgrade.fit(programmes(), method=method)
    mass = next(
        effect for effect in costgrade.sensitivity(model, DESIGN).effects[0] if effect.driver == "mass"
    )
    assert [mass.cost_down, mass.cost_up] == pytest.approx(
        model.predict({**DESIGN, "mass": [360, 440]}).point
    )


def test_a_date_moves_by_a_year():
    years = np.arange(2000, 2010)
    model = costgrade.fit({"year": years, "cost": 1.05 ** (years - 2000)}, method="ols")
    assert costgrade.sensitivity(model, {"year": 2005}).effects[0][0].up_pct == pytest.approx(5)
