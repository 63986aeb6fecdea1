"""Lot arithmetic, and draws from a fitted curve."""

import math

import numpy as np
import pytest

from costgrade.core.errors import CostgradeError
from costgrade.programme.learning import (
    THEORIES,
    check_slope,
    lot_bounds,
    lot_costs,
    lot_factor,
    theory_named,
)


@pytest.mark.parametrize(
    ("theory", "cost", "slope", "first", "last", "published"),
    [
        ("unit", 100, 0.85, 125, 125, 32.23647),
        ("unit", 100, 0.85, 1, 125, 5201.085),
        ("cumulative-average", 110, 0.885, 2200, 2200, 23.34001),
        ("cumulative-average", 75, 0.85, 201, 250, 806.772),
    ],
)
def test_reproduces_afits_learningcurve_package(theory, cost, slope, first, last, published):
    assert lot_costs(cost, slope, first, last, theory) == pytest.approx([published], rel=1e-6)


def test_lots_follow_each_other_after_the_prior_units():
    assert lot_costs(1000, 0.85, *lot_bounds([3, 0, 5])) == pytest.approx([2622.91, 0, 3312.93], abs=0.005)
    assert lot_costs(1000, 0.85, *lot_bounds([5], prior_units=3)) == pytest.approx([3312.93], abs=0.005)


def test_the_series_equals_the_sum_unit_by_unit():
    rng = np.random.default_rng(0)
    for slope in (0.5, 1.0, *rng.uniform(0.5, 1.5, 60)):
        first, size = (10 ** rng.uniform(0, 3.5, 2)).astype(int)
        added = math.fsum(np.arange(first, first + size) ** math.log2(slope))
        assert lot_factor(slope, first, first + size - 1) == pytest.approx(added, rel=1e-11)


@pytest.mark.parametrize("theory", THEORIES)
def test_the_stated_cost_belongs_to_the_stated_unit_in_every_draw(theory):
    costs = lot_costs([5.0, 7.0], [0.8, 0.9], [1, 100], [99, 100], theory, cost_of_unit=100)
    assert costs[:, 1] == pytest.approx([5, 7])


def test_names_and_slopes_are_checked():
    assert theory_named("Cumulative average") == "cumulative-average"
    for bad in (lambda: theory_named("average"), lambda: check_slope(85), lambda: check_slope(0.15)):
        with pytest.raises(CostgradeError):
            bad()
