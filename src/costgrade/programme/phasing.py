"""How an element's money falls over fiscal years."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy.special import betainc

from costgrade.core.arrays import Floats

Profile: TypeAlias = Literal["uniform", "rayleigh", "beta"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

RAYLEIGH_RATE = 3.507  # the end is where 97% of a whole Rayleigh curve is spent
BETA_SIZE = 6.0  # the sum of the beta's two parameters


@dataclass(frozen=True)
class Schedule:
    """From the beginning of the year `start` to the end of `end`. A `profile` may be a share for each year."""

    start: int
    end: int
    profile: Profile | tuple[float, ...] = "uniform"
    spent_at_half: float = 0.5

    def shares(self) -> dict[int, float]:
        years = range(self.start, self.end + 1)
        if isinstance(self.profile, tuple):
            shares = np.array(self.profile)
        else:
            shares = np.diff(self._spent(np.linspace(0, 1, len(years) + 1)))
        return dict(zip(years, (shares / shares.sum()).tolist(), strict=True))

    def _spent(self, time: Floats) -> Floats:
        if self.profile == "rayleigh":
            return -np.expm1(-RAYLEIGH_RATE * time**2)
        if self.profile == "beta":
            first = beta_parameter(self.spent_at_half)
            return np.asarray(betainc(first, BETA_SIZE - first, time))
        return time


@cache
def beta_parameter(spent_at_half: float) -> float:
    """The first parameter of the beta curve that has spent this share at half time."""
    least, most = 0.0, BETA_SIZE
    for _ in range(50):
        first = (least + most) / 2
        least, most = (
            (first, most) if betainc(first, BETA_SIZE - first, 0.5) > spent_at_half else (least, first)
        )
    return first
