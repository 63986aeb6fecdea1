"""Cells corrected on the page, and all the cells that need it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import unquote

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.io.files import Correction, InputFile
from costgrade.io.layout.table import Table
from costgrade.workbench.form import Form, key

_MOST_FAULTS = 50
# The table is read again for each fault, so a large one is searched for fewer.
_MOST_CELLS_READ = 300_000


def correction_entry(slot: str, correction: Correction) -> str:
    return key(slot, "cell", correction.sheet or "", str(correction.row), str(correction.column))


def correction_at(table: Table, place: Place) -> Correction:
    """One that empties that cell."""
    assert place.row
    assert place.column
    return Correction(place.sheet if len(table.sheet_names) > 1 else None, place.row, place.column, "")


def with_corrections(file: InputFile, slot: str, form: Form) -> InputFile:
    pattern = re.compile(rf"{slot}/cell/([^/]*)/([1-9][0-9]{{0,6}})/([1-9][0-9]{{0,2}})")
    corrections = tuple(
        Correction(unquote(found[1]) or None, int(found[2]), int(found[3]), text)
        for name, text in form.entries.items()
        if (found := pattern.fullmatch(name))
    )
    return replace(file, corrections=corrections) if corrections else file


def further_faults(
    first: CostgradeError, file: InputFile, table: Table, read: Callable[[InputFile], Iterable[Notice]]
) -> list[Notice]:
    """Reading stops at its `first` bad cell. To find the others, empty each in turn and `read` again.

    Once that succeeds, it gives the cells that it had to pass over.
    """
    faults = [Notice("error", first.text, place=first.place)]
    most = min(_MOST_FAULTS, _MOST_CELLS_READ // max(len(table) * len(table.headers), 1))
    while len(faults) <= most and (place := faults[-1].place) and _is_body_cell(place, table):
        file = replace(file, corrections=(*file.corrections, correction_at(table, place)))
        try:
            return [*faults[1:], *read(file)]
        except CostgradeError as error:
            if not _is_body_cell(error.place, table) or error.place in (each.place for each in faults):
                break
            faults.append(Notice("error", error.text, place=error.place))
    return faults[1:]


def _is_body_cell(place: Place | None, table: Table) -> bool:
    return bool(place and place.column and table.holds(place) and place.row in table.row_numbers)
