"""What is believed of the slopes before any cost is seen.

A slope is per standard deviation of its term, in log cost (or in standard deviations of cost, in the linear
form). It is a sum of independent effects: the term's own, and those that it shares with other terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.methods.bayes.propagation import Mixtures
from costgrade.methods.bayes.ratings import rating_steps
from costgrade.methods.bayes.twins import Twins
from costgrade.methods.method import Problem

# Each outlook's chance, and how far it expects the lesser drivers together to move the cost.
_OUTLOOKS = np.array([1.0, 1.0, 1.0])
_REACH = np.array([0.1, 0.3, 0.9])
# One driver's effect is slight, ordinary or strong: the chances, and the variances beside the average.
_CHANCES = np.array([0.5, 0.4, 0.1])[:, None, None]
_VARIANCES = np.array([0.3, 1.0, 4.5])[:, None, None]
_LEAN = 0.3
_MAIN_CHANCE, _EXPONENT, _EXPONENT_SD = 0.5, 0.75, 0.3
_FLAG_SPREAD = 0.3
_NORMALS = 4


@dataclass(frozen=True)
class Prior:
    """The slopes are `basis` (p, d) times d effects. The effects' mixtures have one setting for each outlook."""

    basis: Floats
    effects: Mixtures
    outlooks: Floats


class _Effects:
    """Collects directions (p, m), each with a mixture of normals for its size."""

    def __init__(self) -> None:
        self.directions: list[Floats] = []
        self.mixtures: list[Floats] = []
        self.signs: list[Floats] = []

    def add(
        self, directions: Floats, normals: Sequence[tuple[Floats | float, ...]], signs: Floats | float
    ) -> None:
        """Each normal is a chance, a mean and a standard deviation, which broadcast to (outlooks, m)."""
        mixture = np.zeros((3, _NORMALS, len(_OUTLOOKS), directions.shape[1]))
        mixture[2] = 1
        for index, (chance, mean, sd) in enumerate(normals):
            mixture[0, index], mixture[1, index], mixture[2, index] = chance, mean, sd**2
        self.directions.append(directions)
        self.mixtures.append(mixture)
        self.signs.append(np.broadcast_to(signs, directions.shape[1]))

    def prior(self) -> Prior:
        weights, means, variances = np.concatenate(self.mixtures, axis=-1)
        mixtures = Mixtures(weights, means, variances, np.concatenate(self.signs))
        return Prior(np.hstack(self.directions), mixtures, _OUTLOOKS)


def make_prior(problem: Problem, z: Floats, spreads: Floats, twins: Twins) -> Prior:
    """z (n, p) holds the standardised terms, and `spreads` (p,) their standard deviations before that."""
    beliefs, first, basis = problem.beliefs, twins.leaders, twins.basis
    spread, signs = spreads[first], beliefs.signs[first]
    stated = np.isfinite(beliefs.exponents[first])
    size = problem.size_like[first]
    rising = size & ~stated & (signs >= 0)
    ratings = rating_steps(problem.terms)
    rated = np.array([problem.terms[column].driver in ratings for column in first], dtype=bool)
    weight = np.sqrt(np.where(size, spread, _FLAG_SPREAD) / _FLAG_SPREAD) * np.where(rated, 0.2, 1)
    reach = _REACH[:, None] / np.sqrt(weight.sum() + len(ratings) or 1)
    dominance = size * spread**2 / ((size * spread**2).sum() or 1) * rising
    effects = _Effects()

    main = _MAIN_CHANCE * dominance
    lean = _LEAN * np.where(signs == 0, rising, signs)
    scales = reach * np.sqrt(weight * _VARIANCES)
    own = [
        (chance * (1 - main) * ~stated, scale * lean, scale * np.sqrt(1 - lean**2))
        for chance, scale in zip(_CHANCES, scales, strict=True)
    ]
    exponent = np.where(stated, beliefs.exponents[first], _EXPONENT)
    exponent_sd = np.where(stated, beliefs.exponent_sds[first], _EXPONENT_SD)
    effects.add(
        basis,
        [*own, (np.where(stated, 1, main), exponent * spread, exponent_sd * spread)],
        signs,
    )
    if rising.any():
        upwards = float(signs[rising].any())
        overall = basis @ (dominance * spread)
        effects.add(overall[:, None], [(0.5, _EXPONENT, _EXPONENT_SD), (0.5, 0, 0.1)], upwards)
        together = basis @ (rising * np.sqrt(weight))
        together /= max((z @ together).std(), np.linalg.norm(together) / 2)
        whole = _REACH[:, None]
        effects.add(together[:, None], [(0.5, 0.4 * whole, 0.55 * whole), (0.5, 0, 0.1 * whole)], upwards)
    for steps in ratings.values():
        trend = np.nan_to_num(steps - np.nanmean(steps)) * spreads
        normals = [(c, 0.0, reach * np.sqrt(v)) for c, v in zip(_CHANCES, _VARIANCES, strict=True)]
        effects.add(trend[:, None] / (z @ trend).std(), normals, 0)
    return effects.prior()
