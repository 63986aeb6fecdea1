"""The workbench's views. Each fills a screen, which a template draws."""

from collections.abc import Callable
from dataclasses import dataclass

from costgrade.workbench.views import compare, estimate, grade, jobs, programme, trade, what_if
from costgrade.workbench.views.job import JobView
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


def _of(job: JobView, title: str) -> WorkbenchView:
    return WorkbenchView(job.study, title, job.fill, tuple(job.slots.values()), "job")


VIEWS = {
    view.name: view
    for view in (
        WorkbenchView("estimate", "Estimate", estimate.fill, estimate.COST_SLOTS),
        WorkbenchView("compare", "Compare", compare.fill, estimate.COST_SLOTS),
        WorkbenchView("what-if", "What if", what_if.fill, ("table", "model"), shows_report=False),
        _of(jobs.UPDATE, "Update"),
        _of(jobs.LEARNING, "Learning"),
        WorkbenchView("programme", "Programme", programme.fill, ("plan",)),
        WorkbenchView("grade", "Grade", grade.fill, ("subjects", "scheme")),
        _of(jobs.WEIGHTS, "Weights"),
        _of(jobs.BOUNDARIES, "Boundaries"),
        _of(jobs.CALIBRATE, "Calibrate"),
        WorkbenchView("trade", "Trade", trade.fill, ("candidates", "scheme", "table", "model")),
    )
}
