"""Bring costs from each row's dollar year to a base year."""

import math
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.dataset import Entered
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.text import counted, listing, words
from costgrade.tables.cells import MOST_COLUMNS
from costgrade.tables.dates import read_years
from costgrade.tables.headers import says_date
from costgrade.tables.reader import Source, read_table
from costgrade.tables.table import Table

_LEVEL_WORDS = {"index", "deflator", "cpi", "ppi"}
_JUMP = 0.15


@dataclass(frozen=True)
class PriceIndex:
    levels: dict[int, float]
    table: Table

    @property
    def in_order(self) -> Floats:
        return np.array([self.levels[year] for year in sorted(self.levels)])

    def describe(self) -> str:
        return f"{self.table.fingerprint.name} runs from {min(self.levels)} to {max(self.levels)}"

    def doubts(self) -> list[Notice]:
        steps = np.diff(self.in_order)
        if not steps.size or 3 * (falls := int((steps < 0).sum())) < steps.size:
            return []
        message = (
            f"The index falls in {falls} of its {counted(steps.size, 'step')}, so it says that prices fell. "
            "If it holds multipliers to the base year, or each year's own rise, the costs are wrong: "
            "give price levels instead."
        )
        return [Notice("falling-index", message, "warning", self.table.origin)]


def check_options(year: str | None, index: Source | None, base_year: int | None) -> None:
    given = {"--year": year, "--index": index, "--base-year": base_year}
    missing = [option for option, value in given.items() if value is None]
    if missing and (year is not None or index is not None):
        raise CostgradeError(
            "incomplete-dollar-years",
            "Bringing costs to one year takes the column of dollar years, a price index and a base year.",
            f"Add {listing(missing)}.",
        )


def _headers(table: Table) -> tuple[str | None, str | None]:
    """The columns headed 'year' and 'index', or else the only ones that could be those."""
    years = [header for header in table.headers if says_date(header)]
    levels = [header for header in table.headers if header not in years and _LEVEL_WORDS & set(words(header))]
    year, level = (found[0] if len(found) == 1 else None for found in (years, levels))
    return table.find("year") or year, table.find("index") or level


def _suitability(table: Table) -> int:
    """A sheet of programmes may have a year and an index among its drivers, but it has more columns too."""
    return all(_headers(table)) * (MOST_COLUMNS + 1 - len(table.headers))


def read_index(source: Source) -> PriceIndex:
    table = read_table(
        source, suits=_suitability, sheet_option="--index, after saving it as a file of its own"
    )
    year_header, level_header = _headers(table)
    if not year_header or not level_header:
        problem = f"A price index needs one column of years and one of price levels. This has {listing(table.headers)}."
        raise CostgradeError("bad-index", problem, "Head the two 'year' and 'index'.", table.origin)
    years, values = read_years(table, year_header).values, table.numbers(level_header)
    levels: dict[int, float] = {}
    for row, (year, level) in enumerate(zip(years, values.values, strict=True)):
        if math.isnan(year):
            problem, header = "This is not a year.", year_header
        elif int(year) in levels:
            problem, header = f"The year {int(year)} is in the index twice.", year_header
        elif level <= 0 or row in values.unreadable:
            problem, header = "An index value must be a number above zero.", level_header
        else:
            if level > 0:
                levels[int(year)] = float(level)
            continue
        remedy = "Give one row to a year, with its price level."
        raise CostgradeError("bad-index", problem, remedy, table.place(row, header))
    if not levels:
        raise CostgradeError(
            "bad-index", "The index has no values.", "Add a row for each year.", table.origin
        )
    index = PriceIndex(levels, table)
    if _are_rates(index.in_order, values.unit):
        raise CostgradeError(
            "bad-index",
            "These look like yearly rates of inflation, and not price levels.",
            "Compound them: rates of 2% and 3% give the levels 100, 102 and 105.06.",
            table.place(header=level_header),
        )
    return index


def _are_rates(values: Floats, unit: str | None) -> bool:
    """Price levels drift, or in hyperinflation climb. Rates jump both ways."""
    steps = np.diff(np.log(values))
    jumpy = steps.size > 1 and steps.min() < -_JUMP and steps.max() > 0 and np.median(np.abs(steps)) > _JUMP
    return bool(jumpy or (unit == "%" and values.max() < 0.5))


def to_base_year(
    costs: Floats, table: Table, header: str, index: PriceIndex, base_year: int
) -> tuple[Floats, dict[int, Entered]]:
    """The converted costs and, by row, what they were converted from. Rows with no cost need no year."""
    if base_year not in index.levels:
        raise CostgradeError(
            "year-not-in-index",
            f"The base year {base_year} is not in the index ({index.describe()}).",
            "Add it, or choose another base year.",
            index.table.origin,
        )
    years = read_years(table, header).values
    adjusted, entered = costs.copy(), {}
    for row in np.flatnonzero(~np.isnan(costs)).tolist():
        if math.isnan(years[row]):
            raise CostgradeError(
                "bad-dollar-year",
                "This cost has no readable dollar year.",
                "Write it as in 2019 or FY2019.",
                table.place(row, header),
            )
        year = int(years[row])
        if year not in index.levels:
            raise CostgradeError(
                "year-not-in-index",
                f"The year {year} is not in the index ({index.describe()}).",
                "Add it to the index, or correct this cell.",
                table.place(row, header),
            )
        adjusted[row] *= index.levels[base_year] / index.levels[year]
        entered[row] = Entered(year, float(costs[row]))
    return adjusted, entered
