"""Weights from a panel's ratings and from the spread of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.grading import clouds
from costgrade.grading.clouds import Cloud
from costgrade.grading.origin import Origin

FEWEST_SUBJECTS = 3


@dataclass(frozen=True)
class Panel:
    """Ratings of importance from 0 to 1, by the node's key and then by expert. An expert may abstain."""

    experts: tuple[str, ...]
    ratings: Mapping[str, Mapping[str, Cloud]]
    origin: Origin = field(default_factory=Origin)


@dataclass(frozen=True)
class Consensus:
    """The panel's view of one node, with each expert's distance from the average and resulting say."""

    cloud: Cloud
    distances: Mapping[str, float]
    weights: Mapping[str, float]


def consensus(ratings: Mapping[str, Cloud]) -> Consensus:
    """An expert counts in proportion to the similarity of their cloud to the panel's average."""
    given = list(ratings.values())
    centre = clouds.average(given)
    similarities = np.array([clouds.similarity(cloud, centre) for cloud in given])
    weights = similarities / similarities.sum()
    return Consensus(
        clouds.weighted(given, weights),
        {expert: clouds.distance(cloud, centre) for expert, cloud in ratings.items()},
        dict(zip(ratings, weights.tolist(), strict=True)),
    )


def entropy(values: Floats, *, rising: bool = True) -> float:
    """How evenly one indicator's merit is spread over the subjects, from 0 to 1. A constant gives 1."""
    merit = values - values.min() if rising else values.max() - values
    if not merit.any():
        return 1.0
    shares = merit[merit > 0] / merit.sum()
    return float(-(shares * np.log(shares)).sum() / np.log(len(values))) + 0.0
