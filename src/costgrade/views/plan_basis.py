"""What a budget rests on: each element's basis, the inputs, and the ground rules."""

from collections.abc import Iterator, Sequence

from costgrade.core.notices import Notice
from costgrade.core.text import listing, number, percent, pluralise
from costgrade.cost.equation import equation_text
from costgrade.io.plans.edits import Editable
from costgrade.programme.elements import Element, FittedCurve, Modelled, Production
from costgrade.programme.uncertain import Quantity, Shared
from costgrade.render.blocks import Block, Column, Exhibit, Section, from_columns
from costgrade.studies.risk import RiskResult


def ground_rules(result: RiskResult) -> Iterator[Block]:
    if result.plan.notes:
        yield Section("Ground rules")
        yield Exhibit(
            "ground-rules", "Ground rules", note=" ".join(result.plan.notes.splitlines()), detail=True
        )
    if changed := [each for each in result.editable if each.changed]:
        yield Section("Changed for this run")
        yield Exhibit(
            "edits",
            "Changed for this run",
            [Column("Of"), Column("Number"), Column("In the plan", "exact"), Column("Used here", "exact")],
            [(each.name, _which(each), each.stated, each.value) for each in changed],
            "These differ from the plan's file.",
        )


def _which(number: Editable) -> str:
    """An input or a setting is one number, so its name needs no label."""
    label = number.label if number.kind == "element" or not number.point else ""
    return ", ".join(filter(None, (label, number.point)))


def basis_blocks(result: RiskResult) -> Iterator[Block]:
    programme = result.programme
    yield Section("Basis")
    if programme.inputs:
        users = {
            name: [each.name for each in programme.elements.values() if name in each.inputs]
            for name in programme.inputs
        }
        yield from_columns(
            "shared-inputs",
            "Shared inputs",
            [
                (Column("Input"), programme.inputs),
                (Column("Value"), map(_quantity, programme.inputs.values())),
                (Column("Used by"), (listing(names, 6) for names in users.values())),
                (Column("Notes"), (result.plan.input_notes.get(name) or None for name in programme.inputs)),
            ],
            "Each is drawn once in an outcome, for all the elements that use it.",
            detail=True,
        )
    rows = []
    for line in (line for line in programme.outline if not line.is_group):
        element = programme.elements[line.name]
        sentences = [*_basis(element, bool(result.years)), *_evidence(element, result.concerns[line.name])]
        rows.append((line.label, " ".join([*sentences, *[f"Notes: {element.notes}"] * bool(element.notes)])))
    yield Exhibit(
        "basis",
        "Basis of each element",
        [Column("Element"), Column("Basis", message=True)],
        rows,
        "A range is triangular between its very ends, unless it says otherwise.",
        detail=True,
    )


def _quantity(value: Quantity) -> str:
    if isinstance(value, Shared):
        return f"the input {value.name}"
    if not value.varies:
        return f"{value.likely:.10g}"
    held = f"{percent(value.held)} within " * (value.held < 1)
    shape = f"{value.shape}, " * (value.shape != "triangular")
    return f"{value.likely:.10g} ({shape}{held}{value.low:.10g} to {value.high:.10g})"


def _basis(element: Element, phased: bool) -> Iterator[str]:
    basis, production = element.basis, element.production
    if element.probability:
        yield f"An event with a probability of {_quantity(element.probability)}."
    if isinstance(basis, Modelled):
        values = {**{driver: _quantity(each) for driver, each in basis.numbers.items()}, **basis.categories}
        at = ", at " * bool(values) + "; ".join(f"{driver} = {value}" for driver, value in values.items())
        yield f"{equation_text(basis.model)}{at}."
    elif element.of:
        yield f"A factor of {_quantity(basis)} on {listing(element.of)}."
    elif not (production and production.cost_of_unit is None):
        yield f"A stated cost of {_quantity(basis)}."
    if element.times:
        yield f"Times {listing(map(_quantity, element.times))}."
    if production:
        yield _production(production)
    if element.base_year:
        yield f"Brought from {element.base_year} prices by a factor of {number(element.conversion)}."
    if schedule := element.schedule:
        profile = schedule.profile
        how = listing(map(percent, profile), 30) if isinstance(profile, tuple) else profile
        half = f", {percent(schedule.spent_at_half)} by half time" * (profile == "beta")
        yield (
            f"In {schedule.start}."
            if schedule.start == schedule.end
            else f"From {schedule.start} to {schedule.end}: {how}{half}."
        )
    elif phased and not element.has_years:
        yield "Spread over the same years." if element.of else "Phased as the rest of its group or plan is."
    if phased and element.outlay:
        yield f"Outlays of {listing(map(percent, element.outlay))}."


def _production(production: Production) -> str:
    lots, learning = production.lots, production.learning
    units = pluralise(sum(lot.quantity for lot in lots), "unit")
    if lots[0].year:
        units += f" ({listing((f'{lot.quantity:,} in {lot.year}' for lot in lots), 30)})"
    if isinstance(learning, FittedCurve):
        slope = f"{percent(learning.curve.slope)}, as fitted"
        if production.cost_of_unit is None:
            slope += f", and a first unit of {number(learning.curve.first_unit_cost)}"
    elif (slope := _quantity(learning)) == "1":
        return f"For each of {units}."
    whose = f"That is the cost of unit {production.cost_of_unit:,}. " if production.cost_of_unit else ""
    curve = f"under {production.theory} theory with a slope of {slope}"
    return f"{whose}It buys {units} from unit {lots[0].first:,}, {curve}."


def _evidence(element: Element, concerns: Sequence[Notice]) -> Iterator[str]:
    for part in element.fitted:
        fitted = part.model if isinstance(part, Modelled) else part.curve
        count, noun = (
            (part.model.programmes, "programme") if isinstance(part, Modelled) else (part.curve.lots, "lot")
        )
        error = fitted.held_out_error
        held_out = (
            "It was not validated" if error is None else f"Its held-out error is {percent(error / 100)}"
        )
        yield f"Fitted by {fitted.method} to {pluralise(count, noun)} ({part.source}). {held_out}."
    for notice in (notice for notice in concerns if notice.severity == "warning"):
        yield f"Warning: {notice.text.removeprefix(f'{element.name}: ')}"
