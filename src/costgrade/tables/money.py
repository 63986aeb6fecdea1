"""What costs are counted in, from the sheet and the options together, and their conversion to one year."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from costgrade.core.arrays import Floats
from costgrade.core.dataset import Entered, Money
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.provenance import Fingerprint
from costgrade.tables.index import read_index, to_base_year
from costgrade.tables.reader import Source
from costgrade.tables.table import Table
from costgrade.tables.units import (
    dollar_year,
    has_scale,
    prices_in_title,
    same_unit,
    says_then_year,
    without_year,
)


@dataclass(frozen=True)
class Priced:
    """`name` is the cost's header, less any dollar year that the costs are no longer in."""

    costs: Floats
    name: str
    money: Money
    entered: dict[str, Entered] = field(default_factory=dict)
    inputs: tuple[Fingerprint, ...] = ()
    notices: tuple[Notice, ...] = ()


def agreed_unit(table: Table, header: str, found: str | None, given: str | None) -> str | None:
    """The user may say more than a bare currency sign does, but may not contradict a stated scale."""
    if (
        found
        and given
        and has_scale(stated := without_year(found))
        and not same_unit(stated, without_year(given))
    ):
        raise CostgradeError(
            "mixed-units",
            f"The table gives its costs in {stated}, not {given}, and they are not converted.",
            "Correct the table, or drop --unit.",
            table.place(header=header),
        )
    return given or found


def price(
    table: Table,
    header: str,
    names: Sequence[str],
    costs: Floats,
    unit: str | None,
    *,
    year_header: str | None,
    index: Source | None,
    base_year: int | None,
) -> Priced:
    """`costs` is NaN in the rows that are not learnt from."""
    stated, then_year = _stated_prices(table, header, unit)
    year = base_year or stated
    money = Money((without_year(unit) or None) if unit and year else unit, year)
    if year_header is None or index is None or base_year is None:
        if base_year and (then_year or stated not in (None, base_year)):
            raise CostgradeError(
                "mixed-dollar-years",
                f"The sheet says that its costs are in {stated or 'then-year'} prices, and not those of {base_year}.",
                "To convert them, add a column of dollar years and give --year and --index.",
                table.place(header=header),
            )
        return Priced(costs, header, money)

    prices = read_index(index)
    converted, by_row = to_base_year(costs, table, year_header, prices, base_year)
    entered = {names[row]: each for row, each in by_row.items()}
    if stated and any(each.year != stated for each in entered.values()):
        raise CostgradeError(
            "mixed-dollar-years",
            f"The sheet says that its costs are in {stated} prices, but '{year_header}' gives other years.",
            "If the sheet is right, drop --year and --index. If not, correct its header or title.",
            table.place(header=header),
        )
    used = prices.table.fingerprint
    message = f"Costs are brought from the years in '{year_header}' to {base_year} with {used.name}."
    notices = (*prices.doubts(), Notice("dollar-years", message, "note"))
    return Priced(converted, without_year(header) or header, money, entered, (used,), notices)


def _stated_prices(table: Table, header: str, unit: str | None) -> tuple[int | None, bool]:
    """The dollar year, or else whether the costs are then-year ones, by the nearest text that says either."""
    for text in (
        unit or "",
        header,
        table.columns[header].unit,
        " ".join(map(prices_in_title, table.titles)),
    ):
        if (year := dollar_year(text)) or says_then_year(text):
            return year, not year
    return None, False
