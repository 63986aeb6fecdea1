"""Draw a whole programme.

An element's cost is a product. The factors that it shares with other elements (inputs, a model or curve that
several use, and what it is a factor of) are left as drawn. The product of the rest is its own, and is put in the
order of the copula's scores.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.progress import Progress, silent
from costgrade.programme.correlation import Copula
from costgrade.programme.elements import Element, FittedCurve, Modelled, Production, Programme
from costgrade.programme.learning import EXPONENT_LIMITS, CurveDraws
from costgrade.programme.model_error import ModelError, error_is_held
from costgrade.programme.sampling import Sampler, Scores, placed, rising
from costgrade.programme.uncertain import Quantity, Shared

_MOST_DOUBLES = 10_000_000  # past this many draws in all, they are kept in single precision
_LARGEST_COST = 1e36
# A mean is an accident of where the tail was held, if the dearest 1% of the draws make up more than this share of it.
_MOST_IN_TAIL = 0.25
_SLOPE_KNOTS = 2049


@dataclass(frozen=True)
class ElementDraws:
    """Costs, as `offset` + `departures`, so that single precision blurs no fixed cost.

    `below_zero` is the share that a model made negative, and which count as 0. `unsure` is whether its tail is so
    heavy that the mean says nothing. The same `signature` gives the same draws.
    """

    offset: float
    departures: NDArray[np.floating[Any]]
    below_zero: float
    unsure: bool
    signature: object


@dataclass(frozen=True)
class Outcomes:
    size: int
    elements: dict[str, ElementDraws]
    inputs: Mapping[str, Floats]

    def sum(self, names: Iterable[str]) -> Floats:
        total, offset = np.zeros(self.size), 0.0
        for name in names:
            total += self.elements[name].departures
            offset += self.elements[name].offset
        return total + offset


def simulate(
    programme: Programme, sampler: Sampler, progress: Progress = silent, earlier: Outcomes | None = None
) -> Outcomes:
    """Draws are taken over from `earlier` outcomes of the same sampler, for each element that has not changed."""
    simulation = _Simulation(programme, sampler)
    known = earlier.elements if earlier else {}
    # Elements of one model are drawn together, so that only one model's coefficients are held at a time.
    plain = [element for element in programme.elements.values() if not element.of]
    plain.sort(key=lambda element: [part.identity for part in element.fitted])
    factors = [element for name in programme.order if (element := programme.elements[name]).of]
    for done, element in enumerate([*plain, *factors]):
        progress("Simulating", done, len(programme.elements))
        signature, before = simulation.signature(element), known.get(element.name)
        unchanged = before and before.signature == signature and not element.of
        simulation.outcomes.elements[element.name] = (
            before if before and unchanged else simulation.draw(element, signature)
        )
    return simulation.outcomes


@dataclass
class _Product:
    """An element's cost, as its factors are gathered. `in_order` is whether `own` rises within each replicate."""

    own: Floats | float = 1.0
    shared: Floats | float = 1.0
    in_order: bool = False
    below_zero: float = 0.0
    unsure: bool = False
    scores: list[Scores] = field(default_factory=list)

    def times(self, values: Floats | float, *, shared: bool = False) -> None:
        if shared and isinstance(values, np.ndarray):
            self.shared = self.shared * values
        else:
            self.own = self.own * values
            self.in_order &= not isinstance(values, np.ndarray)


