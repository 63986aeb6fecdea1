"""The Prices sheet: `Prices`, as formulas. A cell is written when it is first needed."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce

from costgrade.programme.prices import Prices
from costgrade.render.excel import formulas as f
from costgrade.render.excel.book import CELL, HEADING, QUIET, RIGHT_ALIGNED, Sheet
from costgrade.render.excel.budget.inputs import Inputs
from costgrade.render.excel.formulas import Formula

_TOP = 3
_LOOK = {**CELL, "num_format": "0.0000"}


class LivePrices:
    def __init__(self, sheet: Sheet, prices: Prices, inputs: Inputs, earliest: Iterable[int]) -> None:
        """No year before the `earliest` will be asked for."""
        self.sheet, self.prices = sheet, prices
        self._inflation = (
            None if prices.inflation is None else inputs.number("The plan", "inflation", prices.inflation)
        )
        self._columns: dict[object, tuple[str, dict[int, Formula]]] = {}
        self._first = min(
            prices.base_year, max(prices.levels), max(prices.weighted or prices.levels), *earliest
        )
        self._years: set[int] = set()

    def level(self, year: int) -> Formula:
        base = self.prices.base_year
        return self._cell("level", f"Level, {base} = 1", year, self._raw(year) / self._raw(base))

    def then_year(self, year: int, outlay: tuple[float, ...]) -> Formula:
        if outlay:
            parts = (
                f.formula(share) / self.level(year + later) for later, share in enumerate(outlay) if share
            )
            heading = f"Weighted for outlays of {', '.join(f'{share:.0%}' for share in outlay)}"
            return self._cell(outlay, heading, year, f.formula(1) / reduce(operator.add, parts))
        if not self.prices.weighted:
            return self.level(year)
        weighted = self._looked_up("Weighted index", self.prices.weighted, year)
        return self._cell("weighted", "Weighted level", year, weighted / self._raw(self.prices.base_year))

    def _raw(self, year: int) -> Formula:
        return self._looked_up("Index", self.prices.levels, year)

    def _looked_up(self, heading: str, levels: Mapping[int, float], year: int) -> Formula:
        if year in levels:
            return self._cell(heading, heading, year, levels[year])
        assert self._inflation
        last = max(levels)
        grown = self._looked_up(heading, levels, last) * (self._inflation + 1) ** (year - last)
        return self._cell(heading, heading, year, grown)

    def _cell(self, key: object, heading: str, year: int, value: float | Formula) -> Formula:
        cells = self._columns.setdefault(key, (heading, {}))[1]
        if year not in cells:
            self._years.add(year)
            cells[year] = self.sheet.put(
                _TOP + year - self._first, 1 + list(self._columns).index(key), value, _LOOK
            )
        return cells[year]

    def finish(self) -> None:
        headings = ["Year", *(heading for heading, _ in self._columns.values())]
        for column, heading in enumerate(headings):
            self.sheet.put(_TOP - 1, column, heading, {**HEADING, **RIGHT_ALIGNED})
        for year in range(self._first, max(self._years, default=0) + 1):
            self.sheet.put(_TOP + year - self._first, 0, year, CELL)
        self.sheet.title("Price levels")
        note = (
            "Past the index's end, levels grow by the inflation. A weighted level is 1 / Σ (outlay / level)."
        )
        self.sheet.paragraph(1, 0, 5, note, QUIET)
        self.sheet.arrange([10, *[18] * max(len(headings) - 1, 4)], _TOP - 1)
