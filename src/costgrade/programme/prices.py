"""Price levels by year, which turn constant money into then-year money."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from costgrade.core.errors import CostgradeError


@dataclass(frozen=True)
class Prices:
    """An index's raw `levels` and any `weighted` ones, and the yearly `inflation` past their end.

    With no index, `levels` holds the base year alone and `indexed` is false.
    """

    base_year: int
    levels: Mapping[int, float]
    inflation: float | None = None
    indexed: bool = True
    weighted: Mapping[int, float] = field(default_factory=dict)

    def level(self, year: int) -> float:
        """The raw price level, with the base year's as 1."""
        return self._look_up(self.levels, year) / self._look_up(self.levels, self.base_year)

    def then_year(self, year: int, outlay: Sequence[float] = ()) -> float:
        """What 1 of constant money must be budgeted as in `year`, if it is paid out in these yearly shares."""
        if outlay:
            return 1 / sum(share / self.level(year + later) for later, share in enumerate(outlay) if share)
        return self._look_up(self.weighted or self.levels, year) / self._look_up(self.levels, self.base_year)

    def _look_up(self, levels: Mapping[int, float], year: int) -> float:
        if year in levels:
            return levels[year]
        last = max(levels)
        if self.inflation is not None and (year > last or not self.indexed):
            return levels[last] * (1 + self.inflation) ** (year - last)
        raise CostgradeError(
            "year-not-in-index",
            f"the year {year} is not in the index, which runs from {min(levels)} to {last}.",
            "Add it to the index"
            + (", or give the plan an inflation for later years." if year > last else "."),
        )
