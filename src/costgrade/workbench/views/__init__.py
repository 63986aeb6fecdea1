"""The workbench's views. Each fills a screen, which a template draws."""

from collections.abc import Callable
from dataclasses import dataclass

from costgrade.workbench.views import compare, estimate, grade, trade, what_if
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class WorkbenchView:
    """`slots` hold the files that it reads; pasted cells go to the first. Its `template` is by default its name."""

    name: str
    title: str
    fill: Callable[[Work], None]
    slots: tuple[str, ...]
    template: str = ""
    shows_report: bool = True


VIEWS = {
    view.name: view
    for view in (
        WorkbenchView("estimate", "Estimate", estimate.fill, estimate.COST_SLOTS),
        WorkbenchView("compare", "Compare", compare.fill, estimate.COST_SLOTS),
        WorkbenchView("what-if", "What if", what_if.fill, ("table", "model"), shows_report=False),
        WorkbenchView("grade", "Grade", grade.fill, ("subjects", "scheme")),
        WorkbenchView("trade", "Trade", trade.fill, ("candidates", "scheme", "table", "model")),
    )
}