class _Simulation:
    def __init__(self, programme: Programme, sampler: Sampler) -> None:
        self.programme, self.sampler = programme, sampler
        names = list(programme.elements)
        self.inputs: dict[str, Floats] = {}
        self.outcomes = Outcomes(sampler.size, {}, self.inputs)
        self.copula = Copula(names, programme.correlation, programme.pairs, sampler)
        self.precision = np.float64 if len(names) * sampler.size <= _MOST_DOUBLES else np.float32
        # A model's stream is named after an element, so that a refitted model meets the same draws.
        self.first_user = {
            part.identity: name
            for name in sorted(names, key=str.split, reverse=True)
            for part in programme.elements[name].fitted
        }
        self._model: tuple[str, ModelError] | None = None
        self._curve: tuple[str, CurveDraws] | None = None

    def signature(self, element: Element) -> object:
        fitted = [
            (self.first_user[each.identity], self.programme.users[each.identity] > 1)
            for each in element.fitted
        ]
        inputs = [self.programme.inputs[name] for name in element.inputs]
        return element, inputs, fitted, self.copula.signature(element.name)

    def draw(self, element: Element, signature: object) -> ElementDraws:
        with np.errstate(over="ignore", invalid="ignore"):
            product = self._product(element)
            own = product.own
            if isinstance(own, np.ndarray) and product.scores:
                own = placed(own if product.in_order else rising(own), self.sampler.order(product.scores[0]))
            costs = np.broadcast_to(own * product.shared, self.sampler.size)
        if not -_LARGEST_COST < costs.min() <= costs.max() < _LARGEST_COST:
            raise CostgradeError(
                "unusable-estimate", f"Element '{element.name}' has no bounded cost.", "Check its numbers."
            )
        offset = float(costs[:101].min())
        departures = (costs - offset).astype(self.precision, copy=False)
        return ElementDraws(offset, departures, product.below_zero, product.unsure, signature)

    def _product(self, element: Element) -> _Product:
        name, basis = element.name, element.basis
        product = _Product(element.conversion, scores=[self.copula.scores(name)])
        if isinstance(basis, Modelled):
            self._by_model(product, name, basis)
        elif isinstance(basis, Shared) or not basis.varies:
            product.times(self._values(basis), shared=True)
        else:
            product.times(basis.quantile(self.sampler.shares))
            product.in_order = True
        if element.of:
            bases = self.programme.bases[name]
            product.times(self.outcomes.sum(bases), shared=True)
            product.unsure = any(self.outcomes.elements[each].unsure for each in bases)
        for index, each in enumerate(element.times):
            product.times(self._values(each, name, f"times {index}"), shared=isinstance(each, Shared))
        if element.production:
            self._by_lots(product, name, element.production)
        if element.probability:
            chance = self._values(element.probability, name, "probability")
            happens = self.sampler.shuffled(self.sampler.shares, name, "event") < chance
            shared = isinstance(element.probability, Shared) and isinstance(chance, np.ndarray)
            product.times(happens.astype(float), shared=shared)
        return product

    def _values(self, quantity: Quantity, *name: str) -> Floats | float:
        value = self.programme.value(quantity)
        if not value.varies:
            return value.likely
        if not isinstance(quantity, Shared):
            return self.sampler.shuffled(value.quantile(self.sampler.shares), *name)
        if quantity.name not in self.inputs:
            self.inputs[quantity.name] = self._values(value, "input", quantity.name)  # type: ignore[assignment]
        return self.inputs[quantity.name]

    def _by_model(self, product: _Product, name: str, basis: Modelled) -> None:
        if not self._model or self._model[0] != basis.identity:
            self._model = (
                basis.identity,
                ModelError(basis.model, self.first_user[basis.identity], self.sampler),
            )
        used = basis.model.drivers
        numbers = {
            driver: self._values(each, name, "driver", driver)
            if driver in used
            else self.programme.value(each).likely
            for driver, each in basis.numbers.items()
        }
        drawn = [basis.numbers[driver] for driver, each in numbers.items() if isinstance(each, np.ndarray)]
        rows = basis.rows(("",) * (self.sampler.size if drawn else 1), numbers)
        with_others = self.programme.users[basis.identity] > 1
        linked = with_others or any(isinstance(each, Shared) for each in drawn)
        scatter = product.scores.pop() if linked else self.sampler.normals(name, "scatter")
        costs = self._model[1].costs(rows, scatter, shared=with_others)
        product.below_zero = float(np.mean(costs < 0))
        np.maximum(costs, 0, out=costs)
        product.unsure = error_is_held(basis.model) and _has_no_mean(costs, basis.model.spread.df)
        product.times(costs, shared=linked)

    def _by_lots(self, product: _Product, name: str, production: Production) -> None:
        learning, unit = production.learning, production.cost_of_unit
        if not isinstance(learning, FittedCurve):
            slopes = self._values(learning, name, "learning")
            product.times(_lots_at(production, slopes), shared=isinstance(learning, Shared))
            return
        if not self._curve or self._curve[0] != learning.identity:
            stream = self.sampler.stream("curve", self.first_user[learning.identity])
            self._curve = learning.identity, learning.curve.draw(stream, self.sampler.size)
        curves = self._curve[1] if unit is None else self._curve[1].through(1.0, unit)
        costs = curves.lot_costs(*production.bounds, self.sampler.stream(name, "lots")).sum(axis=1)
        product.unsure |= _has_no_mean(costs, learning.curve.df or np.inf)
        product.times(costs, shared=self.programme.users[learning.identity] > 1)


def _lots_at(production: Production, slopes: Floats | float) -> Floats | float:
    """The sum of the lots is smooth in the slope, so for many slopes it is interpolated."""
    if not isinstance(slopes, np.ndarray):
        return float(production.stated(slopes).sum())
    slopes = slopes.clip(*np.exp2(EXPONENT_LIMITS))
    knots, step = np.linspace(slopes.min(), slopes.max() + 1e-9, _SLOPE_KNOTS, retstep=True)
    sums, along = production.stated(knots).sum(axis=1), (slopes - knots[0]) / step
    below = along.astype(np.intp)
    return np.asarray(sums[below] + np.diff(sums)[below] * (along - below))


def _has_no_mean(costs: Floats, df: float) -> bool:
    if df <= 1:
        return bool(np.ptp(costs) > 0)
    few = costs.size // 100
    return bool(np.partition(costs, -few)[-few:].sum() > _MOST_IN_TAIL * costs.sum())
