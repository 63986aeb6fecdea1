"""What several views do alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from costgrade.core.arrays import DEFAULT_SEED
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget
from costgrade.io.files import Upload
from costgrade.report import render_fragment
from costgrade.studies.result import Result
from costgrade.views import layout_of
from costgrade.workbench.downloads import copy_of
from costgrade.workbench.form import Form
from costgrade.workbench.work import Work


def range_options(work: Work, budget_entry: str, level_entry: str) -> dict[str, Any]:
    budget = work.form.number(budget_entry)
    with work.blaming(budget_entry):
        check_budget(budget)
    return {"level": work.form.share(level_entry) or DEFAULT_LEVEL, "budget": budget}


def seed_of(form: Form) -> int:
    seed = form.whole_number("seed", 0, 2**32 - 1)
    return DEFAULT_SEED if seed is None else seed


def present(
    work: Work, result: Result, inputs: Mapping[str, Upload | None], explain: Sequence[str] = ()
) -> None:
    """Put a result's report on the screen, with its command and the files that the command reads."""

    def render() -> tuple[Result, str, str]:
        # The result is kept too, so that no other can take its identity.
        return result, render_fragment(result, explain), " ".join(layout_of(result, explain).summary[:1])

    _, work.screen.report, work.screen.summary = work.remember(
        f"{result.study} report", (id(result), explain), render, "Drawing the report"
    )
    work.screen.command = result.command
    work.screen.inputs |= {slot: copy_of(file) for slot, file in inputs.items() if file}
