"""Bring costs from each row's dollar year to a base year."""

import math
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools, Floats
from costgrade.core.dataset import Money
from costgrade.core.errors import CostgradeError
from costgrade.core.text import listing
from costgrade.tables.dates import read_years
from costgrade.tables.reader import Source, read_table
from costgrade.tables.table import Table
from costgrade.tables.units import dollar_year, says_then_year, without_year

_JUMP = 0.15


@dataclass(frozen=True)
class PriceIndex:
    levels: dict[int, float]
    table: Table

    def describe(self) -> str:
        return f"{self.table.fingerprint.name} runs from {min(self.levels)} to {max(self.levels)}"


def check_options(year: str | None, index: Source | None, base_year: int | None) -> None:
    given = {"--year": year, "--index": index, "--base-year": base_year}
    missing = [option for option, value in given.items() if value is None]
    if missing and (year is not None or index is not None):
        raise CostgradeError(
            "incomplete-dollar-years",
            "Bringing costs to one year takes the column of dollar years, a price index and a base year.",
            f"Add {listing(missing)}.",
        )


def read_index(source: Source) -> PriceIndex:
    table = read_table(source, suits=lambda table: bool(table.find("year") and table.find("index")))
    year_header, level_header = table.require("year"), table.require("index")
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
    if _are_rates(np.array([levels[year] for year in sorted(levels)]), values.unit):
        raise CostgradeError(
            "bad-index",
            "These look like yearly rates of inflation, and not price levels.",
            "Compound them: rates of 2% and 3% give the levels 100, 102 and 105.06.",
            table.place(header=level_header),
        )
    return PriceIndex(levels, table)


def _are_rates(values: Floats, unit: str | None) -> bool:
    """Price levels drift, or in hyperinflation climb. Rates jump both ways."""
    steps = np.diff(np.log(values))
    jumpy = steps.size > 1 and steps.min() < -_JUMP and steps.max() > 0 and np.median(np.abs(steps)) > _JUMP
    return bool(jumpy or (unit == "%" and values.max() < 0.5))


def money_of(
    table: Table, header: str, unit: str | None, year_header: str | None, base_year: int | None, rows: Bools
) -> Money:
    """The cost's header or unit may state a dollar year, and the options must not contradict it."""
    texts = [unit or "", header, table.columns[header].unit]
    stated = next(filter(None, map(dollar_year, texts)), None)
    if year_header is not None:
        if stated and (np.floor(read_years(table, year_header).values[rows]) != stated).any():
            raise CostgradeError(
                "mixed-dollar-years",
                f"The costs are headed as being in {stated} prices, but '{year_header}' gives other years.",
                "If they are in the prices of one year already, drop --year and --index. If not, correct the header.",
                table.place(header=header),
            )
    elif base_year and (stated not in (None, base_year) or any(map(says_then_year, texts))):
        raise CostgradeError(
            "mixed-dollar-years",
            f"The costs are headed as being in {stated or 'then-year'} prices, and not those of {base_year}.",
            "To convert them, add a column of dollar years and give --year and --index.",
            table.place(header=header),
        )
    base_year = base_year or stated
    return Money((without_year(unit) or None) if unit and base_year else unit, base_year)


def to_base_year(costs: Floats, table: Table, header: str, index: PriceIndex, base_year: int) -> Floats:
    """Rows with no cost need no year."""
    if base_year not in index.levels:
        raise CostgradeError(
            "year-not-in-index",
            f"The base year {base_year} is not in the index ({index.describe()}).",
            "Add it, or choose another base year.",
            index.table.origin,
        )
    years = read_years(table, header).values
    adjusted = costs.copy()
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
    return adjusted
