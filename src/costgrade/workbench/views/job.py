"""A view that is made from its study's request: a box for each file, and a control for each other option."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.studies.registry import STUDIES, load_part
from costgrade.studies.request import Request, fields_of
from costgrade.workbench.controls import control_for
from costgrade.workbench.downloads import Download, documents_of, named_after
from costgrade.workbench.form import EntryError
from costgrade.workbench.grid import error_mark, grid_of
from costgrade.workbench.views.model import chosen_model
from costgrade.workbench.views.shared import present
from costgrade.workbench.wording import page_message
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class Product:
    """A file that a job makes, and the `slot` and `view` that can take it next."""

    make: Callable[[Any, str], Download]
    ending: str
    onward: str
    slot: str
    view: str


@dataclass(frozen=True)
class JobView:
    """`slots` are by the request's field. The first holds the file to which the choices belong.

    `table` is the field that `sheet` and the columns refer to, and `main` are the options that are not folded away.
    """

    study: str
    heading: str
    pitch: str
    slots: Mapping[str, str]
    table: str
    main: tuple[str, ...]
    product: Product
    example: tuple[str, ...] = ()
    example_entries: Mapping[str, str] = field(default_factory=dict)

    def fill(self, work: Work) -> None:
        study: type[Request[Any]] = load_part(STUDIES[self.study].request)
        fields, parts, first = fields_of(study), work.screen.parts, next(iter(self.slots.values()))
        parts |= {"job": self, "needed": study.arguments}
        given: dict[str, Any] = {name: work.files.get(slot) for name, slot in self.slots.items()}
        if "model" in given:
            given["model"] = (chosen := chosen_model(work, self.slots["model"])) and chosen.model
        sheets = {
            "sheet" if name == self.table else f"{name}_sheet": slot for name, slot in self.slots.items()
        }
        given |= {
            name: work.sheet(slot) for name, slot in sheets.items() if name in fields and slot in work.files
        }
        if not all(given[name] for name in study.arguments):
            return
        headers = self._show_table(work, given.get("sheet"))
        others = [each for name, each in fields.items() if name not in {*self.slots, *sheets, "corrections"}]
        parts["controls"] = controls = [control_for(each, first, headers) for each in others]
        given |= {each.field.name: each.value(work.form) for each in controls}
        try:
            request = study.of(**given)
            result = work.remember(self.study, request, lambda: request.run(work.progress), "Working it out")
        except CostgradeError as error:
            entries = {each.field.name: each.entry for each in controls} | dict(self.slots)
            problem = self._problem(work, error, entries)
            self._show_table(work, given.get("sheet"), [error_mark(problem.message, error.place)])
            raise problem from error
        self._show_table(work, given.get("sheet"), result.notices)
        present(
            work, result, {slot: work.files.get(slot) for name, slot in self.slots.items() if name != "model"}
        )
        file = work.files[first]
        work.screen.outputs = documents_of(result, named_after(file, self.study))
        work.screen.outputs["product"] = self.product.make(result, named_after(file, self.product.ending))

    def _show_table(self, work: Work, sheet: str | None, marks: Iterable[Notice] = ()) -> tuple[str, ...]:
        """And give its headers. One that cannot be read is left for the study to explain."""
        if (slot := self.slots[self.table]) in work.files:
            with suppress(CostgradeError):
                table = work.table(slot, sheet)
                work.screen.parts["grid"] = grid_of(table, work.form, slot, marks)
                return table.headers
        return ()

    def _problem(self, work: Work, error: CostgradeError, entries: Mapping[str, str]) -> EntryError:
        """Beside the option that its remedy names, or else beside the file that it is in."""
        source = error.place and error.place.source
        files = [
            slot for slot in self.slots.values() if slot in work.files and work.files[slot].name == source
        ]
        options = [entries[name] for name in error.options if name in entries]
        return EntryError([*options, *files, *self.slots.values()][0], page_message(error), error.place)
