"""Programmes, their drivers and their costs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self, TypeAlias

import msgspec
import numpy as np

from costgrade.core.arrays import Floats, Ints, Labels
from costgrade.core.place import Place

FEWEST_PAST_ROWS = 4

DriverKind: TypeAlias = Literal["number", "date", "category"]


class Money(msgspec.Struct, frozen=True):
    """What the costs are counted in, as far as the user has said."""

    unit: str | None = None
    base_year: int | None = None

    def __post_init__(self) -> None:
        # A year taken from a data frame is a NumPy integer, which cannot be saved.
        msgspec.structs.force_setattr(self, "base_year", self.base_year and int(self.base_year))

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.unit, f"{self.base_year} prices" if self.base_year else None]))


class Entered(NamedTuple):
    """A cost as the table gave it, before it was brought to the base year."""

    year: int
    cost: float


@dataclass(frozen=True)
class Rows:
    """Driver values by name.

    Numbers and dates (as years) are floats, NaN when missing. Categories are text, empty when missing.
    Rows from a file have their `places`, and `columns` gives each driver's position by (file, driver).
    """

    names: tuple[str, ...]
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    categories: Mapping[str, Labels] = field(default_factory=dict)
    places: tuple[Place, ...] = ()
    columns: Mapping[tuple[str, str], int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    def take(self, index: Ints) -> "Rows":
        return Rows(
            tuple(self.names[i] for i in index),
            {name: values[index] for name, values in self.numbers.items()},
            {name: labels[index] for name, labels in self.categories.items()},
            tuple(self.places[i] for i in index) if self.places else (),
            self.columns,
        )

    def place(self, row: int, driver: str | None = None) -> Place | None:
        """The driver's cell in that row if there is one, or else the row."""
        if not self.places:
            return None
        place = self.places[row]
        return msgspec.structs.replace(place, column=self.columns.get((place.source, driver or "")))


def join_rows(first: Rows, second: Rows) -> Rows:
    """`second` may lack some of the drivers of `first`."""
    no_number, no_label = np.full(len(second), np.nan), np.full(len(second), "")
    return Rows(
        first.names + second.names,
        {
            name: np.append(values, second.numbers.get(name, no_number))
            for name, values in first.numbers.items()
        },
        {
            name: np.append(labels, second.categories.get(name, no_label))
            for name, labels in first.categories.items()
        },
        first.places + second.places,
        {**first.columns, **second.columns},
    )


@dataclass(frozen=True)
class Dataset:
    """Past programmes, with no missing value.

    `drivers` keeps the table's column order, and `units` has those that the table stated. `entered` is by row name.
    """

    rows: Rows
    drivers: Mapping[str, DriverKind]
    cost: Floats
    cost_name: str = "cost"
    money: Money = field(default_factory=Money)
    excluded: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    entered: Mapping[str, Entered] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cost)

    def take(self, index: Ints) -> Self:
        return replace(self, rows=self.rows.take(index), cost=self.cost[index])
