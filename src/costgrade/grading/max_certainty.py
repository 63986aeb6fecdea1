"""The published rule: the grade in whose clouds the values have the greatest weighted certainty."""

import zlib
from typing import Annotated

import msgspec
import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.core.errors import CostgradeError
from costgrade.core.parameters import Parameters
from costgrade.grading import clouds, quadrature
from costgrade.grading.indicator import Indicator
from costgrade.grading.rule import UNDECIDED, Divisor, HeRatio, Rule, Verdicts, contest, weigh
from costgrade.grading.scheme import Scheme

LEAST_SUPPORT = 1e-6
_TIE = 1e-9
_FARTHEST = 1e100


class CertaintyParameters(Parameters, frozen=True):
    divisor: Divisor = clouds.DIVISOR
    he_ratio: HeRatio = clouds.HE_RATIO
    he: Annotated[
        Annotated[float, msgspec.Meta(ge=0, le=1e15)] | None,
        msgspec.Meta(description="One He for every cloud. Grades then depend on the units."),
    ] = None
    drops: Annotated[
        int, msgspec.Meta(ge=0, le=100_000, description="Drops to simulate; 0 takes their exact mean.")
    ] = 0


def grade_clouds(indicator: Indicator, parameters: CertaintyParameters) -> list[clouds.Cloud]:
    """Each grade's cloud on the indicator's axis."""
    edges = indicator.edges.tolist()
    return [
        clouds.from_interval(
            *edges[grade : grade + 2],
            divisor=parameters.divisor,
            he_ratio=parameters.he_ratio,
            he=parameters.he,
        )
        for grade in range(len(edges) - 1)
    ]


def evidence(scheme: Scheme, values: Floats, parameters: CertaintyParameters, seed: int) -> Floats:
    """The mean certainty of each value in each grade's cloud."""
    edges = np.array([indicator.edges for indicator in scheme.indicators])
    en = np.abs(np.diff(edges)) / parameters.divisor
    ratio = np.full(en.shape, parameters.he_ratio) if parameters.he is None else parameters.he / en
    points = np.column_stack([each.to_axis(values[:, j]) for j, each in enumerate(scheme.indicators)])
    offset = np.clip((points[..., None] - (edges[:, 1:] + edges[:, :-1]) / 2) / en, -_FARTHEST, _FARTHEST)
    if parameters.drops:
        return np.array([_simulate(subject, ratio, parameters.drops, seed) for subject in offset])
    too_vague = (ratio > quadrature.MOST_HE_RATIO).any(axis=1) & (scheme.weights > 0)
    if too_vague.any():
        raise CostgradeError(
            "bad-parameter",
            f"he={parameters.he:g} is more than a third of En for "
            f"{scheme.indicators[too_vague.argmax()].name}, where the exact mean is unreliable.",
            "Choose a smaller he, or simulate with drops=2000.",
        )
    return quadrature.mean_certainty(offset, 1.0, parameters.he_ratio if parameters.he is None else ratio)


def _simulate(offset: Floats, ratio: Floats, drops: int, seed: int) -> Floats:
    """One subject's own drops. Its values seed them, so its place in the file changes nothing."""
    random = np.random.default_rng([seed, zlib.crc32(offset.astype("<f8").tobytes())])
    means = np.empty(offset.shape)
    for indicator, (offsets, ratios) in enumerate(zip(offset, ratio, strict=True)):
        spread = 1 + ratios[:, None] * random.standard_normal((len(offsets), drops))
        exponent = np.maximum(-0.5 * (offsets[:, None] / spread) ** 2, quadrature.LEAST_EXPONENT)
        means[indicator] = np.exp(exponent).mean(axis=1)
    return means


def _leaders(support: Floats) -> Bools:
    best = support.max(axis=0)
    return np.asarray((support >= best * (1 - _TIE)) & (best >= LEAST_SUPPORT))


def pick(support: Floats) -> Ints:
    leaders = _leaders(support)
    return np.where(leaders.sum(axis=0) == 1, leaders.argmax(axis=0), UNDECIDED)


def decide(certainty: Floats, weights: Floats, parameters: CertaintyParameters) -> Verdicts:
    support = weigh(certainty, weights)
    leaders = _leaders(support.T).T
    return contest(pick(support.T), leaders, support, np.asarray(leaders.any(axis=1)))


RULE = Rule(
    "max-certainty",
    "the grade in whose clouds the values have the greatest weighted certainty",
    CertaintyParameters,
    evidence,
    decide,
    pick,
)
