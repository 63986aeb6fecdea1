"""Lots, variants and repeats of one programme count once."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import costgrade
from costgrade.cost.methods.bayes.observations import Contrasts
from costgrade.cost.methods.registry import METHODS
from tests.samples import SIZES, codes, programmes, ranges

NEW = programmes(5, seed=99).drop(columns="cost")


def lots(seed, count=8, each=3, variation=0.0, within=0.03, noise=0.25):
    """Illustrative programmes in several lots, whose drivers differ by the share `variation`."""
    random = np.random.default_rng(seed + 1000)
    table = programmes(count, seed, noise).loc[np.repeat(range(count), each)].reset_index(drop=True)
    table[SIZES] *= random.lognormal(0, variation, (len(table), len(SIZES)))
    table["cost"] *= random.lognormal(0, within, len(table))
    return table.assign(family=table["name"], name=[f"L{row}" for row in table.index])


@pytest.mark.parametrize(
    ("method", "variation"),
    [("bayes", 0), ("bayes", 0.015), ("gram-schmidt", 0), ("ridge", 0.01), ("ols", 0)],
)
def test_eight_programmes_of_three_lots_give_an_honest_error_and_range(method, variation):
    claimed, true, held = [], [], []
    for seed in range(25):
        new = programmes(60, seed + 500, 0.25)
        table = lots(seed, variation=variation).drop(columns="family")
        result = costgrade.estimate(table, new.drop(columns="cost"), method=method)
        claimed.append(result.validation.scores.mean_abs_pct_error)
        true.append(100 * np.mean(np.abs(result.point / new["cost"] - 1)))
        held.append((result.lower < new["cost"]) & (new["cost"] < result.upper))
    assert np.mean(claimed) >= 0.8 * np.mean(true)
    assert np.mean(held) >= 0.7


@pytest.mark.parametrize("method", METHODS)
def test_a_table_entered_twice_gives_about_what_it_gives_once(method):
    table = programmes(12).drop(columns="name")
    once, twice = (
        costgrade.estimate(each, NEW, method=method) for each in (table, pd.concat([table, table]))
    )
    assert_allclose(ranges(twice), ranges(once), rtol=0.03)
    errors = [each.validation.scores.mean_abs_pct_error for each in (once, twice)]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)
    assert "related-rows" in codes(twice) - codes(once)


def test_a_stated_group_joins_rows_that_look_unrelated_and_is_no_driver():
    result = costgrade.estimate(lots(0, variation=0.3), group="family")
    assert (result.past.programmes, result.validation.folds, result.model_data.drivers) == (8, 8, SIZES)


def test_a_stated_group_keeps_apart_rows_that_look_related():
    assert costgrade.estimate(lots(0), group="name", ignore=["family"]).past.programmes == 24


def test_too_few_programmes_are_refused_however_many_their_lots():
    with pytest.raises(costgrade.CostgradeError, match="only 2 programmes"):
        costgrade.fit(lots(0, count=2, each=6, variation=0.3), group="family")


@pytest.mark.parametrize("method", METHODS)
def test_three_programmes_can_be_validated(method):
    table = lots(0, count=3, each=2, variation=0.3)[: 4 + 1][["family", "mass", "cost"]]
    try:
        result = costgrade.estimate(table, group="family", method=method)
    except costgrade.CostgradeError as error:
        assert method == "zmpe", error  # noqa: PT017
    else:
        assert np.isfinite(result.validation.upper).all()


def test_lots_teach_the_learning_curve_within_each_programme():
    table = lots(0, each=4).drop(columns="family").assign(lot=np.tile([1, 2, 3, 4], 8))
    result = costgrade.estimate(table.assign(cost=table["cost"] * table["lot"] ** -0.35))
    assert result.past.programmes == 8
    assert result.model.coefficients["lot"] == pytest.approx(-0.35, abs=0.04)


@pytest.mark.parametrize("seed", range(10))
def test_rows_that_only_share_a_value_stay_apart(seed):
    random = np.random.default_rng(seed)
    table = programmes(16, seed).assign(
        engines=random.integers(1, 4, 16), year=random.integers(2000, 2004, 16)
    )
    table.loc[1, "mass"] = table.loc[0, "mass"]
    table["speed"] = table["speed"].round(-1)
    for drivers in (None, ["mass"], ["mass", "speed"], ["speed", "engines"], ["engines", "year"]):
        assert "related-rows" not in {each.code for each in costgrade.fit(table, drivers=drivers).notices}


def test_a_grid_of_standard_values_is_no_family():
    grid = pd.MultiIndex.from_product(
        [[125, 375, 625], [1.25, 2.75, 4.25], [333, 667, 999]], names=SIZES
    ).to_frame()
    table = grid.reset_index(drop=True).assign(cost=np.random.default_rng(0).lognormal(3, 0.3, 27))
    assert costgrade.estimate(table).past.programmes == 27


def test_contrasts_are_an_orthogonal_split_of_each_programme():
    groups, y = np.array([0, 1, 0, 2, 1, 0]), np.random.default_rng(0).normal(size=6)
    contrasts = Contrasts.of(groups, y)
    matrix = contrasts(np.eye(6)) * np.where(contrasts.is_mean, np.sqrt(contrasts.sizes), 1)[:, None]
    assert_allclose(matrix @ matrix.T, np.eye(6), atol=1e-12)


def test_the_textbook_range_with_equal_lots_is_that_of_their_means():
    table = lots(0, count=10, within=0.0)
    means = np.log(table.groupby("family")[[*SIZES, "cost"]].mean())
    expected = sm.OLS(means["cost"], sm.add_constant(means[SIZES])).fit()
    interval = expected.get_prediction(sm.add_constant(np.log(NEW[SIZES]))).conf_int(obs=True, alpha=0.2)
    assert_allclose(
        ranges(costgrade.fit(table, method="ols", group="family").predict(NEW))[1:].T, np.exp(interval)
    )


def test_firms_of_very_different_sizes_that_share_a_regions_prices_stay_apart():
    random = np.random.default_rng(0)
    prices = np.repeat(random.lognormal(3, 0.5, (6, 3)).round(2), 3, axis=0)
    output = np.tile([10, 45, 210], 6) * random.uniform(0.9, 1.1, 18)
    table = {"output": output, **dict(zip(["wage", "fuel", "capital"], prices.T, strict=True))}
    assert (
        costgrade.validate(
            {**table, "cost": output**0.8 * random.lognormal(0, 0.1, 18)}
        ).validation.programmes
        == 18
    )
