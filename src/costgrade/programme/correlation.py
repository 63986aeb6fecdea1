"""The Gaussian copula that joins the elements' own errors."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats, chunks
from costgrade.programme.sampling import Sampler, Scores

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Pair:
    between: tuple[str, str]
    correlation: float


def correlation_matrix(names: Sequence[str], general: float, pairs: Sequence[Pair]) -> Floats:
    position = {name: index for index, name in enumerate(names)}
    matrix = np.full((len(names), len(names)), general)
    np.fill_diagonal(matrix, 1.0)
    for pair in pairs:
        first, second = (position[name] for name in pair.between)
        matrix[first, second] = matrix[second, first] = pair.correlation
    return matrix


def conflicting(correlations: Floats) -> list[int]:
    """Elements whose correlations cannot all hold together, or nothing if the matrix is possible."""

    def impossible(among: list[int]) -> bool:
        return not _possible(correlations[np.ix_(among, among)])

    if _possible(correlations):
        return []
    # Those most involved in the worst direction come first, so the set that is named is a small one.
    order = np.argsort(-np.abs(np.linalg.eigh(correlations)[1][:, 0]).round(9), kind="stable").tolist()
    return sorted(
        order[: bisect_left(range(1, len(order) + 1), True, key=lambda k: impossible(order[:k])) + 1]
    )


class Copula:
    """A standard normal score for each element, with the stated correlations.

    One common factor gives the general correlation, so only the elements in pairs need a matrix. Where that cannot
    be done, every element is in the matrix.
    """

    def __init__(self, names: Sequence[str], general: float, pairs: Sequence[Pair], sampler: Sampler) -> None:
        self._sampler, self._common = sampler, general
        self._mixed = sorted({name for pair in pairs for name in pair.between})
        rest = correlation_matrix(self._mixed, general, pairs) - general
        if general < 0 or not _possible(rest):
            self._common, self._mixed = 0.0, sorted(names)
            rest = correlation_matrix(self._mixed, general, pairs)
        self._rest = rest
        self._mixture = (self._common, tuple(self._mixed), hash(rest.tobytes()))
        self._factor = math.sqrt(self._common) * sampler.normals("correlation")
        self._mixed_scores: dict[str, Scores] = {}

    def signature(self, name: str) -> object:
        """Two copulas give an element the same scores if this is the same."""
        return self._mixture if name in self._mixed else self._common

    def scores(self, name: str) -> Scores:
        """Each element's may be taken once."""
        if name not in self._mixed:
            return self._factor + math.sqrt(1 - self._common) * self._sampler.normals("error", name)
        self._mixed_scores = self._mixed_scores or self._mix()
        return self._factor + self._mixed_scores.pop(name)

    def _mix(self) -> dict[str, Scores]:
        values, vectors = np.linalg.eigh(self._rest)
        # The symmetric root exists at a correlation of 1, where Cholesky's does not, and is the same on every machine.
        root = (vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T).astype(np.float32)
        scores = [self._sampler.normals("error", name) for name in self._mixed]
        for part in chunks(self._sampler.size, len(scores)):
            for own, mixed in zip(scores, root @ np.array([own[part] for own in scores]), strict=True):
                own[part] = mixed
        return dict(zip(self._mixed, scores, strict=True))


def _possible(covariance: Floats) -> bool:
    return bool(np.linalg.eigvalsh(covariance).min(initial=0) >= -_TOLERANCE)
