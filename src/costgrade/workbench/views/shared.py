"""What several views do alike."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from costgrade.core.arrays import DEFAULT_SEED
from costgrade.core.errors import CostgradeError
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget
from costgrade.io.files import InputFile
from costgrade.studies.result import Result
from costgrade.workbench.downloads import copy_of
from costgrade.workbench.form import EntryError, Form
from costgrade.workbench.grid import PageGrid, error_mark, grid_of
from costgrade.workbench.work import Work


def range_options(work: Work, budget_entry: str, level_entry: str, unit: str | None) -> dict[str, Any]:
    """The `unit` is that of cost."""
    budget = work.form.number(budget_entry, unit, work.decimal_mark)
    with work.attach_errors_to(budget_entry):
        check_budget(budget)
    return {"level": work.form.share(level_entry) or DEFAULT_LEVEL, "budget": budget}


def seed_of(form: Form) -> int:
    seed = form.whole_number("seed", 0, 2**32 - 1)
    return DEFAULT_SEED if seed is None else seed


def present(work: Work, result: Result, inputs: Mapping[str, InputFile | None]) -> None:
    """Put a result on the screen, with the files that its command reads."""
    work.screen.result = result
    work.screen.inputs |= {slot: copy_of(file) for slot, file in inputs.items() if file}


def show_faulty_table(work: Work, problem: EntryError) -> None:
    """If a table is refused at some cell, show it with that cell marked, so that it can be corrected."""
    place, parts = problem.place, work.screen.parts
    slots = [slot for slot, file in work.files.items() if place and place.row and file.name == place.source]
    shown = parts.get("grid")
    if (
        not (place and slots)
        or problem.cause in work.form.entries
        or (isinstance(shown, PageGrid) and shown.table.holds(place))
    ):
        return
    slot = problem.cause if problem.cause in slots else slots[0]
    with suppress(CostgradeError):
        table = work.table(slot, place.sheet)
        parts["faulty"] = grid_of(
            table, work.form, slot, [error_mark(problem.message, place), *problem.others]
        )


def own_words(form: Form, prefix: str) -> dict[str, Any]:
    return {name: form.text(f"{prefix}/{name}").strip() or None for name in ("title", "notes")}
