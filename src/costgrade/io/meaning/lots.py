"""Tables of production lots: which units each lot holds, and what it cost."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import listing, words
from costgrade.cost.dataset import Entered, Money
from costgrade.io.layout.headers import says_date, says_notes
from costgrade.io.layout.reader import Source, read_table
from costgrade.io.layout.table import Table
from costgrade.io.meaning.cost_basis import Basis, basis_in, cost_basis, read_counts, says_cumulative
from costgrade.io.meaning.costs import read_costs
from costgrade.io.meaning.money import Conversion, agreed_unit, price
from costgrade.io.meaning.names import name_column, row_names, rows_named
from costgrade.programme.learning import MOST_UNITS, lot_bounds
from costgrade.programme.learning_fit import Lots

MOST_LOTS = 500

_MEASURES = {"cost", "costs", "price", "hours", "hrs", "auc"}
# A header has a role if it holds one of the role's words, and otherwise only these.
_FILLERS = {"lot", "batch", "unit", "no", "nr", "number", "#", "of", "in", "the", "production"}
_ROLES = {
    "first unit": {"first", "from", "start"},
    "last unit": {"last", "to", "end"},
    "quantity": {"quantity", "qty", "units", "size"},
    "name": {"lot", "batch", "name"},
}


@dataclass(frozen=True)
class LotTable:
    """`lots` are in order of production, less those `excluded`. `entered` has costs before any price index."""

    lots: Lots
    names: tuple[str, ...]
    cost_name: str
    basis: Basis
    money: Money
    rate_column: str | None
    entered: Mapping[str, Entered]
    excluded: tuple[str, ...]
    notices: tuple[Notice, ...]
    inputs: tuple[Fingerprint, ...]


def read_lots(
    source: Source,
    *,
    cost: str | None = None,
    cost_per: str | None = None,
    prior_units: int = 0,
    rate: bool = False,
    exclude: Sequence[str] = (),
    sheet: str | None = None,
    unit: str | None = None,
    prices: Conversion | int | None = None,
) -> LotTable:
    """Read a table with one row to a lot. An excluded lot's cost is not read, but its units still count."""
    table = read_table(source, sheet=sheet, suits=lambda each: _suitability(each, cost))
    if not 0 < len(table) <= MOST_LOTS:
        code, remedy = (
            ("too-large", "Join neighbouring lots.") if len(table) else ("empty-table", "Add some.")
        )
        problem = f"The table has {len(table):,} lots, and a curve takes from 1 to {MOST_LOTS}."
        raise CostgradeError(code, problem, remedy, table.origin)
    year = [table.require(prices.year)] if isinstance(prices, Conversion) else []
    cost_header = _cost_header(table, cost, year)
    basis = cost_basis(table, cost_header, cost_per)
    headers = _headers(table, [cost_header])
    first, last = _units(table, headers, prior_units)
    names, notices = _names(table, headers, cost_header), []
    excluded = rows_named(table, names, [_lot_name(name) for name in exclude])
    kept = [row for row in np.argsort(first, kind="stable").tolist() if row not in excluded]
    whole, table = table, table.take(kept)
    costs, found_unit, cost_notices = read_costs(table, cost_header)
    sizes = (last - first + 1)[kept]
    for row in np.flatnonzero((sizes == 0) & (costs > 0)).tolist():
        problem, remedy = "This lot has a cost but no units.", "Give its quantity, or exclude it."
        raise CostgradeError("bad-quantity", problem, remedy, table.place(row, headers["quantity"]))
    if np.isnan(costs).all():
        problem, remedy = "No lot has a cost.", "A curve needs the cost of at least one lot."
        raise CostgradeError("too-few-lots", problem, remedy, table.place(header=cost_header))
    hours = "hours" if {"hours", "hrs"} & set(words(cost_header)) else None
    unit = agreed_unit(table, cost_header, found_unit or hours, unit)
    priced = price(table, cost_header, [names[row] for row in kept], costs, unit, prices)
    rate_header = _rate_header(table, cost_header) if rate else None
    rates = sizes if rate_header is None else _rates(table, rate_header, sizes)
    lots = Lots(first[kept], last[kept], priced.costs * (sizes if basis == "unit" else 1), rates)
    if excluded:
        message = (
            f"Excluded as asked: {listing((names[row] for row in excluded), 50)}. Their units still count."
        )
        notices.append(Notice("excluded", message, "note"))
    return LotTable(
        lots.take(sizes > 0),
        tuple(names[row] for row, size in zip(kept, sizes, strict=True) if size),
        priced.name,
        basis,
        priced.money,
        rate_header,
        priced.entered,
        tuple(names[row] for row in excluded),
        (*whole.notices, *notices, *cost_notices, *priced.notices),
        (whole.fingerprint, *priced.inputs),
    )


def _role(header: str) -> str | None:
    said = set(words(header))
    if says_cumulative(header):
        return "cumulative" if said & _ROLES["quantity"] and not said & _MEASURES else None
    return next((role for role, own in _ROLES.items() if said & own and said <= own | _FILLERS), None)


