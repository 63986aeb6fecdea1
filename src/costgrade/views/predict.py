"""Estimates, and the model that gave them."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtr

from costgrade.core.text import counted, listing, number, percent
from costgrade.cost.dataset import Money
from costgrade.cost.domain import Choices
from costgrade.cost.equation import equation_text
from costgrade.cost.estimates import Estimates
from costgrade.cost.model import Model
from costgrade.cost.predictors import Line, Triad
from costgrade.cost.spread import Tails
from costgrade.render.blocks import Column, Exhibit, Layout, Value, from_columns
from costgrade.studies.predict import Prediction

MOST_IN_SUMMARY = 3


def layout(result: Prediction) -> Layout:
    model = result.fitted
    return Layout(
        f"Cost estimate: {result.inputs[-1].name}",
        [*estimate_sentences(result.estimates, model.money), *saved_model_sentences(model)],
        result.notices,
        [*estimate_exhibits(result.estimates, model), *model_exhibits(model)],
    )


def in_money(money: Money) -> str:
    """To follow a cost or a title."""
    return f" ({money})" if str(money) else ""


def estimate_sentences(estimates: Estimates, money: Money) -> Iterator[str]:
    if not len(estimates):
        yield f"There is no row to estimate{in_money(money)}. Add one with an empty cost, or use --for."
    elif len(estimates) > MOST_IN_SUMMARY:
        yield f"{counted(len(estimates), 'row')} are estimated below{in_money(money)}."
    else:
        yield from (_sentence(estimates, row, money) for row in range(len(estimates)))


def _sentence(estimates: Estimates, row: int, money: Money) -> str:
    name = estimates.rows.names[row]
    if math.isnan(estimates.point[row]):
        return f"{name}: no usable estimate."
    text = (
        f"{name}: {number(estimates.point[row])}{in_money(money)}, {percent(estimates.level)} range "
        f"{number(estimates.lower[row], 3)} to {number(estimates.upper[row], 3)}."
    )
    if estimates.budget is not None and estimates.budget_confidence is not None:
        text += f" {budget_sentence(estimates.budget, estimates.budget_confidence[row])}"
    return text


def budget_sentence(budget: float, confidence: float) -> str:
    return f"The chance that {number(budget, 6)} is enough is {chance(confidence)}."


def chance(share: float) -> str:
    """Never rounded to a certainty."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def model_sentences(model: Model) -> list[str]:
    return [
        equation_text(model),
        f"Method {model.method}, {model.form} form, on {counted(model.programmes, 'past programme')}. "
        f"An estimate is a {model.estimate_kind}.",
    ]


def saved_model_sentences(model: Model) -> list[str]:
    if model.held_out_error is None:
        return [*model_sentences(model), "No held-out error was saved with this model."]
    error = number(model.held_out_error, 3)
    return [
        f"On programmes it had not seen, the same procedure missed by {error}% on average.",
        *model_sentences(model),
    ]


def estimate_exhibits(estimates: Estimates, model: Model) -> Iterator[Exhibit]:
    if not len(estimates):
        return
    level = percent(estimates.level)
    note = "P80 is the budget with an 80% chance of being enough."
    if estimates.mean is not None:
        note += f" The mean is the median times the PING factor, {number(model.mean_factor or 1)}."
    yield from_columns(
        "estimates",
        f"Estimates{in_money(model.money)}",
        [
            (Column("Programme"), estimates.rows.names),
            (Column("Estimate", "number"), estimates.point),
            (Column(f"{level} from", "number"), estimates.lower),
            (Column("to", "number"), estimates.upper),
            (Column("P50", "number"), estimates.p50),
            (Column("P80", "number"), estimates.p80),
            (Column("Mean", "number"), estimates.mean),
            (
                Column(f"Chance within {number(estimates.budget or 0, 6)}", "percent"),
                estimates.budget_confidence,
            ),
            (
                Column("Warnings"),
                [", ".join(codes).replace("-", " ") or None for codes in estimates.warnings],
            ),
        ],
        note,
    )
    if any(estimates.assumptions):
        yield assumptions_exhibit(estimates)
    if estimates.analogues:
        yield Exhibit(
            "analogues",
            "Nearest past programmes",
            [Column("For"), Column("Past programme"), Column("Distance", "number"), Column("Cost", "number")],
            [
                (name, past.name, past.distance, past.cost)
                for name, nearest in zip(estimates.rows.names, estimates.analogues, strict=True)
                for past in nearest
            ],
            "Distance is in standard deviations of the drivers.",
        )


def assumptions_exhibit(estimates: Estimates) -> Exhibit:
    ends = (f"If confirmed, {percent(estimates.level)} from", "to")
    return Exhibit(
        "assumptions",
        "Assumed for missing drivers",
        [
            Column("Programme"),
            Column("Driver"),
            Column("Assumed"),
            *(Column(each, "number") for each in ends),
        ],
        [
            (name, each.driver, each.shown, each.lower_if_known, each.upper_if_known)
            for name, assumptions in zip(estimates.rows.names, estimates.assumptions, strict=True)
            for each in assumptions
        ],
        "Each programme's first line is the value most worth finding. A missing category is a blend of its levels, "
        "of which the likeliest is shown.",
    )


def model_exhibits(model: Model) -> Iterator[Exhibit]:
    settings = ", ".join(
        f"{key}={str(value).lower()}" for key, value in model.settings.items() if value is not None
    )
    elsewhere = (
        "" if isinstance(model.predictor, Line | Triad) else ". The workbook (--excel) has its every number."
    )
    yield Exhibit(
        "equation", "Equation at full precision", note=equation_text(model, 17) + elsewhere, detail=True
    )
    if model.tails:
        yield _tails(model, model.tails)
    if settings:
        yield Exhibit("parameters", "Parameters", note=settings, detail=True)
    used = set(model.drivers)
    rows: list[tuple[Value, ...]] = [
        (
            driver,
            "yes" if driver in used else "no",
            listing(extent.levels, 30)
            if isinstance(extent, Choices)
            else f"{extent.show(extent.low)} to {extent.show(extent.high)}",
        )
        for driver, extent in model.domain.items()
    ]
    yield Exhibit(
        "valid-ranges",
        "Valid ranges",
        [Column("Driver"), Column("In the model"), Column("Past programmes")],
        rows,
        "Outside these, an estimate is an extrapolation.",
        detail=True,
    )


def _tails(model: Model, tails: Tails) -> Exhibit:
    return from_columns(
        "tails",
        "Allowance for far-out programmes",
        [
            (
                Column("Percentile"),
                [f"P{100 * share:.0f}" for share in stdtr(model.spread.df, tails.deviates)],
            ),
            (Column("Multiplied by", "decimal"), np.exp(tails.shifts) if model.logs_cost else None),
            (Column("Moved by", "number"), None if model.logs_cost else tails.shifts),
        ],
        "Some past programmes lie far from the equation. These changes to each percentile allow for another like them.",
        detail=True,
    )
