"""A programme and its elements, ready to be drawn."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.cost.dataset import Rows
from costgrade.cost.model import ModelData
from costgrade.programme.correlation import Pair
from costgrade.programme.learning import Curve, Theory, lot_costs
from costgrade.programme.phasing import Schedule
from costgrade.programme.uncertain import Quantity, Shared, Uncertain


@dataclass(frozen=True)
class Modelled:
    """A model at some drivers. Two with one `identity` are one model, wherever each was read from."""

    identity: str
    numbers: Mapping[str, Quantity]
    categories: Mapping[str, str]
    model: ModelData = field(compare=False)
    source: str = field(default="", compare=False)

    def rows(self, names: tuple[str, ...], numbers: Mapping[str, Floats | float]) -> Rows:
        return Rows(
            names,
            {driver: np.broadcast_to(values, len(names)) for driver, values in numbers.items()},
            {driver: np.full(len(names), label) for driver, label in self.categories.items()},
        )


@dataclass(frozen=True)
class Lot:
    """The units `first` to `last`. One with no `year` is phased as its element is."""

    year: int | None
    first: int
    last: int

    @property
    def quantity(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True)
class FittedCurve:
    identity: str
    curve: Curve = field(compare=False)
    source: str = field(default="", compare=False)


@dataclass(frozen=True)
class Production:
    """Lots on a learning curve. The element's cost is that of the unit numbered `cost_of_unit`.

    Where that is None, a fitted curve gives the cost too.
    """

    lots: tuple[Lot, ...]
    learning: Quantity | FittedCurve
    theory: Theory = "unit"
    cost_of_unit: int | None = 1

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        first, last = np.array([(lot.first, lot.last) for lot in self.lots], dtype=float).T
        return first, last

    def stated(self, slope: Floats | float) -> Floats:
        """Each lot at this slope, in costs of the stated unit."""
        return lot_costs(1.0, slope, *self.bounds, self.theory, self.cost_of_unit or 1)


@dataclass(frozen=True)
class Element:
    """Its cost is `basis` × `times` × `conversion` × its lots, if its event happens.

    With `of`, the basis is a factor on the sum of those groups and elements. `conversion` brings it from its
    own `base_year` to the plan's. Two elements are equal if they cost the same, whatever their years and notes.
    """

    name: str
    group: str
    basis: Quantity | Modelled
    of: tuple[str, ...] = ()
    times: tuple[Quantity, ...] = ()
    production: Production | None = None
    probability: Quantity | None = None
    conversion: float = 1.0
    base_year: int | None = field(default=None, compare=False)
    schedule: Schedule | None = field(default=None, compare=False)
    outlay: tuple[float, ...] = field(default=(), compare=False)
    notes: str = field(default="", compare=False)

    @property
    def fitted(self) -> list[Modelled | FittedCurve]:
        parts = (self.basis, self.production and self.production.learning)
        return [part for part in parts if isinstance(part, Modelled | FittedCurve)]

    @property
    def has_years(self) -> bool:
        return bool(self.schedule or (self.production and self.production.lots[0].year))

    def quantities(self) -> Iterator[Quantity]:
        drivers = self.basis.numbers.values() if isinstance(self.basis, Modelled) else ()
        parts = (
            self.basis,
            *drivers,
            *self.times,
            self.production and self.production.learning,
            self.probability,
        )
        return (part for part in parts if isinstance(part, Uncertain | Shared))

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self.quantities() if isinstance(each, Shared)))


def enclosing(group: str) -> list[str]:
    """'A/B' gives 'A' and 'A/B'."""
    parts = group.split("/") if group else []
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


@dataclass(frozen=True)
class OutlineRow:
    """An element's name or a group's path, and its place in the breakdown: (1, 2) is 1.2."""

    name: str
    is_group: bool
    numbers: tuple[int, ...]

    @property
    def depth(self) -> int:
        return len(self.numbers) - 1

    @property
    def label(self) -> str:
        return f"{'.'.join(map(str, self.numbers))} {self.name.rpartition('/')[2] if self.is_group else self.name}"


@dataclass(frozen=True)
class Programme:
    """`elements` are by name, in the plan's order."""

    elements: Mapping[str, Element]
    inputs: Mapping[str, Uncertain]
    correlation: float
    pairs: tuple[Pair, ...]

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The elements under each group's path, at any depth."""
        groups: dict[str, list[str]] = {}
        for element in self.elements.values():
            for path in enclosing(element.group):
                groups.setdefault(path, []).append(element.name)
        return groups

    @cached_property
    def bases(self) -> dict[str, list[str]]:
        """The elements that each one is a factor on, each counted once."""

        def members(name: str) -> list[str]:
            return self.groups.get(name) or [name] * (name in self.elements)

        return {
            name: list(dict.fromkeys(member for named in element.of for member in members(named)))
            for name, element in self.elements.items()
        }

    @cached_property
    def order(self) -> list[str]:
        """Each factor after what it is of. A circle raises graphlib's CycleError."""
        return list(TopologicalSorter(self.bases).static_order())

    @cached_property
    def users(self) -> Counter[str]:
        """How many elements use each model or curve, by its identity."""
        return Counter(part.identity for element in self.elements.values() for part in element.fitted)

    @cached_property
    def outline(self) -> list[OutlineRow]:
        """Each group before what is in it, in the order of first mention."""
        under: dict[str, dict[tuple[str, bool], None]] = {}
        for element in self.elements.values():
            for parent, path in pairwise(["", *enclosing(element.group)]):
                under.setdefault(parent, {})[path, True] = None
            under.setdefault(element.group, {})[element.name, False] = None

        def lines(parent: str, numbers: tuple[int, ...]) -> Iterator[OutlineRow]:
            for count, (name, is_group) in enumerate(under[parent], 1):
                yield OutlineRow(name, is_group, (*numbers, count))
                yield from lines(name, (*numbers, count)) if is_group else ()

        return list(lines("", ()))

    def value(self, quantity: Quantity) -> Uncertain:
        return self.inputs[quantity.name] if isinstance(quantity, Shared) else quantity

    def likely_rows(self, name: str, basis: Modelled) -> Rows:
        return basis.rows(
            (name,), {driver: self.value(each).likely for driver, each in basis.numbers.items()}
        )

    def likely_lots(self, production: Production) -> Floats:
        """What each lot multiplies the element's cost by."""
        learning, unit = production.learning, production.cost_of_unit
        if not isinstance(learning, FittedCurve):
            return production.stated(self.value(learning).likely)
        costs = learning.curve.lot_costs(*production.bounds)
        return costs if unit is None else costs / learning.curve.lot_costs([unit], [unit])

    @cached_property
    def likely(self) -> dict[str, float]:
        """The point estimate: every input at its likely value, and no event."""
        costs: dict[str, float] = {}
        for element in map(self.elements.__getitem__, self.order):
            if isinstance(basis := element.basis, Modelled):
                cost = float(basis.model.forecast(self.likely_rows(element.name, basis)).point[0])
            else:
                cost = self.value(basis).likely
            if element.of:
                cost *= math.fsum(costs[name] for name in self.bases[element.name])
            if element.production:
                cost *= float(self.likely_lots(element.production).sum())
            cost *= element.conversion * math.prod(self.value(each).likely for each in element.times)
            certain = element.probability is None or self.value(element.probability).low == 1
            costs[element.name] = cost if certain else 0.0
        return costs
