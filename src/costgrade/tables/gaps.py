"""What to do about missing driver values."""

from collections.abc import Mapping, Sequence

import numpy as np

from costgrade.core.arrays import Bools
from costgrade.core.dataset import FEWEST_PAST_ROWS
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.core.text import counted, listing
from costgrade.tables.cells import cell_text, is_missing
from costgrade.tables.drivers import DriverColumn
from costgrade.tables.table import Table

_MOST_NOTICES = 20


def incomplete_rows(columns: Mapping[str, DriverColumn], among: Bools) -> Bools:
    missing = np.zeros_like(among)
    for column in columns.values():
        missing |= column.missing
    return missing & among


def why_uninformative(column: DriverColumn, past: Bools) -> str | None:
    """A column that can explain nothing must not cost the rows in which it is empty."""
    known = past & ~column.missing
    if not known.any():
        return "has no value in any past row"
    values = column.labels if column.numbers is None else column.numbers
    if values is not None and (past & column.missing).any() and len(np.unique(values[known])) == 1:
        return "is the same in every past row that has it (if an empty cell means no or 0, write that in)"
    return None


def without_sparse_columns(
    table: Table, columns: Mapping[str, DriverColumn], past: Bools
) -> tuple[dict[str, DriverColumn], list[Notice]]:
    """Give up the emptiest drivers until the gaps cost at most a third of the past rows, and leave enough."""
    kept, notices = dict(columns), []
    affordable = max(min(past.sum() // 3, past.sum() - FEWEST_PAST_ROWS), 0)
    while len(kept) > 1 and incomplete_rows(kept, past).sum() > affordable:
        name = max(reversed(kept), key=lambda name: int((kept[name].missing & past).sum()))
        column = kept.pop(name)
        rows = np.flatnonzero(column.missing & past).tolist()
        cells = listing((_address(table.place(row, column.header)) for row in rows), 6)
        message = (
            f"'{name}' is left out: it has no value in {len(rows):,} of {counted(int(past.sum()), 'past row')} "
            f"({cells}). Fill them in, or name it in --drivers to leave out those rows instead."
        )
        notices.append(Notice("driver-left-out", message, "warning", table.place(rows[0], column.header)))
    return kept, notices


def left_out_notices(
    table: Table, columns: Mapping[str, DriverColumn], names: Sequence[str], rows: Bools
) -> list[Notice]:
    notices = []
    left_out = np.flatnonzero(rows).tolist()
    for row in left_out[:_MOST_NOTICES]:
        first, *others = (column for column in columns.values() if column.missing[row])
        also = (
            f" (see also {listing(_address(table.place(row, other.header)) for other in others)})"
            if others
            else ""
        )
        message = f"{describe_gap(table, first, row)}{also}, so {names[row]} is left out. Fill it in to use the row."
        notices.append(Notice("row-left-out", message, "warning", table.place(row, first.header)))
    if rest := left_out[_MOST_NOTICES:]:
        message = f"Also left out for a missing driver: {listing(names[row] for row in rest)}."
        notices.append(Notice("row-left-out", message, "warning", table.place(rest[0])))
    return notices


def unreadable_notices(table: Table, columns: Mapping[str, DriverColumn], rows: Bools) -> list[Notice]:
    """For rows to estimate, which can do without a driver that the model does not use."""
    cells = [
        (row, column)
        for column in columns.values()
        for row in np.flatnonzero(column.missing & rows).tolist()
        if table.columns[column.header].cells[row] != ""
    ]
    return [
        Notice(
            "unreadable-cell",
            f"{describe_gap(table, column, row)}, so it counts as missing.",
            "warning",
            table.place(row, column.header),
        )
        for row, column in cells[:_MOST_NOTICES]
    ]


def describe_gap(table: Table, column: DriverColumn, row: int) -> str:
    text = cell_text(table.columns[column.header].cells[row])
    found = f"'{text[:40]}'" if text else "empty"
    reason = "" if is_missing(text) else f", which is not a {column.kind}"
    return f"{table.place(row, column.header)}: {column.header} is {found}{reason}"


def _address(place: Place) -> str:
    return str(place).rpartition("cell ")[2]
