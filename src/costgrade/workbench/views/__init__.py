"""The workbench's views. Each fills a screen, which the template of the same name draws."""

from collections.abc import Callable
from dataclasses import dataclass

from costgrade.workbench.views import compare, estimate, grade, trade, what_if
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class WorkbenchView:
    name: str
    title: str
    fill: Callable[[Work], None]


VIEWS = {
    view.name: view
    for view in (
        WorkbenchView("estimate", "Estimate", estimate.fill),
        WorkbenchView("compare", "Compare", compare.fill),
        WorkbenchView("what-if", "What if", what_if.fill),
        WorkbenchView("grade", "Grade", grade.fill),
        WorkbenchView("trade", "Trade", trade.fill),
    )
}
