"""Correlated costs by Latin hypercube sampling and a Gaussian copula."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from costgrade.core.arrays import Floats
from costgrade.core.progress import Progress
from costgrade.programme.elements import Element

# Stratified draws are not independent, so the sampling error is measured between independent replicates.
REPLICATES = 20


def conflicting(correlations: Floats) -> list[int]:
    """Elements whose correlations cannot all hold together, or nothing if the matrix is possible."""

    def impossible(among: list[int]) -> bool:
        return bool(np.linalg.eigvalsh(correlations[np.ix_(among, among)])[0] < -1e-9)

    # Those most involved in the worst direction come first, so the set that is named is a small one.
    order = np.argsort(-np.abs(np.linalg.eigh(correlations)[1][:, 0]).round(9), kind="stable").tolist()
    if not impossible(order):
        return []
    return sorted(
        order[: bisect_left(range(1, len(order) + 1), True, key=lambda k: impossible(order[:k])) + 1]
    )


def simulate(
    elements: Sequence[Element], correlations: Floats, draws: int, seed: int, progress: Progress
) -> Floats:
    """Costs (elements, replicates, draws in each).

    Each element is sampled by itself, then put in the rank order of correlated normal draws. That keeps its own
    distribution stratified, and gives the copula to whole elements, however many uncertain drivers each has.
    """
    from scipy.stats.qmc import LatinHypercube

    generator = np.random.default_rng(seed)
    each = -(-draws // REPLICATES)
    values, vectors = np.linalg.eigh(correlations)
    # The symmetric root exists at a correlation of 1, where Cholesky's does not, and is the same on every machine.
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    starts = np.cumsum([len(elements), *(element.dimensions for element in elements)])
    costs = np.empty((len(elements), REPLICATES, each))
    for replicate in range(REPLICATES):
        progress("Simulating", replicate, REPLICATES)
        uniforms = LatinHypercube(int(starts[-1]), rng=generator).random(each)
        ranks = np.argsort(root @ ndtri(uniforms[:, : len(elements)]).T, axis=1)
        for index, element in enumerate(elements):
            own = uniforms[:, starts[index] : starts[index + 1]]
            costs[index, replicate, ranks[index]] = np.sort(element.draw(own))
    return costs
