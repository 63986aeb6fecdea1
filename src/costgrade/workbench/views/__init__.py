"""The workbench's views. Each fills a screen, which the template of the same name draws."""

from collections.abc import Callable
from dataclasses import dataclass

from costgrade.workbench.views import compare, estimate, grade, trade, what_if
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class View:
    name: str
    title: str
    fill: Callable[[Work], None]


VIEWS = {
    view.name: view
    for view in (
        View("estimate", "Estimate", estimate.fill),
        View("compare", "Compare", compare.fill),
        View("what-if", "What if", what_if.fill),
        View("grade", "Grade", grade.fill),
        View("trade", "Trade", trade.fill),
    )
}
