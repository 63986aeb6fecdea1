"""Allow in the range for another programme like the far-out ones, which the equation gave little weight."""

import numpy as np
from scipy.special import stdtr, stdtrit

from costgrade.core.arrays import Floats, Ints
from costgrade.cost.spread import Spread, Tails

_SHARES = np.array([0.01, 0.05, 0.1, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99])
# Every row has some small chance of being stray, which the Student t already covers.
_ORDINARY_CHANCE = 0.1
# Another like it would miss by as much, give or take this share.
_LIKENESS = 0.25
_HALVINGS = 50


def tails_for_outliers(residuals: Floats, stray: Floats, groups: Ints, spread: Spread) -> Tails | None:
    """From each past row's residual, its chance of being stray and its programme. None if none is far out.

    A new programme is like each past one with a chance of 1 in (programmes + 1). The shifts are how far that
    mixture's percentiles lie beyond the Student t's, for a design in the middle of the past ones.
    """
    sizes = np.bincount(groups)
    chances = (stray - _ORDINARY_CHANCE) / (1 - _ORDINARY_CHANCE) / sizes[groups] / (len(sizes) + 1)
    far, scale = chances > 0, np.sqrt(spread.base)
    if not far.any():
        return None
    chances = np.append(1 - chances[far].sum(), chances[far])
    centres = np.append(0.0, residuals[far])
    scales = np.hypot(scale, _LIKENESS * centres)
    deviates = stdtrit(spread.df, _SHARES).round(12)
    each = centres + scales * deviates[:, None]
    low, high = each.min(axis=1), each.max(axis=1)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        below = stdtr(spread.df, (middle[:, None] - centres) / scales) @ chances < _SHARES
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    # The estimate stays the median, and neither side is ever narrower for what lies on the other.
    beyond = low - scale * deviates
    upper = np.maximum.accumulate(np.maximum(beyond, 0) * (deviates > 0))
    lower = np.minimum.accumulate((np.minimum(beyond, 0) * (deviates < 0))[::-1])[::-1]
    return Tails(deviates.tolist(), (upper + lower).tolist())
