"""The rows that a study was given."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from costgrade.core.text import listing
from costgrade.cost.dataset import Dataset, Rows
from costgrade.io.meaning.cost_basis import Quantities
from costgrade.render.blocks import (
    Block,
    Column,
    Section,
    Value,
    from_columns,
)
from costgrade.views.facts import in_money


def data_blocks(past: Dataset, new: Rows, quantities: Quantities | None) -> Iterator[Block]:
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
            *_conversion(past, quantities),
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


def _conversion(past: Dataset, quantities: Quantities | None) -> Iterator[tuple[Column, Iterable[Value]]]:
    names = past.rows.names
    divisors = np.array([quantities.divisors[name] if quantities else 1.0 for name in names])
    if past.entered:
        entered = [past.entered[name].cost for name in names]
        yield Column("Cost as entered", "exact"), entered
        yield Column("Its dollar year"), [str(past.entered[name].year) for name in names]
        yield Column("Index factor", "exact"), (past.cost * divisors / entered).round(6)
    elif quantities:
        yield Column("Cost as entered", "exact"), [float(f"{cost:.13g}") for cost in past.cost * divisors]
    if quantities:
        yield Column("Quantity", "count"), [quantities.counts[name] for name in names]
        yield Column("Learning divisor", "exact"), divisors.round(6)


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
