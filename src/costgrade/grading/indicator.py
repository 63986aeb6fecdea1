"""One indicator, and the scale that its cuts define."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from costgrade.core.arrays import Floats, Ints

Path: TypeAlias = tuple[str, ...]
Notes: TypeAlias = tuple[tuple[str, str], ...]
"""The user's own remarks on a row of a scheme, as (heading, text), kept so that saving loses nothing."""


@dataclass(frozen=True)
class Indicator:
    """`cuts` run from the lowest grade to the highest, so they fall when smaller is better."""

    name: str
    cuts: tuple[float, ...]
    start: float | None = None
    end: float | None = None
    group: Path = ()
    weight: float = 1.0
    unit: str = ""
    log: bool = False
    description: str = ""
    notes: Notes = ()

    @property
    def rising(self) -> bool:
        stated = [bound for bound in (self.start, *self.cuts, self.end) if bound is not None]
        return stated[-1] > stated[0]

    @cached_property
    def edges(self) -> Floats:
        """The K + 1 ends of the grades on the axis. An open end borrows the width of its neighbour."""
        edges = self.to_axis(np.array([self.start, *self.cuts, self.end], dtype=float))
        if self.start is None:
            edges[0] = 2 * edges[1] - edges[2]
        if self.end is None:
            edges[-1] = 2 * edges[-2] - edges[-3]
        return edges

    def to_axis(self, values: Floats) -> Floats:
        """The axis is the values themselves or, on a log scale, their logarithms."""
        return np.log(np.maximum(values, np.finfo(float).tiny)) if self.log else values

    def from_axis(self, points: Floats) -> Floats:
        return np.exp(points) if self.log else points

    def position(self, values: Floats) -> Floats:
        """Values on a scale where grade g, counted from 1, covers g ± 0.5. The ends are clamped."""
        sign = 1 if self.rising else -1
        marks = np.arange(len(self.edges)) + 0.5
        return np.asarray(np.interp(sign * self.to_axis(values), sign * self.edges, marks))

    def value_at(self, positions: Floats) -> Floats:
        return self.from_axis(np.interp(positions, np.arange(len(self.edges)) + 0.5, self.edges))

    def own_grade(self, values: Floats) -> Ints:
        """The plain look-up, counted from 0, with -1 for a missing value. A cut is in the higher grade."""
        sign = 1 if self.rising else -1
        found = np.searchsorted(sign * np.array(self.cuts), sign * values, side="right")
        return np.where(np.isnan(values), -1, found)

    def round_better(self, value: float) -> float:
        """A target in few digits, rounded so that whoever meets it also meets the exact one."""
        here = self.position(np.array([value]))[0]
        low, high = self.value_at(np.array([here - 0.01, here + 0.01]))
        decimals = -math.floor(math.log10(abs(high - low) or 1.0))
        steps = round(value * 10.0**decimals, 11)
        return float(round((math.ceil if self.rising else math.floor)(steps) / 10.0**decimals, decimals))
