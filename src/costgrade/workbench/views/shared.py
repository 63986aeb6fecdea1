"""What several views do alike."""

from collections.abc import Mapping
from typing import Any

from costgrade.core.arrays import DEFAULT_SEED
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget
from costgrade.io.files import InputFile
from costgrade.render.html import article_html
from costgrade.studies.result import Result
from costgrade.views import view_of
from costgrade.workbench.downloads import copy_of
from costgrade.workbench.form import Form
from costgrade.workbench.wording import on_the_page
from costgrade.workbench.work import Work


def range_options(work: Work, budget_entry: str, level_entry: str) -> dict[str, Any]:
    budget = work.form.number(budget_entry)
    with work.attach_errors_to(budget_entry):
        check_budget(budget)
    return {"level": work.form.share(level_entry) or DEFAULT_LEVEL, "budget": budget}


def seed_of(form: Form) -> int:
    seed = form.whole_number("seed", 0, 2**32 - 1)
    return DEFAULT_SEED if seed is None else seed


def present(work: Work, result: Result, inputs: Mapping[str, InputFile | None]) -> None:
    """Put a result's report on the screen, with its command and the files that the command reads."""

    def render() -> tuple[Result, str, str]:
        # The result is kept too, so that no other can take its identity.
        view = view_of(result, on_the_page)
        return result, article_html(view), " ".join(view.summary[:1])

    _, work.screen.report, work.screen.summary = work.remember(
        f"report of {type(result).__name__}", id(result), render, "Drawing the report"
    )
    work.screen.command = result.command
    work.screen.inputs |= {slot: copy_of(file) for slot, file in inputs.items() if file}
