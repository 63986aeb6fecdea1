"""The Costs and Lots sheets: each element's point estimate, factor by factor."""

import math
import operator
from collections.abc import Iterator
from functools import reduce

from costgrade.programme.elements import Element, FittedCurve, Modelled, Production
from costgrade.programme.uncertain import Uncertain
from costgrade.render.blocks import LiveBudget
from costgrade.render.excel import formulas as f
from costgrade.render.excel.book import BOLD, CELL, HEADING, QUIET, RIGHT_ALIGNED, Book, Sheet
from costgrade.render.excel.budget.inputs import Inputs
from costgrade.render.excel.budget.layout import label_width, money_look, sum_of
from costgrade.render.excel.budget.models import write_model
from costgrade.render.excel.budget.prices import LivePrices
from costgrade.render.excel.calculator import live_rows
from costgrade.render.excel.formulas import Formula
from costgrade.render.excel.learning import lot_factor_formula

MOST_LIVE_MODELS = 40
_TOP = 3
_STEPS = (
    "Cost or factor",
    "Sum that it is of",
    "Times",
    "Lots",
    "To the base year",
    "Counted",
    "Point estimate",
)
_LOTS = ("Element", "Year", "Quantity", "First unit", "Last unit", "Exponent", "Multiple of the cost")
_FIGURE = {**CELL, "num_format": "#,##0.0000"}


class LiveCosts:
    """By element: its point estimate, any check on its drivers, and each of its lots' year and multiple of its cost."""

    def __init__(self, book: Book, budget: LiveBudget, inputs: Inputs, prices: LivePrices | None) -> None:
        programme = self._programme = budget.programme
        self._book, self._inputs, self._lot_row = book, inputs, _TOP
        self.points: dict[str, Formula] = {}
        self.checks: dict[str, Formula] = {}
        self.lots: dict[str, list[tuple[int | None, Formula]]] = {}
        names = [line.name for line in programme.outline if not line.is_group]
        elements = [programme.elements[name] for name in names]
        sheet = _headed(book.sheet("Costs"), "The point estimate of each element", ("Element", *_STEPS))
        sheet.put(
            1, 0, "Each row is the product of its cells. An event is not counted unless it is certain.", QUIET
        )
        if any(each.production for each in elements):
            self._lots = _headed(book.sheet("Lots"), "Lots on their learning curves", _LOTS)
            self._lots.arrange([label_width(programme), *[14] * (len(_LOTS) - 1)], _TOP - 1)
        self._drivers: dict[str, dict[str, dict[str, Formula]]] = {}
        steps = {each.name: self._steps(each, prices) for each in elements}
        for name, cost in self._modelled():
            steps[name][0] = cost
        for name in programme.order:
            row = _TOP + names.index(name)
            if programme.elements[name].of:
                steps[name][1] = sum_of(self.points[each] for each in programme.bases[name])
            sheet.put(row, 0, name, CELL)
            cells = [sheet.put(row, column, step, _FIGURE) for column, step in enumerate(steps[name], 1)]
            product = reduce(
                operator.mul, (cell for cell, step in zip(cells, steps[name], strict=True) if step)
            )
            self.points[name] = sheet.put(row, len(_STEPS), product, {**money_look(budget.decimals), **BOLD})
        sheet.arrange([label_width(programme), *[15] * len(_STEPS)], _TOP - 1)

    def _steps(self, element: Element, prices: LivePrices | None) -> list[Formula | None]:
        name, basis, lots, inputs = element.name, element.basis, element.production, self._inputs
        cost = None
        if isinstance(basis, Modelled):
            cells = {driver: inputs.quantity(name, driver, each) for driver, each in basis.numbers.items()}
            cells |= {
                driver: inputs.category(name, driver, level) for driver, level in basis.categories.items()
            }
            self._drivers.setdefault(basis.identity, {})[name] = cells
        elif lots and lots.cost_of_unit is None and isinstance(fitted := lots.learning, FittedCurve):
            cost = inputs.number(name, "first-unit cost", fitted.curve.first_unit_cost)
        else:
            cost = inputs.quantity(name, "factor" if element.of else "cost", basis)
        times = [inputs.quantity(name, "times", each) for each in element.times]
        chance = element.probability and self._programme.value(element.probability)
        return [
            cost,
            None,
            reduce(operator.mul, times) if times else None,
            self._write_lots(name, element.production) if element.production else None,
            f.formula(1) / prices.level(element.base_year) if prices and element.base_year else None,
            f.formula(int(chance.low == 1)) if chance else None,
        ]

    def _modelled(self) -> Iterator[tuple[str, Formula]]:
        for count, drivers_of in enumerate(self._drivers.values()):
            bases = {
                name: basis
                for name in drivers_of
                if isinstance(basis := self._programme.elements[name].basis, Modelled)
            }
            model = next(iter(bases.values())).model
            if count < MOST_LIVE_MODELS and live_rows(model) >= len(bases):
                for name, (cost, check) in zip(
                    bases, write_model(self._book, model, drivers_of), strict=True
                ):
                    self.checks[name] = check
                    yield name, cost
                continue
            for name, basis in bases.items():
                self.checks[name] = f.formula("A value: too many or too large models to follow the drivers.")
                yield (
                    name,
                    f.formula(float(model.forecast(self._programme.likely_rows(name, basis)).point[0])),
                )

    def _write_lots(self, name: str, production: Production) -> Formula:
        sheet, learning, theory = self._lots, production.learning, production.theory
        curve = learning.curve if isinstance(learning, FittedCurve) else None
        slope = self._inputs.quantity(
            name,
            "learning",
            Uncertain.exactly(learning.curve.slope) if isinstance(learning, FittedCurve) else learning,
        )
        unit = f.formula(production.cost_of_unit or 1)
        end, last = 0, f.formula(0)
        for lot in production.lots:
            row, self._lot_row = self._lot_row, self._lot_row + 1
            sheet.put(row, 0, name, CELL)
            sheet.put(row, 1, lot.year, CELL)
            quantity = sheet.put(
                row, 2, self._inputs.number(name, f"quantity {lot.year or ''}".strip(), lot.quantity), CELL
            )
            first = sheet.put(row, 3, last + (lot.first - end) if end else lot.first, CELL)
            end, last = lot.last, sheet.put(row, 4, first + quantity - 1, CELL)
            exponent = sheet.put(row, 5, f.LN(slope) / f.LN(2), _FIGURE)
            multiple = lot_factor_formula(exponent, first, last, theory)
            if curve and curve.rate_slope:
                multiple = multiple * quantity ** math.log2(curve.rate_slope)
            if unit.at(0) != 1:
                multiple = multiple / lot_factor_formula(exponent, unit, unit, theory)
            self.lots.setdefault(name, []).append(
                (lot.year, sheet.put(row, 6, f.IF(quantity > 0, multiple, 0), _FIGURE))
            )
        return sum_of(cell for _, cell in self.lots[name])


def _headed(sheet: Sheet, title: str, headings: tuple[str, ...]) -> Sheet:
    sheet.title(title)
    for column, heading in enumerate(headings):
        sheet.put(_TOP - 1, column, heading, {**HEADING, **(RIGHT_ALIGNED if column else {})})
    return sheet
