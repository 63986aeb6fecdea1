"""From a plan's entries to elements that can be simulated."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.text import listing, match_name
from costgrade.cost.dataset import Money
from costgrade.cost.estimates import estimate_rows
from costgrade.cost.model import ModelData
from costgrade.io.files import InputFile, read_file
from costgrade.io.formats.cells import is_missing
from costgrade.io.formats.units import without_year
from costgrade.io.meaning.money import stated_prices
from costgrade.io.models import MOST_MODEL_BYTES, read_model
from costgrade.io.plans import ElementEntry, Plan, convert_entry
from costgrade.programme.elements import Element, ModelledElement, StatedElement
from costgrade.programme.simulation import conflicting
from costgrade.programme.triangle import Triangle
from costgrade.studies.predict import standing_notices

T = TypeVar("T", str, Money)


@dataclass(frozen=True)
class ResolvedPlan:
    elements: list[Element]
    correlations: Floats
    money: Money
    notices: tuple[Notice, ...]


def read_models(plan: Plan, folder: Path) -> dict[str, InputFile]:
    """The files of the plan's models, which it names relative to `folder`."""
    files: dict[str, InputFile] = {}
    for entry in plan.elements:
        try:
            if entry.model is not None and entry.model not in files:
                files[entry.model] = read_file(folder / entry.model, MOST_MODEL_BYTES)
        except CostgradeError as error:
            raise error.within(f"Element '{entry.name}'", plan.place) from error
    return files


def resolve(plan: Plan, files: Mapping[str, InputFile]) -> ResolvedPlan:
    """`files` are those of `read_models`."""
    elements: list[Element] = []
    opened: dict[str, ModelData] = {}
    notices: list[Notice] = []
    for entry in plan.elements:
        try:
            if entry.model is None:
                elements.append(_stated(entry, plan))
                continue
            opened[entry.model] = opened.get(entry.model) or read_model(files[entry.model])[0]
            elements.append(element := _modelled(entry, opened[entry.model], plan))
            notices += _model_notices(element)
        except CostgradeError as error:
            raise error.within(f"Element '{entry.name}'", plan.place) from error
    money = _one_money(plan, elements)
    return ResolvedPlan(elements, _correlations(plan), money, (*notices, *_unstated_money(elements, money)))


def _triangle(value: object, name: str, plan: Plan) -> Triangle:
    if isinstance(value, int | float):
        value = dict.fromkeys(("low", "likely", "high"), float(value))
    elif isinstance(value, str):
        raise CostgradeError(
            "bad-plan",
            f"{name} must be a number, not the text '{value}'.",
            "Write it with no quotes or commas, and a yes or no as true or false.",
        )
    return convert_entry(value, Triangle, name, plan.place)


def _stated(entry: ElementEntry, plan: Plan) -> StatedElement:
    cost = _triangle(entry.cost, "cost", plan)
    if cost.low < 0:
        raise CostgradeError("bad-plan", f"its cost goes down to {cost.low:g}.", "A cost cannot be negative.")
    return StatedElement(entry.name, cost)


def _modelled(entry: ElementEntry, model: ModelData, plan: Plan) -> ModelledElement:
    numbers, categories = {}, {}
    for name, value in entry.drivers.items():
        driver = match_name(name, model.domain)
        if driver not in model.domain:
            known = f"It needs {listing(model.drivers) or 'none'}."
            raise CostgradeError("unknown-driver", f"its model has no driver '{name}'.", known)
        if (
            isinstance(value, str | float)
            and is_missing(str(value))
            and value not in model.labels.get(driver, ())
        ):
            continue
        if driver in model.labels:
            label = convert_entry(value, str, driver, plan.place)
            categories[driver] = match_name(label, model.labels[driver])
        else:
            numbers[driver] = _triangle(value, driver, plan)
    return ModelledElement(entry.name, model, numbers, categories)


def _model_notices(element: ModelledElement) -> Iterator[Notice]:
    likely, ends = (estimate_rows(element.model, rows) for rows in (element.at_likely(), element.at_ends()))
    if math.isnan(likely.point[0]):
        raise CostgradeError(
            "unusable-estimate", "its model gives no usable cost at the likely drivers.", "Check them."
        )
    said = {notice.code for notice in likely.notices} | {"range-reaches-zero"}
    yield from (notice for notice in likely.notices if notice.code != "range-reaches-zero")
    yield from (notice for notice in ends.notices if notice.code not in said)
    for notice in standing_notices(element.model):
        yield Notice(notice.code, f"{element.name}: {notice.text}", notice.severity)


def _one_money(plan: Plan, elements: list[Element]) -> Money:
    """A unit may itself state prices, as 'TY $M' does, and so may the header of a model's cost."""
    stated = [("the plan", Money(plan.unit, plan.base_year), "")]
    for entry, element in zip(plan.elements, elements, strict=True):
        stated.append((f"'{entry.name}'", Money(entry.unit, entry.base_year), ""))
        if isinstance(element, ModelledElement):
            stated.append((f"the model of '{entry.name}'", element.model.money, element.model.cost_name))
    prices: dict[str, Money] = {}
    for who, money, header in stated:
        prices[who] = Money(None, money.base_year, money.then_year)
        prices[f"the unit of {who}"] = stated_prices([money.unit or "", header])
    prices = {who: money for who, money in prices.items() if money.prices}
    remedy = "Bring every cost to one base year."
    agreed = _agreed(prices, "mixed-dollar-years", "dollar years", remedy, plan) or Money()
    units = {who: bare for who, money, _ in stated if (bare := without_year(money.unit or ""))}
    unit = _agreed(units, "mixed-units", "units", "Give every cost in one unit, spelt one way.", plan)
    return Money(unit, agreed.base_year, agreed.then_year)


def _agreed(values: dict[str, T], code: str, what: str, remedy: str, plan: Plan) -> T | None:
    first = next(iter(values), "")
    for who, value in values.items():
        if value != values[first]:
            raise plan.refusal(
                code, f"The {what} are mixed", f"{first} is in {values[first]}, and {who} in {value}", remedy
            )
    return values.get(first)


def _unstated_money(elements: list[Element], money: Money) -> Iterator[Notice]:
    models = {each.name: each.model.money for each in elements if isinstance(each, ModelledElement)}
    if vague := [
        name for name, own in models.items() if (money.unit and not own.unit) or own.prices != money.prices
    ]:
        message = (
            f"The model of {listing(vague)} does not say that its costs are in {money}. They are taken to be."
        )
        yield Notice("unstated-money", message)


def _correlations(plan: Plan) -> Floats:
    position = {element.name: index for index, element in enumerate(plan.elements)}
    matrix = np.full((len(position), len(position)), plan.correlation)
    np.fill_diagonal(matrix, 1.0)
    for pair in plan.pairs:
        first, second = (position[name] for name in pair.between)
        matrix[first, second] = matrix[second, first] = pair.correlation
    if names := [plan.elements[index].name for index in conflicting(matrix)]:
        pairs = [
            f"{p.between[0]} with {p.between[1]} at {p.correlation:g}"
            for p in plan.pairs
            if set(p.between) <= set(names)
        ]
        if len(pairs) < math.comb(len(names), 2):
            pairs.append(f"the general correlation of {plan.correlation:g}")
        raise plan.refusal(
            "impossible-correlation",
            f"The correlations among {listing(names)} are impossible",
            f"no costs can have {listing(pairs)} all at once",
            "Bring them closer to each other, or to zero.",
        )
    return matrix
