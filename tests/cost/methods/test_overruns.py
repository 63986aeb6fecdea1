"""A far-out programme leaves the equation alone, and stays in the range."""

import numpy as np
import pytest

import costgrade
from tests.samples import programmes

NEW = {"mass": 500.0}


def with_one_far_out(seed, factor):
    table = programmes(12, seed, noise=0.12)[["name", "mass", "speed", "cost"]]
    table["cost"] /= (table.pop("speed") / 55) ** 0.4
    table.loc[seed % 12, "cost"] *= factor
    return table


@pytest.mark.parametrize("factor", [4, 5])
@pytest.mark.parametrize("seed", range(12))
def test_one_overrun_in_twelve_leaves_a_real_chance_of_doubling(seed, factor):
    model = costgrade.fit(with_one_far_out(seed, factor))
    found = model.predict(NEW)
    assert 0.03 <= 1 - model.predict(NEW, budget=2 * found.point[0]).budget_confidence[0] < 0.12
    without = costgrade.fit(with_one_far_out(seed, factor), exclude=[f"P{seed}"]).predict(NEW)
    assert found.estimates.p80[0] > without.estimates.p80[0]
    assert found.point[0] == pytest.approx(without.point[0], rel=0.1)
    assert found.estimates.p50[0] == pytest.approx(found.point[0])


def test_an_underrun_stretches_the_other_side():
    shifts = costgrade.fit(with_one_far_out(0, 0.2)).model_data.tails.shifts
    assert (shifts[0] < -1, shifts[-1]) == (True, 0)


def test_a_tidy_table_has_no_such_allowance():
    assert costgrade.fit(with_one_far_out(0, 1)).model_data.tails is None


@pytest.mark.parametrize("form", ["power", "linear"])
def test_the_chance_of_a_budget_inverts_its_percentile(form):
    forecast = costgrade.fit(with_one_far_out(3, 8), form=form).predict(NEW).estimates.forecast
    assert forecast.tails
    shares = np.linspace(0.2, 0.999, 40)
    assert [forecast.confidence(cost)[0] for cost in forecast.quantile(shares)] == pytest.approx(shares)


def test_a_plan_draws_the_overrun_too(tmp_path):
    model = costgrade.fit(with_one_far_out(0, 5))
    model.save(tmp_path / "model.json")
    (tmp_path / "plan.toml").write_text(
        '[[element]]\nname = "A"\nmodel = "model.json"\ndrivers = { mass = 500 }'
    )
    total = costgrade.roll_up(tmp_path / "plan.toml", level=0.9).total
    assert total.upper == pytest.approx(model.predict(NEW, 0.9).upper[0], rel=0.01)
