"""Candidate designs by cost and grade."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from costgrade.core.options import option
from costgrade.core.text import listing, number, percent, pluralise
from costgrade.cost.equation import equation_text
from costgrade.render.blocks import Column, Exhibit, Fact, Figure, Headline, Section, View, from_columns
from costgrade.studies.trade import TradeResult
from costgrade.views.charts.trade import cost_against_grade
from costgrade.views.facts import budget_sentence, error_fact, in_money, row_facts, unit_and_year
from costgrade.views.predict import assumptions_exhibit, model_blocks, saved_model_sentences
from costgrade.views.scheme import titled, weights_exhibit


def view(result: TradeResult) -> View:
    model, summary = result.model_data, [*_summary(result), *saved_model_sentences(result.model_data)]
    leads, facts = [], [error_fact(model)]
    if reached := [(grade, row) for grade, row in result.cheapest.items() if row is not None]:
        grade, row = reached[-1]
        label = f"Cheapest at grade {grade}: {result.names[row]}"
        leads = [Fact(label, number(result.point[row]), unit_and_year(model.money, model.cost_name))]
        facts = [*row_facts(result.estimates, row), *facts]
    equation, figure = equation_text(model), Figure("cost-against-grade", partial(cost_against_grade, result))
    return View(
        titled(f"Cost against capability: {result.inputs[-1].name}", result.grading.illustrative),
        summary,
        [
            Section("Candidates"),
            _candidates(result),
            _cheapest(result),
            *([assumptions_exhibit(result.estimates)] if any(result.estimates.assumptions) else []),
            *model_blocks(model, "Cost model"),
            Section("Scheme"),
            weights_exhibit(result.grading.scheme, detail=True),
        ],
        Headline(leads, facts, figure, [sentence for sentence in summary if sentence != equation], equation),
    )


def _summary(result: TradeResult) -> Iterator[str]:
    estimates, scheme = result.estimates, result.grading.scheme
    reached = [(grade, row) for grade, row in result.cheapest.items() if row is not None]
    if reached:
        grade, row = reached[-1]
        yield (
            f"The {'best' if scheme.best else 'furthest'} grade reached is {grade}, "
            f"most cheaply by {result.names[row]}: "
            f"{number(estimates.point[row])}{in_money(result.model_data.money)}, {percent(estimates.level)} range "
            f"{number(estimates.lower[row], 3)} to {number(estimates.upper[row], 3)}."
        )
        if estimates.budget is not None and estimates.budget_confidence is not None:
            yield budget_sentence(estimates.budget, estimates.budget_confidence[row])
    unbeaten = [result.names[row] for row in np.argsort(estimates.point) if result.efficient[row]]
    among = pluralise(len(result.names), "candidate")
    yield f"Of {among}, unbeaten on both cost and capability: {listing(unbeaten) or 'none'}."
    if scheme.best is None:
        first, *_, last = scheme.grade_names
        yield (
            f"The scheme has no direction, so this takes {last} as the aim. "
            f"If it is {first}, add {option('best', first)}."
        )


def _candidates(result: TradeResult) -> Exhibit:
    estimates, grading = result.estimates, result.grading
    order = np.argsort(estimates.point, kind="stable")
    fits = estimates.budget_confidence
    return from_columns(
        "candidates",
        f"Candidates, cheapest first{in_money(result.model_data.money)}",
        [
            (Column("Candidate"), [result.names[row] for row in order]),
            (Column("Estimate", "number"), estimates.point[order]),
            (Column(f"{percent(estimates.level)} from", "number"), estimates.lower[order]),
            (Column("to", "number"), estimates.upper[order]),
            (
                Column(f"Chance within {number(estimates.budget or 0, 6)}", "percent"),
                None if fits is None else fits[order],
            ),
            (Column("Grade"), [grading.label(int(row)) for row in order]),
            (Column("Score", "number"), [grading.explain(int(row)).score for row in order]),
            (Column("Unbeaten"), ["yes" if result.efficient[row] else "" for row in order]),
            (
                Column("Warnings"),
                [", ".join(estimates.warnings[row]).replace("-", " ") or None for row in order],
            ),
        ],
        "A candidate is beaten when another costs no more and is at least as capable: by grade, then by score. "
        "Where ranges overlap, the order of cost is uncertain.",
    )


def _cheapest(result: TradeResult) -> Exhibit:
    return Exhibit(
        "cheapest",
        "The cheapest way to each grade",
        [Column("Reaches"), Column("Candidate"), Column("Estimate", "number")],
        [
            (grade, "none", None) if row is None else (grade, result.names[row], result.point[row])
            for grade, row in result.cheapest.items()
        ],
    )
