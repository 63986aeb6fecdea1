"""One pass over a tab's files and entries, and the screen that it builds up."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar, cast

from costgrade.core.errors import CannotFitError, CostgradeError
from costgrade.io.files import InputFile
from costgrade.io.formats.workbook import Workbook, is_workbook
from costgrade.workbench.downloads import Download
from costgrade.workbench.form import EntryError, Form, key
from costgrade.workbench.jobs import Tell
from costgrade.workbench.slots import SLOTS
from costgrade.workbench.wording import page_message

T = TypeVar("T")

_PROGRESS_SECONDS = 0.1


@dataclass
class Screen:
    """`parts` are a view's own, for its template. `inputs` are the files that `command` names."""

    parts: dict[str, object] = field(default_factory=dict)
    sheets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    problem: EntryError | None = None
    report: str = ""
    summary: str = ""
    command: str = ""
    outputs: dict[str, Download] = field(default_factory=dict)
    inputs: dict[str, Download] = field(default_factory=dict)


def _named_apart(files: Mapping[str, InputFile]) -> dict[str, InputFile]:
    """The command on the screen reads its files from one folder, where two cannot share a name."""
    named: dict[str, InputFile] = {}
    for slot in (slot for slot in SLOTS if slot in files):
        file = files[slot]
        clashes = any(other.name == file.name and other != file for other in named.values())
        named[slot] = InputFile(f"{slot}_{file.name}", file.content) if clashes else file
    return named


class Work:
    """A screen follows from the files and entries alone. `memory` only saves doing a step again."""

    def __init__(
        self,
        files: Mapping[str, InputFile],
        entries: Mapping[str, str],
        memory: dict[str, tuple[object, object]],
        tell: Tell,
    ) -> None:
        self.files, self.form, self.screen = _named_apart(files), Form(entries), Screen()
        self.tell = tell
        self.show_so_far: Callable[[], None] = lambda: None
        self._memory = memory
        self._told = 0.0

    def progress(self, task: str, done: int, total: int) -> None:
        """Raises if the work has been superseded."""
        if not done or time.monotonic() - self._told > _PROGRESS_SECONDS:
            self._told = time.monotonic()
            self.tell({"task": task, "done": done, "total": total})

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

    def sheet(self, slot: str) -> str | None:
        """The worksheet chosen in a slot's workbook, whose sheets the screen then offers."""
        file = self.files[slot]
        with self.attach_errors_to(slot):
            names = self.remember(
                f"sheets of {slot}",
                file,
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
