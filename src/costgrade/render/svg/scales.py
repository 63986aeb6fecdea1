"""From values to positions, with round ticks."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from costgrade.core.text import number

_LARGEST = 1e100
_LOG_PAST_RATIO = 12


@dataclass(frozen=True)
class Axis:
    """Runs from `low` at position `start` to `high` at `end`. A value past either end is drawn at that end."""

    low: float
    high: float
    title: str = ""
    log: bool = False
    style: Literal["number", "percent", "count"] = "number"
    start: float = 0.0
    end: float = 1.0

    def __call__(self, value: float) -> float:
        low, high, value = self.low, self.high, min(max(value, self.low), self.high)
        if self.log:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return self.start + (self.end - self.start) * (value - low) / (high - low)

    def placed(self, start: float, end: float) -> Self:
        return replace(self, start=start, end=end)

    @property
    def caption(self) -> str:
        return f"{self.title}, log scale" if self.log and self.title else self.title

    def ticks(self, most: int) -> list[tuple[float, str]]:
        values = _log_ticks(self.low, self.high, most) if self.log else []
        if len(values) < 2:
            values = _even_ticks(self.low, self.high, most)
        if self.style == "count":
            values = [value for value in values if value.is_integer()]
        return [(value, self._label(value)) for value in values]

    def _label(self, value: float) -> str:
        return f"{number(100 * value, 8)}%" if self.style == "percent" else number(value, 8)


def axis_over(
    *values: ArrayLike,
    title: str = "",
    log: bool | None = False,
    style: Literal["number", "percent", "count"] = "number",
    margin: float = 0.05,
) -> Axis:
    """An axis that holds every finite value. With `log=None` it is logarithmic if they differ enough in size."""
    known = np.concatenate([np.asarray(each, dtype=float).ravel() for each in values])
    known = known[np.isfinite(known)].clip(-_LARGEST, _LARGEST)
    if log:
        known = known[known > 0]
    low, high = (float(known.min()), float(known.max())) if known.size else (1.0, 1.0)
    if log is None:
        log = low > 0 and high > _LOG_PAST_RATIO * low
    if log:
        low = max(low, 1 / _LARGEST)
        room = (high / low) ** margin if high > low * 1.000001 else 2.0
        return Axis(low / room, max(high, low) * room, title, True, style)
    room = (high - low) * margin if high - low > 1e-6 * abs(high) + 1e-12 else 0.1 * abs(high) or 1.0
    return Axis(max(low - room, 0) if low >= 0 else low - room, high + room, title, False, style)


def _even_ticks(low: float, high: float, most: int) -> list[float]:
    least = (high - low) / max(most, 2)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least * 0.999)
    return [index * step for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        ticks = [
            tick for power in decades for factor in factors if low <= (tick := factor * 10.0**power) <= high
        ]
        if len(ticks) <= most + 1:
            return ticks
    return ticks[:: math.ceil(len(ticks) / most)]
