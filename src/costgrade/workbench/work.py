"""One pass over a tab's files and entries, and the screen that it builds up."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from costgrade.core.errors import CannotFitError, CostgradeError
from costgrade.core.progress import Progress
from costgrade.io.files import InputFile
from costgrade.io.formats.numbers import DecimalMark
from costgrade.io.formats.workbook import Workbook, is_workbook
from costgrade.io.layout.reader import read_table
from costgrade.io.layout.table import Table
from costgrade.studies.result import Result
from costgrade.workbench.corrections import with_corrections
from costgrade.workbench.downloads import Download, corrected_copy
from costgrade.workbench.form import EntryError, Form, key
from costgrade.workbench.slots import LINKED, SLOTS
from costgrade.workbench.wording import page_message

T = TypeVar("T")


@dataclass
class Screen:
    """`parts` are a view's own, for its template. `inputs` are the files that the `result`'s command names.

    `extras` are downloads that the view's own controls offer. `marked` is the result with the page's own marks in it.
    """

    parts: dict[str, object] = field(default_factory=dict)
    sheets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    problem: EntryError | None = None
    result: Result | None = None
    marked: Result | None = None
    summary: str = ""
    outputs: dict[str, Download] = field(default_factory=dict)
    inputs: dict[str, Download] = field(default_factory=dict)
    extras: dict[str, Download] = field(default_factory=dict)


def _named_apart(files: Mapping[str, InputFile]) -> dict[str, InputFile]:
    """The command on the screen reads its files from one folder, where two cannot share a name.

    A plan finds its files by their names, so those are kept.
    """
    named: dict[str, InputFile] = {}
    for slot in (slot for slot in SLOTS if slot in files):
        file = files[slot]
        clashes = slot not in LINKED and any(
            other.name == file.name and other != file for other in named.values()
        )
        named[slot] = replace(file, name=f"{slot}_{file.name}") if clashes else file
    return named


class Work:
    """A screen follows from the files and entries alone. `memory` only saves doing a step again."""

    def __init__(
        self,
        files: Mapping[str, InputFile],
        entries: Mapping[str, str],
        memory: dict[str, tuple[object, object]],
        progress: Progress,
    ) -> None:
        self.form, self.screen = Form(entries), Screen()
        self.files = _named_apart(
            {slot: with_corrections(file, slot, self.form) for slot, file in files.items()}
        )
        self.screen.extras = {
            f"corrected-{slot}": corrected_copy(file) for slot, file in self.files.items() if file.corrections
        }
        self.progress = progress
        self.show_so_far: Callable[[], None] = lambda: None
        self.decimal_mark: DecimalMark | None = None  # of the table that the view has read
        self._memory = memory

    def remember(self, step: str, given: object, compute: Callable[[], T], task: str = "") -> T:
        """The step's outcome, or its refusal, computed again only if `given` has changed."""
        if step not in self._memory or self._memory[step][0] != given:
            self._memory.pop(step, None)
            if task:
                self.progress(task, 0, 0)
            try:
                self._memory[step] = (given, compute())
            except CostgradeError as error:
                self._memory[step] = (given, type(error)(*error.args))  # without the frames that it holds
        outcome = self._memory[step][1]
        if isinstance(outcome, CostgradeError):
            raise type(outcome)(*outcome.args)
        return cast(T, outcome)

    def table(self, slot: str, sheet: str | None) -> Table:
        file, rows = self.files[slot], SLOTS[slot].rows
        return self.remember(
            f"cells of {slot}", (file, sheet), lambda: read_table(file, sheet=sheet, rows=rows)
        )

    def sheet(self, slot: str) -> str | None:
        """The worksheet chosen in a slot's workbook, whose sheets the screen then offers."""
        file = self.files[slot]
        with self.attach_errors_to(slot):
            names = self.remember(
                f"sheets of {slot}",
                file.content,
                lambda: tuple(Workbook(file).visible) if is_workbook(file) else (),
                f"Opening {file.name}",
            )
        self.screen.sheets[slot] = names
        return self.form.choice(key(slot, "sheet"), names, None)

    @contextmanager
    def attach_errors_to(self, *slots: str, causes: Mapping[str, str] | None = None) -> Iterator[None]:
        """Lay an error at the control that `causes` gives for its code, the slot that it names, or the first."""
        try:
            yield
        except CostgradeError as error:
            source = error.place and error.place.source
            named = (slot for slot in slots if slot in self.files and self.files[slot].name == source)
            cause = next(named, slots[0])
            if isinstance(error, CannotFitError) and "method" in self.screen.parts:
                cause = "method"
            elif error.code == "several-sheets" and cause in self.screen.sheets:
                cause = key(cause, "sheet")
            raise EntryError(
                (causes or {}).get(error.code, cause), page_message(error), error.place
            ) from error
