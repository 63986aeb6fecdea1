"""A programme's total cost, and where its risk comes from."""

import math
from collections.abc import Iterator
from functools import partial

from costgrade.core.text import number, percent, pluralise
from costgrade.render.blocks import (
    Block,
    Column,
    Exhibit,
    Fact,
    Figure,
    Headline,
    Section,
    View,
    from_columns,
)
from costgrade.studies.risk import RiskResult
from costgrade.views.charts.bars import bar_chart
from costgrade.views.charts.cost import total_s_curve
from costgrade.views.facts import budget_fact, budget_sentence, chance, in_money, range_fact, unit_and_year

_SHOWN = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)


def view(result: RiskResult) -> View:
    total, summary = result.total, list(_summary(result))
    facts = [
        range_fact(total.level, total.lower, total.upper),
        Fact("P80 budget", number(total.p80), "an 80% chance of being enough"),
    ]
    if total.budget is None or total.budget_confidence is None:
        gloss = f"the chance that it is enough is {chance(total.likely_confidence)}"
        facts.append(Fact("Sum of likely costs", number(total.likely), gloss))
    else:
        facts.append(budget_fact(total.budget, total.budget_confidence))
    lead = Fact("Total cost, P50", number(total.p50), unit_and_year(result.money))
    headline = Headline([lead], facts, Figure("s-curve", partial(total_s_curve, result)), summary[1:])
    return View(
        f"Cost risk: {result.plan.title or result.inputs[0].name}", summary, list(_blocks(result)), headline
    )


def _summary(result: RiskResult) -> Iterator[str]:
    total = result.total
    yield (
        f"Total: P50 {number(total.p50)} and P80 {number(total.p80)}{in_money(result.money)}, "
        f"{percent(total.level)} range {number(total.lower, 3)} to {number(total.upper, 3)}."
    )
    if total.budget is not None and total.budget_confidence is not None:
        yield budget_sentence(total.budget, total.budget_confidence)
    yield (
        f"The likely costs of the {pluralise(len(result.elements), 'element')} add up to {number(total.likely)}. "
        f"The chance that this is enough is {chance(total.likely_confidence)}."
    )
    largest = max(result.elements, key=lambda element: element.risk_share)
    if len(result.elements) > 1 and largest.risk_share:
        yield f"{largest.name} carries the most risk: {largest.risk_share:.0%} of the total's variance."


def _blocks(result: RiskResult) -> Iterator[Block]:
    yield Section("Total")
    total, plan = result.total, result.plan
    moments = f"Mean {number(total.mean)}, standard deviation {number(total.sd)}"
    yield Exhibit(
        "s-curve",
        f"Total cost{in_money(result.money)}",
        [Column("Confidence"), Column("Cost", "number"), Column("Sampling error", "number")],
        [
            (f"P{row.percent}", row.cost, row.sampling_error)
            for row in total.percentiles
            if row.percent in _SHOWN
        ],
        f"{'No mean' if math.isnan(total.mean) else moments}, from {result.draws:,} stratified draws. "
        "The sampling error is the simulation's standard error, not the uncertainty of the cost.",
    )
    ranked = sorted(result.elements, key=lambda element: -element.risk_share)
    others = "other pair" if plan.pairs else "pair"
    shares = [(each.name, each.risk_share) for each in ranked]
    yield Section("Elements")
    yield Figure(
        "risk-shares",
        partial(bar_chart, "Where the risk comes from", shares, "Share of the total's variance"),
    )
    yield from_columns(
        "elements",
        f"Elements{in_money(result.money)}",
        [
            (Column("Element"), [element.name for element in ranked]),
            (Column("Likely", "number"), [element.likely for element in ranked]),
            (Column("Mean", "number"), [element.mean for element in ranked]),
            (Column("SD", "number"), [element.sd for element in ranked]),
            (Column("P50", "number"), [element.p50 for element in ranked]),
            (Column("P80", "number"), [element.p80 for element in ranked]),
            (Column("Share of risk", "percent"), [element.risk_share for element in ranked]),
        ],
        f"Percentiles do not add up. Every {others} of elements has a correlation of {plan.correlation:g}.",
    )
    if plan.pairs:
        columns = [Column("Element"), Column("With"), Column("Correlation", "exact")]
        yield Exhibit(
            "pairs", "Correlations by pair", columns, [(*p.between, p.correlation) for p in plan.pairs]
        )
