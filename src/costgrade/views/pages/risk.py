"""The page of a risk study."""

from costgrade.core.text import number
from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design, Fact, Headline
from costgrade.studies.risk import RiskResult
from costgrade.views.charts.bars import bar_chart
from costgrade.views.charts.cost import total_s_curve
from costgrade.views.pages.facts import budget_fact, range_fact, unit_and_year
from costgrade.views.predict import chance

_HEADINGS = {"s-curve": "Total", "elements": "Elements", "basis": "Basis"}


def design(result: RiskResult, layout: Layout) -> Design:
    total = result.total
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
    shares = sorted(((each.name, each.risk_share) for each in result.elements), key=lambda pair: -pair[1])
    charts = {"elements": [bar_chart("Where the risk comes from", shares, "Share of the total's variance")]}
    return Design(Headline([lead], facts, total_s_curve(result), layout.summary[1:]), _HEADINGS, charts)
