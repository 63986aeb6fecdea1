"""A three-point figure."""

import math

import msgspec
import numpy as np

from costgrade.core.arrays import Floats


class Triangle(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A triangular distribution with `low` and `high` as its very ends. All three may be equal."""

    low: float
    likely: float
    high: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.low, self.likely, self.high))):
            raise ValueError("low, likely and high must be finite numbers")
        if self.low > self.high:
            raise ValueError(f"the low, {self.low:g}, is above the high, {self.high:g}")
        if not self.low <= self.likely <= self.high:
            raise ValueError(f"the likely value, {self.likely:g}, is outside {self.low:g} to {self.high:g}")

    def quantile(self, share: Floats) -> Floats:
        width, rise, fall = self.high - self.low, self.likely - self.low, self.high - self.likely
        rising, falling = (
            self.low + np.sqrt(share * width * rise),
            self.high - np.sqrt((1 - share) * width * fall),
        )
        return np.where(share * width < rise, rising, falling)
