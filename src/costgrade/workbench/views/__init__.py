"""The workbench's views. Each fills a screen, which the template of the same name draws."""

from collections.abc import Callable
from dataclasses import dataclass

from costgrade.workbench.views import compare, estimate, grade, trade, what_if
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    fill: Callable[[Work], None]


VIEWS = {
    view.name: view
    for view in (
        Page("estimate", "Estimate", estimate.fill),
        Page("compare", "Compare", compare.fill),
        Page("what-if", "What if", what_if.fill),
        Page("grade", "Grade", grade.fill),
        Page("trade", "Trade", trade.fill),
    )
}
