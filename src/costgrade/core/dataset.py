"""Programmes, their drivers and their costs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

import msgspec

from costgrade.core.arrays import Floats, Ints, Labels
from costgrade.core.place import Place

FEWEST_PAST_ROWS = 4

DriverKind: TypeAlias = Literal["number", "date", "category"]


class Money(msgspec.Struct, frozen=True):
    """What the costs are counted in, as far as the user has said."""

    unit: str | None = None
    base_year: int | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.unit, f"{self.base_year} prices" if self.base_year else None]))


@dataclass(frozen=True)
class Rows:
    """Driver values by name.

    Numbers and dates (as years) are floats, NaN when missing. Categories are text, empty when missing.
    `places` holds each row's place in its file, when it came from one.
    """

    names: tuple[str, ...]
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    categories: Mapping[str, Labels] = field(default_factory=dict)
    places: tuple[Place, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def take(self, index: Ints) -> "Rows":
        return Rows(
            tuple(self.names[i] for i in index),
            {name: values[index] for name, values in self.numbers.items()},
            {name: labels[index] for name, labels in self.categories.items()},
            tuple(self.places[i] for i in index) if self.places else (),
        )

    def place(self, row: int) -> Place | None:
        return self.places[row] if self.places else None


@dataclass(frozen=True)
class Dataset:
    """Past programmes, with no missing value. `drivers` keeps the table's column order."""

    rows: Rows
    drivers: Mapping[str, DriverKind]
    cost: Floats
    cost_name: str = "cost"
    money: Money = field(default_factory=Money)
    excluded: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cost)

    def take(self, index: Ints) -> Self:
        return replace(self, rows=self.rows.take(index), cost=self.cost[index])
