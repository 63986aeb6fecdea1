"""The page of a trade study."""

from costgrade.core.text import number
from costgrade.cost.equation import equation_text
from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design, Fact, Headline
from costgrade.studies.trade import TradeResult
from costgrade.views.charts.trade import cost_against_grade
from costgrade.views.pages.facts import error_fact, row_facts, unit_and_year

_HEADINGS = {"candidates": "Candidates", "equation": "Cost model", "weights": "Scheme"}


def design(result: TradeResult, layout: Layout) -> Design:
    leads, facts = [], [error_fact(result.fitted)]
    if reached := [(grade, row) for grade, row in result.cheapest.items() if row is not None]:
        grade, row = reached[-1]
        label = f"Cheapest at grade {grade}: {result.names[row]}"
        leads = [
            Fact(
                label, number(result.point[row]), unit_and_year(result.fitted.money, result.fitted.cost_name)
            )
        ]
        facts = [*row_facts(result.estimates, row), *facts]
    equation = equation_text(result.fitted)
    sentences = [sentence for sentence in layout.summary if sentence != equation]
    return Design(Headline(leads, facts, cost_against_grade(result), sentences, equation), _HEADINGS)