def _headers(table: Table, taken: Collection[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for header in (header for header in table.headers if header not in taken):
        if (role := _role(header)) and found.setdefault(role, header) != header and role != "name":
            problem = f"'{found[role]}' and '{header}' could both be the {role}."
            raise CostgradeError(
                "duplicate-header", problem, "Rename one of them.", table.place(header=header)
            )
    if "cumulative" in found and not found.keys() & {"last unit", "quantity"}:
        found["last unit"] = found["cumulative"]
    return found


def _cost_candidates(table: Table) -> list[str]:
    return [h for h in table.headers if _MEASURES & set(words(h)) and not says_notes(h) and not says_date(h)]


def _suitability(table: Table, cost: str | None) -> bool:
    costs = _cost_candidates(table) if cost is None else table.find(cost)
    return bool(costs and {"last unit", "quantity", "cumulative"} & set(map(_role, table.headers)))


def _cost_header(table: Table, cost: str | None, taken: Collection[str]) -> str:
    if cost is not None:
        return table.require(cost)
    headers = [header for header in _cost_candidates(table) if header not in taken]
    headers = [header for header in headers if not says_cumulative(header)] or headers
    if len(headers) == 1:
        return headers[0]
    by_basis = {basis_in(header): header for header in headers}
    if len(headers) == 2 and by_basis.keys() == {"unit", "lot"}:
        first, last = _units(table, _headers(table, headers), 0)
        per_unit, per_lot = (table.numbers(by_basis[basis]).values for basis in ("unit", "lot"))
        if np.allclose(per_unit * (last - first + 1), per_lot, rtol=0.01, atol=0, equal_nan=True):
            return by_basis["lot"]
    if headers:
        problem = f"Several columns could be the cost, and they differ: {listing(headers)}."
    else:
        problem = f"No header says 'unit cost' or 'lot cost'. The columns are {listing(table.headers, 30)}."
    raise CostgradeError(
        "no-cost-column", problem, f"Name the cost column with {option('cost')}.", table.origin
    )


def _units(table: Table, headers: Mapping[str, str], prior_units: int) -> tuple[Floats, Floats]:
    """Each row's first and last unit, from any two of those and the quantity, or from either of the last two alone."""
    if not 0 <= prior_units <= MOST_UNITS or prior_units % 1:
        problem = f"The prior units must be a whole number from 0 to {MOST_UNITS:,}, not {prior_units}."
        raise CostgradeError("bad-quantity", problem, f"Correct {option('prior_units')}.")
    every = np.ones(len(table), dtype=bool)
    first, last, quantity = (
        read_counts(table, headers[role], every, int(role != "quantity")) if role in headers else None
        for role in ("first unit", "last unit", "quantity")
    )
    if quantity is not None and last is None:
        last = lot_bounds(quantity)[1] if first is None else first + quantity - 1
    if last is None:
        raise CostgradeError(
            "no-quantity-column",
            f"Nothing says which units each lot holds. The columns are {listing(table.headers, 30)}.",
            "Add the columns 'first_unit' and 'last_unit', or 'quantity'.",
            table.origin,
        )
    if first is None:
        first = np.append(1, last[:-1] + 1) if quantity is None else last - quantity + 1
    _check_units(table, headers, first, last, quantity)
    if first.min() not in (1, prior_units + 1) and prior_units:
        raise CostgradeError(
            "bad-quantity",
            f"The lots start at unit {first.min():,.0f}, so their numbers may already count the prior units.",
            f"Number them from 1, or clear {option('prior_units')}.",
            table.place(int(first.argmin())),
        )
    shift = prior_units * (first.min() == 1)
    return first + shift, last + shift


def _check_units(
    table: Table, headers: Mapping[str, str], first: Floats, last: Floats, quantity: Floats | None
) -> None:
    def refuse(code: str, row: int, problem: str) -> CostgradeError:
        header = headers.get("first unit") or headers.get("last unit") or headers["quantity"]
        span = f"This lot runs from unit {first[row]:,.0f} to {last[row]:,.0f}"
        remedy = "A lot includes its first and last units, and each unit belongs to one lot."
        return CostgradeError(code, f"{span}, {problem}.", remedy, table.place(row, header))

    for row, size in enumerate(last - first + 1):
        if quantity is not None and size != quantity[row]:
            raise refuse("bad-quantity", row, f"but its quantity is {quantity[row]:,.0f}")
        if first[row] < 1 or last[row] > MOST_UNITS or (size < 1 and quantity is None):
            raise refuse("bad-quantity", row, f"but units count up from 1 to {MOST_UNITS:,}")
    order = [row for row in np.argsort(first, kind="stable").tolist() if last[row] >= first[row]]
    for before, row in pairwise(order):
        if first[row] <= last[before]:
            ending = (
                f"and so overlaps the one in row {table.place(before).row}, which ends at {last[before]:,.0f}"
            )
            raise refuse("overlapping-lots", row, ending)


def _names(table: Table, headers: Mapping[str, str], cost: str) -> list[str]:
    header = headers.get("name") or name_column(table, [cost, *headers.values()])
    if header is None:
        return [f"Lot {row + 1}" for row in range(len(table))]
    return [_lot_name(name) for name in row_names(table, header)[0]]


def _lot_name(text: str) -> str:
    return f"Lot {text}" if text.isdecimal() else text


def _rate_header(table: Table, cost: str) -> str | None:
    """A labour rate or an inflation rate is not the rate of production."""
    own = _FILLERS | {"rate", "units", "per", "a", "/", "year", "month", "annual", "monthly", "build"}
    return next((h for h in table.headers if h != cost and {"rate"} <= set(words(h)) <= own), None)


def _rates(table: Table, header: str, sizes: Floats) -> Floats:
    rates = table.numbers(header).values
    for row in np.flatnonzero(~(rates > 0) & (sizes > 0)).tolist():
        problem, remedy = "A rate must be a number above zero.", "Give every lot the units built in a period."
        raise CostgradeError("bad-rate", problem, remedy, table.place(row, header))
    return rates
