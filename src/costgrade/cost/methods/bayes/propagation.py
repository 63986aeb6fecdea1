"""Expectation propagation (Minka, 2001) for a linear model whose priors and errors are mixtures of normals.

Each factor of the posterior bears on one quantity: a coefficient, or a row's fitted value. A normal stands in
for it, and is adjusted until that quantity has the mean and variance that the true factor would give it.
Nothing is drawn at random.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, log_ndtr

from costgrade.core.arrays import Floats
from costgrade.cost.methods.bayes.normal import Normal, solve_normal

# A fixed count, not a test of convergence, so that the answer is a smooth function of the data.
_SWEEPS = 10
_STEP = 0.6
# A mixture can ask for a negative precision. Its stand-in keeps this share of the mixture's own instead.
_LEAST_PRECISION = 0.1
_TINY = 1e-10


@dataclass(frozen=True)
class Mixtures:
    """A mixture of k normals for each of s settings and f quantities, (k, s, f).

    A sign (f,) of 1 or -1 cuts away the other side of zero.
    """

    weights: Floats
    means: Floats
    variances: Floats
    signs: Floats


@dataclass(frozen=True)
class Approximation:
    """`shares` (k, s, f) is the chance that each quantity came from each normal of its mixture."""

    normal: Normal
    log_evidence: Floats
    shares: Floats


def propagate(x: Floats, factors: Mixtures, *, rough: bool = False) -> Approximation:
    """The factors are those of the d coefficients, then those of the n rows of x (n, d). `rough` halves the sweeps."""
    with np.errstate(divide="ignore"):
        log_weights = np.log(factors.weights)
    centre = (factors.weights * factors.means).sum(axis=0)
    precision = 1 / (factors.weights * (factors.variances + (factors.means - centre) ** 2)).sum(axis=0)
    shift = precision * centre
    for _ in range(_SWEEPS // 2 if rough else _SWEEPS):
        normal = solve_normal(x, precision, shift)
        # What all the other factors say of each quantity.
        others_share = np.clip(1 - precision * normal.variances, _TINY, 1 - _TINY)
        variance = (1 / others_share - 1) / precision
        pull = shift - precision * normal.means
        mean = normal.means - variance * pull

        log_fits, slopes, curvatures = _fits(factors, mean, variance)
        log_fits += log_weights
        best = log_fits.max(axis=0)
        shares = np.exp(log_fits - best)
        total = shares.sum(axis=0)
        shares /= total
        slope = (shares * slopes).sum(axis=0)
        curvature = (shares * (curvatures - (slopes - slope) ** 2)).sum(axis=0)

        wanted = np.maximum(
            curvature / np.maximum(1 - curvature * variance, _TINY),
            _LEAST_PRECISION / (shares * factors.variances).sum(axis=0),
        )
        shift = shift + _STEP * (wanted * mean + slope * (1 + wanted * variance) - shift)
        precision = precision + _STEP * (wanted - precision)

    by_factor = best + np.log(total) + (variance * pull**2 - np.log(others_share)) / 2
    # Unsettled factors can each claim to explain the same misfit, so a setting pays for any that still move.
    by_factor -= (slope - pull) ** 2 * variance / others_share
    return Approximation(normal, by_factor.sum(axis=1) - normal.log_determinant / 2, shares)


def _fits(factors: Mixtures, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """The log overlap of each normal with N(mean, variance); its slope in the mean; and minus its curvature."""
    curvatures = 1 / (variance + factors.variances)
    gaps = factors.means - mean
    slopes = gaps * curvatures
    log_fits = (np.log(curvatures) - gaps * slopes) / 2
    if factors.signs.any():
        at = (..., np.flatnonzero(factors.signs))
        signs, own = factors.signs[at], factors.variances[at]
        sd = np.sqrt(variance[at] * own * curvatures[at])
        margin = signs * (mean[at] + variance[at] * slopes[at]) / sd
        hazard = np.sqrt(2 / np.pi) / erfcx(-np.minimum(margin, 30) / np.sqrt(2))
        rate = signs * sd / variance[at]
        log_fits[at] += log_ndtr(margin) - log_ndtr(signs * factors.means[at] / np.sqrt(own))
        slopes[at] += rate * hazard
        curvatures[at] += rate**2 * np.clip(hazard * (hazard + margin), 0, 1)
    return log_fits, slopes, curvatures
