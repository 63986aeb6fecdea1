"""Drivers ranked by how far they move an estimate."""

from collections.abc import Iterator

from costgrade.core.text import number, percent
from costgrade.render.blocks import Column, Exhibit, Layout, from_columns
from costgrade.studies.sensitivity import Effect, SensitivityResult
from costgrade.views.predict import (
    MOST_IN_SUMMARY,
    assumptions_exhibit,
    estimate_sentences,
    in_money,
    model_exhibits,
    saved_model_sentences,
)


def layout(result: SensitivityResult) -> Layout:
    model = result.fitted
    summary = [
        *estimate_sentences(result.estimates, model.money),
        *_leaders(result),
        *saved_model_sentences(model),
    ]
    tables = [_effects(result, row) for row in range(len(result.names))] if model.drivers else []
    if any(result.estimates.assumptions):
        tables.append(assumptions_exhibit(result.estimates))
    return Layout(
        f"Sensitivity: {result.inputs[-1].name}", summary, result.notices, [*tables, *model_exhibits(model)]
    )


def _leaders(result: SensitivityResult) -> Iterator[str]:
    if not result.fitted.drivers:
        yield "The model is a constant, so no driver moves it."
    elif len(result.names) <= MOST_IN_SUMMARY:
        for name, (widest, *_) in zip(result.names, result.effects, strict=True):
            yield (
                f"{widest.driver} moves {name} most: from {number(widest.cost_at_low)} to "
                f"{number(widest.cost_at_high)} across its past range."
            )


def _effects(result: SensitivityResult, row: int) -> Exhibit:
    effects: list[Effect] = result.effects[row]
    step = percent(result.step)
    note = "One driver moves at a time, though real designs move several together."
    if "date" in (result.fitted.driver_kinds[driver] for driver in result.fitted.drivers):
        note += " A date's step is one year."
    return from_columns(
        f"tornado-{row}",
        f"{result.names[row]}: {number(result.point[row])}{in_money(result.fitted.money)}",
        [
            (Column("Driver"), [effect.driver for effect in effects]),
            (Column("Value", "exact"), [effect.value for effect in effects]),
            (Column(f"Change at -{step}", "percent"), [effect.down_pct / 100 for effect in effects]),
            (Column(f"at +{step}", "percent"), [effect.up_pct / 100 for effect in effects]),
            (Column("Past low", "exact"), [effect.low for effect in effects]),
            (Column("high", "exact"), [effect.high for effect in effects]),
            (Column("Cost at low", "number"), [effect.cost_at_low for effect in effects]),
            (Column("at high", "number"), [effect.cost_at_high for effect in effects]),
            (Column("Swing", "number"), [effect.swing for effect in effects]),
        ],
        note,
    )
