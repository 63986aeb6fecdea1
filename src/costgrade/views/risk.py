"""A programme's budget, for a reviewer to sign."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from costgrade.core.text import number, percent, pluralise
from costgrade.programme.elements import Modelled
from costgrade.render.blocks import Block, Exhibit, Fact, Figure, Headline, LiveBudget, Section, View
from costgrade.studies.risk import RiskResult
from costgrade.views import plan_tables as tables
from costgrade.views.charts.bars import bar_chart
from costgrade.views.charts.budget import input_tornado, total_s_curve, waterfall, years_chart
from costgrade.views.facts import budget_fact, budget_sentence, chance, in_money, unit_and_year
from costgrade.views.plan_basis import basis_blocks, ground_rules


def view(result: RiskResult) -> View:
    total, summary = result.total, list(_summary(result))
    lead = Fact(
        f"Budget at {tables.at_confidence(total.confidence)}",
        number(total.allocated),
        unit_and_year(result.money),
    )
    facts = [
        Fact("Point estimate", number(total.likely), "likely values, and no event"),
        Fact("Its confidence", chance(total.likely_confidence), "the chance that it is enough"),
        Fact("Coefficient of variation", percent(total.cv), "standard deviation over mean"),
    ]
    if total.budget is not None and total.budget_confidence is not None:
        facts.append(budget_fact(total.budget, total.budget_confidence))
    title = f"Budget: {result.plan.title or result.inputs[0].name}"
    return View(title, summary, list(_blocks(result)), Headline([lead], facts, None, summary[1:]))


def _summary(result: RiskResult) -> Iterator[str]:
    total = result.total
    yield (
        f"The point estimate of the {pluralise(len(result.elements), 'element')} is {number(total.likely)}"
        f"{in_money(result.money)}. The chance that this is enough is {chance(total.likely_confidence)}."
    )
    share = f", or {percent(total.reserve / total.likely)}" if total.likely > 0 else ""
    then_year = result.prices and result.phased.then_year_total
    yield (
        f"A budget of {number(total.allocated)} has {percent(total.confidence)} confidence. "
        f"Its reserve over the point estimate is {number(total.reserve)}{share}."
        + (f" In then-year money it is {number(then_year)}." if then_year else "")
    )
    variation = "" if math.isnan(total.cv) else f" The coefficient of variation is {percent(total.cv)}."
    yield (
        f"Total: P50 {number(total.p50)} and P80 {number(total.p80)}, "
        f"{percent(total.level)} range {number(total.lower, 3)} to {number(total.upper, 3)}.{variation}"
    )
    if total.budget is not None and total.budget_confidence is not None:
        yield budget_sentence(total.budget, total.budget_confidence)
    largest = max(result.elements, key=lambda element: element.risk_share)
    if len(result.elements) > 1 and largest.risk_share:
        driver = (
            f" The shared input that moves the total most is {result.input_effects[0].name}."
            if result.input_effects
            else ""
        )
        yield f"{largest.name} carries the most risk: {largest.risk_share:.0%} of the total's variance.{driver}"
    if earlier := result.against:
        moved = f"the budget has gone from {number(earlier.allocated)} to {number(total.allocated)}"
        moved = moved if result.changes else "nothing has changed the budget"
        if then_year and earlier.then_year and not math.isclose(then_year, earlier.then_year):
            moved += (
                f". In then-year money it has gone from {number(earlier.then_year)} to {number(then_year)}"
            )
        yield f"Since {earlier.name}, {moved}."


def _blocks(result: RiskResult) -> Iterator[Block]:
    simulated: list[Exhibit] = []

    def shown(exhibit: Exhibit) -> Exhibit:
        """The workbook has these among its own sheets, where they can be marked as stale."""
        simulated.append(exhibit)
        return replace(exhibit, media=("terminal", "page"))

    yield from ground_rules(result)
    yield Section("Breakdown")
    yield shown(tables.breakdown_table(result))
    if result.years:
        yield Section("Years")
        yield Figure("years", partial(years_chart, result))
        yield shown(tables.years_table(result))
        yield shown(tables.phasing_table(result))
    if result.against:
        yield Section("Changes")
        yield Figure("changes", partial(waterfall, result, result.against, result.changes or []))
        yield shown(tables.changes_table(result, result.against))
    yield Section("Risk")
    yield Figure("s-curve", partial(total_s_curve, result))
    yield shown(tables.s_curve_table(result))
    if result.input_effects:
        yield Figure("inputs", partial(input_tornado, result))
    shares = sorted(((each.name, each.risk_share) for each in result.elements), key=lambda pair: -pair[1])
    yield Figure(
        "risk-shares",
        partial(bar_chart, "Where the risk comes from", shares, "Share of the total's variance"),
    )
    if result.correlations:
        yield shown(tables.correlations_table(result))
    yield from basis_blocks(result)
    models = (part for each in result.programme.elements.values() for part in each.fitted)
    if any(isinstance(part, Modelled) and part.model.holds_rows for part in models):
        note = "A model here is made of past programmes, whose costs and drivers can be read from its sheet."
        yield Exhibit("confidential", "Confidential", note=note, media=("workbook",))
    yield LiveBudget(
        result.programme,
        result.money,
        result.prices,
        result.plan.input_notes,
        tables.decimals(result),
        simulated,
    )
