"""The mean cost beside a median estimate.

A Student t on log cost has no mean, so the error is held between its 0.5% and 99.5% points, as it is in a plan.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from costgrade.core.arrays import Floats
from costgrade.cost.estimates import Estimates
from costgrade.cost.model import ModelData

HELD_BEYOND = 0.005
MOST_OVER_MEAN = 25
"""If the dearest cost is more times the mean than this, 1% of outcomes make a quarter of it, and it is not given."""


def integrates_mean(model: ModelData) -> bool:
    """Whether the mean comes from the distribution, since the estimate is a median with no factor of its own."""
    return model.estimate_kind == "median" and model.mean_factor is None and model.spread.df > 1


def mean_nodes(model: ModelData) -> tuple[Floats, Floats, Floats]:
    """Rising deviates of the Student t, the shift of any tails at each, and their weights in the mean."""
    # Gauss-Legendre, over normal scores. Tails have corners, which take more points.
    points, weights = np.polynomial.legendre.leggauss(64 if model.tails else 12)
    scores = -ndtri(HELD_BEYOND) * points
    weights *= np.exp(-(scores**2) / 2)
    weights *= (1 - 2 * HELD_BEYOND) / weights.sum()
    deviates = stdtrit(model.spread.df, np.r_[HELD_BEYOND, ndtr(scores), 1 - HELD_BEYOND])
    shifts = model.tails.shift(deviates) if model.tails else np.zeros(len(deviates))
    return deviates, shifts, np.r_[HELD_BEYOND, weights, HELD_BEYOND]


def with_means(model: ModelData, estimates: Estimates) -> Estimates:
    """A row that is too unsure to have a mean gets NaN."""
    if not integrates_mean(model):
        return estimates
    deviates, shifts, weights = mean_nodes(model)
    with np.errstate(over="ignore", invalid="ignore"):
        factors = np.exp(np.outer(estimates.forecast.scale, deviates) + shifts)
        means = factors @ weights
        sure = factors[:, -1] / means <= MOST_OVER_MEAN
        return replace(estimates, mean=np.where(sure, estimates.point * means, np.nan))
