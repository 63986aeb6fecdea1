"""The distribution of each new programme's cost. Ranges, percentiles and budgets all come from it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from costgrade.core.arrays import Bools, Floats
from costgrade.core.errors import CostgradeError
from costgrade.cost.spread import Tails

DEFAULT_LEVEL = 0.8


@dataclass(frozen=True)
class Forecast:
    """A Student t for each row, on log cost when `logged`, stretched by any `tails`. A cost is never below zero."""

    centre: Floats
    scale: Floats
    df: float
    logged: bool
    tails: Tails | None = None

    @property
    def point(self) -> Floats:
        """What the equation gives, usable or not."""
        return self._to_cost(self.centre)

    @property
    def usable(self) -> Bools:
        return (self.point > 0) & np.isfinite(self.point) & np.isfinite(self.scale)

    def at(self, deviate: Floats | float) -> Floats:
        """The cost at that deviate of the Student t; a negative one is kept."""
        shift = self.tails.shift(deviate) if self.tails else 0.0
        return self._to_cost(self.centre + deviate * self.scale + shift)

    def quantile(self, share: Floats | float) -> Floats:
        return np.maximum(self.at(stdtrit(self.df, share)), 0.0)

    def range(self, level: float) -> tuple[Floats, Floats]:
        check_level(level)
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def confidence(self, budget: float) -> Floats:
        """The chance that the cost is at most `budget`."""
        check_budget(budget)
        room = (math.log(budget) if self.logged else budget) - self.centre
        if self.tails:
            room = room - self.tails.shift_within(room, self.scale)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(stdtr(self.df, np.where(room == 0, 0.0, room / self.scale)))

    def _to_cost(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(values) if self.logged else values


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise CostgradeError(
            "bad-level", f"The level must lie between 0 and 1, not {level:g}.", "For an 80% range, give 0.8."
        )


def check_budget(budget: float | None) -> None:
    if budget is not None and not 0 < budget < math.inf:
        raise CostgradeError(
            "bad-budget",
            f"The budget must be above zero, not {budget:g}.",
            "Give it in the unit of the costs.",
        )
