"""A number that is not known exactly."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
from scipy.special import betaincinv, ndtr, ndtri

from costgrade.core.arrays import Floats

Shape: TypeAlias = Literal["triangular", "pert", "uniform", "lognormal"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
LOGNORMAL_WITHIN = 0.8
_WIDEST_RATIO = 1e12

# Inverting a beta for each draw is slow, so it is interpolated between these shares.
_BETA_KNOTS = ndtr(np.linspace(-6, 6, 1025))


@dataclass(frozen=True)
class Uncertain:
    """`likely` is the point estimate. `low` and `high` hold the share `within` of the outcomes, or else are its ends.

    All three may be equal. One that is stated to be zero or more is never drawn below zero.
    """

    low: float
    likely: float
    high: float
    shape: Shape = "triangular"
    within: float | None = None

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.low, self.likely, self.high))):
            raise ValueError("low, likely and high must be finite numbers")
        if self.low > self.high:
            raise ValueError(f"the low, {self.low:g}, is above the high, {self.high:g}")
        if not self.low <= self.likely <= self.high:
            raise ValueError(f"the likely value, {self.likely:g}, is outside {self.low:g} to {self.high:g}")
        if self.within is not None and not 0.1 <= self.within <= 1:
            raise ValueError(f"within must be a share from 0.1 to 1, such as 0.7, not {self.within:g}")
        if self.shape == "lognormal" and self.varies and (self.low <= 0 or self.within == 1):
            raise ValueError("a lognormal needs a low above zero, and has no ends, so within must be below 1")
        if self.shape == "lognormal" and self.varies and self.high > _WIDEST_RATIO * self.low:
            raise ValueError(f"a lognormal's high may be at most {_WIDEST_RATIO:g} times its low")

    @classmethod
    def exactly(cls, value: float) -> Self:
        return cls(value, value, value)

    @property
    def varies(self) -> bool:
        return self.low < self.high

    @property
    def held(self) -> float:
        """The share of outcomes between `low` and `high`."""
        return self.within or (LOGNORMAL_WITHIN if self.shape == "lognormal" else 1.0)

    def quantile(self, share: Floats) -> Floats:
        if self.shape == "lognormal":
            sigma = math.log(self.high / self.low) / (2 * ndtri((1 + self.held) / 2))
            return np.asarray(math.sqrt(self.low * self.high) * np.exp(sigma * ndtri(share)))
        start, width, mode = self._span
        if self.shape == "pert":
            values = np.interp(share, _BETA_KNOTS, self._standard(_BETA_KNOTS, mode))
        else:
            values = self._standard(share, mode)
        values = start + width * values
        return np.maximum(values, 0) if start < 0 <= self.low else values

    def _standard(self, share: Floats, mode: float) -> Floats:
        """The quantiles of this shape when it runs from 0 to 1."""
        if self.shape == "uniform":
            return share
        if self.shape == "pert":
            return np.asarray(betaincinv(1 + 4 * mode, 5 - 4 * mode, share))
        falling = share > mode
        roots = share * mode
        np.multiply(1 - share, 1 - mode, out=roots, where=falling)
        np.sqrt(roots, out=roots)
        return np.subtract(1, roots, out=roots, where=falling)

    @cached_property
    def _span(self) -> tuple[float, float, float]:
        """Its very start, its width, and how far along that the mode is."""
        rise, fall = self.likely - self.low, self.high - self.likely
        if self.held == 1:
            return self.low, rise + fall, rise / (rise + fall)
        tails, least, most = np.array([1 - self.held, 1 + self.held]) / 2, 0.0, 1.0
        for _ in range(50):
            mode = (least + most) / 2
            lower, upper = self._standard(tails, mode).tolist()
            least, most = (mode, most) if (mode - lower) * fall < (upper - mode) * rise else (least, mode)
        width = (rise + fall) / (upper - lower)
        return self.low - width * lower, width, mode


@dataclass(frozen=True)
class Shared:
    """One of the plan's inputs, by name. It is drawn once, for all that use it."""

    name: str


Quantity: TypeAlias = Uncertain | Shared
