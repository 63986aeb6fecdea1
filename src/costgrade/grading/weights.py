"""Weights from a panel's ratings and from the spread of data, and their combination."""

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


def entropy(merit: Floats) -> float:
    """How evenly one indicator's merit is spread over the subjects, from 0 to 1. A constant gives 1."""
    merit = merit - merit.min()
    if not merit.any():
        return 1.0
    shares = merit[merit > 0] / merit.sum()
    return float(-(shares * np.log(shares)).sum() / np.log(len(merit))) + 0.0


def critic(merit: Floats) -> Floats:
    """Each column's contrast times its conflict with the others (Diakoulaki, Mavrotas and Papayannakis, 1995).

    A correlation is over the subjects that have both values. Where nothing conflicts, contrast alone counts.
    """
    least, span = np.nanmin(merit, axis=0), np.nanmax(merit, axis=0) - np.nanmin(merit, axis=0)
    scaled = (merit - least) / np.where(span > 0, span, 1)
    known, filled = (~np.isnan(scaled)).astype(float), np.nan_to_num(scaled)
    pairs, sums = np.maximum(known.T @ known, 1), filled.T @ known
    variance = np.square(filled).T @ known - sums**2 / pairs
    scale = np.sqrt(np.maximum(variance, 0) * np.maximum(variance.T, 0))
    correlation = (filled.T @ filled - sums * sums.T / pairs) / np.where(scale > 1e-12, scale, np.inf)
    conflict = (1 - correlation)[:, span > 0].sum(axis=1)
    contrast = np.nanstd(scaled, axis=0, ddof=1)
    return np.asarray(contrast * conflict if conflict[span > 0].max(initial=0) > 1e-9 else contrast)


def game_coefficients(sources: Floats) -> Floats:
    """The solution a of W Wᵀ a = diag(W Wᵀ), for weight vectors in the rows of W. Equal rows share equally."""
    products = sources @ sources.T
    return np.asarray(np.linalg.lstsq(products, np.diag(products), rcond=1e-12)[0])


def game_shares(coefficients: Floats) -> Floats:
    """Each source's share. A negative coefficient counts by its size, so that no weight can be negative."""
    return np.asarray(np.abs(coefficients) / np.abs(coefficients).sum())
