"""The rows that a study was given."""

import math
from collections.abc import Iterator

from costgrade.core.text import listing
from costgrade.cost.dataset import Dataset, Rows
from costgrade.render.blocks import (
    Block,
    Column,
    Section,
    Value,
    from_columns,
)
from costgrade.views.facts import in_money


def data_blocks(past: Dataset, new: Rows) -> Iterator[Block]:
    yield Section("Data")
    yield from_columns(
        "data",
        f"Past programmes{in_money(past.money)}",
        [
            (Column("Programme"), past.rows.names),
            (
                Column("Programme number", "count"),
                past.programme_of_row + 1.0 if past.programmes < len(past) else None,
            ),
            *_conversion(past),
            (Column(past.cost_name, "exact"), past.cost),
            *_drivers(past, past.rows),
        ],
        f"Excluded: {listing(past.excluded, len(past.excluded))}."
        if past.excluded
        else "No programme was excluded by name.",
        detail=True,
    )
    if len(new):
        yield from_columns(
            "new-rows",
            "Rows to estimate",
            [(Column("Programme"), new.names), *_drivers(past, new)],
            detail=True,
        )


def _conversion(past: Dataset) -> list[tuple[Column, list[Value]]]:
    if not past.entered:
        return []
    entered = [past.entered[name] for name in past.rows.names]
    return [
        (Column("Cost as entered", "exact"), [each.cost for each in entered]),
        (Column("Its dollar year"), [str(each.year) for each in entered]),
        (Column("Index factor", "exact"), (past.cost / [each.cost for each in entered]).round(6).tolist()),
    ]


def _drivers(past: Dataset, rows: Rows) -> list[tuple[Column, list[Value]]]:
    return [
        (Column(driver), rows.categories[driver].tolist())
        if kind == "category"
        else (
            Column(driver, "exact"),
            [None if math.isnan(value) else value for value in rows.numbers[driver].tolist()],
        )
        for driver, kind in past.drivers.items()
    ]
