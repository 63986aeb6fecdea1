"""Means over a cloud's drops, taken by Gauss-Hermite quadrature on the spread s ~ N(En, He²).

The sums run node by node, so that no value's result depends on which others are in the array.
"""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from costgrade.core.arrays import Floats

MOST_HE_RATIO = 1 / 3
"""Past this, spreads near zero carry real weight and the quadrature is unreliable."""

_NODES, _WEIGHTS = hermegauss(32)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()

LEAST_EXPONENT = -300.0
"""Certainty is nil long before this, and numbers close to underflow are very slow to work with."""


def mean_certainty(offset: Floats, en: Floats | float, he: Floats | float) -> Floats:
    """E[exp(-offset² / 2s²)]. `en` and `he` broadcast against `offset`."""
    squared = np.square(offset)
    total, term = np.zeros(squared.shape), np.empty(squared.shape)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        np.multiply(squared, -0.5 / np.square(en + he * node), out=term)
        np.exp(np.maximum(term, LEAST_EXPONENT, out=term), out=term)
        total += np.multiply(term, weight, out=term)
    return total


def share_below(offset: Floats, en: float, he: float) -> Floats:
    """E[Φ(offset / |s|)]: the share of a cloud's drops that lie below Ex + offset."""
    from scipy.special import ndtr

    total = np.zeros(offset.shape)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        total += weight * ndtr(offset / abs(en + he * node))
    return total


def offset_below(share: Floats, en: float, he: float, most: float) -> Floats:
    """The inverse of `share_below`, for offsets from -`most` to `most`."""
    grid = np.linspace(-most, most, 2001)
    table = np.maximum.accumulate(share_below(grid, en, he))
    offset = np.interp(share, table, grid)
    slope = np.maximum(np.interp(offset, grid, np.gradient(table, grid)), 1e-9)
    for _ in range(3):  # Newton's steps, from a start that is already right to five digits
        offset += (share - share_below(offset, en, he)) / slope
    return np.clip(offset, -most, most)
