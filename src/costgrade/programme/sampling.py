"""Stratified random draws, each from a stream that has a name.

A stream depends on the seed and its name alone. So changing one part of a plan leaves every other part's draws as
they were, and two plans can be compared on the same outcomes.
"""

import hashlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from costgrade.core.arrays import Floats, Ints

# Stratified draws are not independent, so the sampling error is measured between independent replicates.
REPLICATES = 20
_POSITION_BITS = 29  # those of a double that a single leaves empty

Scores = NDArray[np.float32]
"""Draws of which only the order matters."""


class Sampler:
    """Every array has `size` draws: one replicate after another.

    `shares` has one share from each stratum of each replicate, rising. Put through a quantile function and then in
    the order of some scores, they make a Latin hypercube.
    """

    def __init__(self, draws: int, seed: int) -> None:
        each = -(-draws // REPLICATES)
        self.seed, self.size = seed, REPLICATES * each
        jitter = self.stream("strata").uniform(1e-9, 1 - 1e-9, (REPLICATES, each))
        self.shares: Floats = ((np.arange(each) + jitter) / each).ravel()
        self._positions = np.arange(self.size, dtype=np.int64)

    @cached_property
    def deviates(self) -> Floats:
        """The standard normal quantiles of `shares`."""
        return np.asarray(ndtri(self.shares))

    def stream(self, *name: str) -> np.random.Generator:
        digest = hashlib.sha256(ascii(name).encode()).digest()
        return np.random.Generator(np.random.SFC64([self.seed, int.from_bytes(digest[:16])]))

    def normals(self, *name: str) -> Scores:
        return self.stream(*name).standard_normal(self.size, dtype=np.float32)

    def uniforms(self, *name: str) -> Scores:
        return self.stream(*name).random(self.size, dtype=np.float32)

    def order(self, scores: Scores) -> Ints:
        """The positions of each replicate's scores, from its least to its greatest."""
        # With each position stored below its score's last bit, a plain sort does this at twice the speed of argsort.
        keys = scores.astype(np.float64)
        bits = keys.view(np.int64)
        bits |= self._positions
        keys.reshape(REPLICATES, -1).sort()
        bits &= 2**_POSITION_BITS - 1
        return bits

    def shuffled(self, rising: Floats, *name: str) -> Floats:
        return placed(rising, self.order(self.uniforms(*name)))


def placed(rising: Floats, order: Ints) -> Floats:
    """Values that rise within each replicate, put in the `order` of some scores."""
    values = np.empty_like(rising)
    values[order] = rising
    return values


def rising(values: Floats) -> Floats:
    return np.sort(values.reshape(REPLICATES, -1)).ravel()
