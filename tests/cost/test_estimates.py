"""Awkward rows to estimate, budgets, and equations that mean what they say."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import costgrade
from costgrade.core.text import number
from costgrade.cost.equation import equation_text
from tests.samples import codes, message, programmes

PAST = programmes(30)
MODEL = costgrade.fit(PAST, method="ols")
TYPICAL = {"mass": 400, "speed": 55, "power": 120}


def test_past_rows_are_never_extrapolations():
    assert not MODEL.predict(PAST).notices


def test_extrapolation_names_the_driver():
    assert "speed is 900" in message(MODEL.predict({**TYPICAL, "speed": 900}), "extrapolation")


@pytest.mark.parametrize("method", ["ols", "gram-schmidt", "bayes"])
def test_hidden_extrapolation(method):
    found = costgrade.fit(PAST, method=method).predict(
        {**TYPICAL, "mass": PAST["mass"].max(), "power": PAST["power"].min()}
    )
    assert codes(found) == {"hidden-extrapolation"}


def test_zero_gets_half_the_smallest_value_and_a_negative_is_refused():
    found = MODEL.predict({**TYPICAL, "mass": [0, PAST["mass"].min() / 2]})
    assert found.point[0] == pytest.approx(found.point[1])
    assert "stands in" in message(found, "extrapolation")
    with pytest.raises(costgrade.CostgradeError, match=r"cell A2.*-1 for 'mass'"):
        MODEL.predict({**TYPICAL, "mass": -1})


def test_only_the_drivers_in_the_model_are_needed():
    model = costgrade.fit(PAST, method="stepwise")
    assert model.predict({"mass": 400, "speed": 55}).point == model.predict(TYPICAL).point
    with pytest.raises(costgrade.CostgradeError, match="no value for 'speed'"):
        model.predict({"mass": 400, "power": 120})


def test_a_cost_at_or_below_zero_is_never_an_estimate():
    table = {"x": [10, 11, 12, 13, 14], "cost": [1, 11, 19, 31, 40]}
    result = costgrade.estimate(table, {"x": 2}, method="ols", form="linear", budget=5)
    (row,) = result.to_dict()["estimates"]
    assert {row[key] for key in ("point", "lower", "upper", "p80", "budget_confidence")} == {None}
    assert "unusable-estimate" in codes(result)


def test_many_doubtful_rows_make_few_notices():
    found = MODEL.predict({**TYPICAL, "mass": np.linspace(1e5, 1e6, 500)})
    assert len(found.notices) == 11
    assert all("extrapolation" in warnings for warnings in found.estimates.warnings)


@pytest.mark.parametrize(("method", "form"), [("bayes", "power"), ("ridge", "linear"), ("mupe", "triad")])
def test_ranges_percentiles_and_budgets_share_one_distribution(method, form):
    model = costgrade.fit(PAST, method=method, form=form)
    found = model.predict(TYPICAL).estimates
    chances = [
        model.predict(TYPICAL, budget=cost[0]).budget_confidence[0]
        for cost in (found.lower, found.p50, found.p80, found.upper)
    ]
    assert_allclose(chances, [0.1, 0.5, 0.8, 0.9])


@pytest.mark.parametrize("form", ["power", "linear", "semilog", "triad"])
def test_the_printed_equation_computes_the_estimate(form):
    rng = np.random.default_rng(0)
    table = programmes(40, category=True).assign(
        year=rng.integers(1990, 2020, 40),
        stores=rng.integers(0, 6, 40),
        stealth=rng.integers(0, 2, 40),
        trim=rng.normal(size=40),
    )
    model = costgrade.fit(table, method="mupe", form=form)
    formula = equation_text(model.model_data, 17).split(" = ", 1)[1].replace("×", "*").replace("^", "**")
    formula = re.sub(r"\[engine = (\w+)\]", r"(engine == '\1')", formula)
    assert_allclose(eval(formula, {"exp": np.exp, **table}), model.predict(table).point, rtol=1e-9)


@given(st.floats(1e-30, 1e30))
def test_a_shown_number_keeps_four_digits(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=5.01e-4, abs=0)
