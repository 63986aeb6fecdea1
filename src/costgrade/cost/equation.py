"""A model's equation, as numbers and as text."""

import math
from collections.abc import Callable

import numpy as np

from costgrade.core.text import listing, number
from costgrade.cost.domain import Span
from costgrade.cost.model import ModelData
from costgrade.cost.predictors import Equation, Line, Triad
from costgrade.cost.terms import Level, Logged, Term


def coefficients(model: ModelData) -> dict[str, float]:
    """Slopes by term, in the table's order. A logged driver's slope is its exponent."""
    return {term.label: slope for term, slope in _slopes(model)}


def intercept(model: ModelData) -> float | None:
    """The constant, which is the multiplier where the form logs cost."""
    if not isinstance(model.predictor, Equation):
        return None
    return _exp(model.predictor.intercept) if model.logs_cost else model.predictor.intercept


def equation_text(model: ModelData, digits: int = 4) -> str:
    """For a model that has no short equation, a phrase that says what it is."""

    def show(value: float) -> str:
        return number(value, digits).replace(",", "") if digits < 15 else f"{value:.{digits}g}"

    over = listing(model.drivers) or "no driver"
    match model.predictor:
        case Line(constant) if model.logs_cost:
            right = _product(model, constant, show)
        case Line(constant):
            right = show(constant) + "".join(
                _plus(slope, show) + f" × {_name(t)}" for t, slope in _slopes(model)
            )
        case Triad(constant, multiplier):
            power = _product(model, math.log(abs(multiplier)), show)
            right = f"{show(constant)} {'-' if multiplier < 0 else '+'} {power}"
        case other:
            right = other.describe(over, model.logs_cost, show)
    return f"{model.cost_name} = {right}"


def _slopes(model: ModelData) -> list[tuple[Term, float]]:
    if not isinstance(model.predictor, Equation):
        return []
    position = {driver: index for index, driver in enumerate(model.domain)}
    pairs = zip(model.terms, model.predictor.slopes, strict=True)
    return sorted(pairs, key=lambda pair: (position[pair[0].driver], pair[0].label))


def _product(model: ModelData, log_multiplier: float, show: Callable[[float], str]) -> str:
    factors = []
    for term, slope in _slopes(model):
        name, extent = _name(term), model.domain[term.driver]
        if isinstance(term, Logged):
            factors.append(
                f"({name} + {show(term.shift)})^{show(slope)}" if term.shift else f"{name}^{show(slope)}"
            )
            continue
        if isinstance(extent, Span) and extent.role == "date":
            # Counted from year 0, the multiplier would be astronomical and rounding would ruin the equation.
            origin = math.floor(extent.low)
            name, log_multiplier = f"({name} - {origin})", log_multiplier + slope * origin
        reads_as_factor = isinstance(term, Level) or 0.1 < abs(slope) < 5
        factors.append(f"{show(_exp(slope))}^{name}" if reads_as_factor else f"exp({show(slope)} × {name})")
    multiplier = show(_exp(log_multiplier)) if abs(log_multiplier) < 700 else f"exp({show(log_multiplier)})"
    return " × ".join([multiplier, *factors])


def _name(term: Term) -> str:
    return f"[{term.label}]" if isinstance(term, Level) or not term.label.isidentifier() else term.label


def _plus(value: float, show: Callable[[float], str]) -> str:
    return f" {'-' if value < 0 else '+'} {show(abs(value))}"


def _exp(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(value))
