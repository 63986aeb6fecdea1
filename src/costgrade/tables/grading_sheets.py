"""What the tables of schemes, subjects and panels have in common."""

import re
from collections.abc import Callable
from dataclasses import replace

import msgspec

from costgrade.core.errors import CostgradeError
from costgrade.grading.origin import Origin
from costgrade.tables.headers import says_notes, words
from costgrade.tables.reader import Source, read_table
from costgrade.tables.table import Table

_REMARKS = {"source", "sources", "reference", "references", "rationale", "owner", "status"}
_FORMULA_START = re.compile(r"'*[-=+@]")


def read_sheet(source: Source, sheet: str | None, suits: Callable[[Table], bool], option: str) -> Table:
    """`read_table`, with its advice on choosing a sheet pointing to the option that does so here."""
    try:
        table = read_table(source, sheet=sheet, suits=suits)
    except CostgradeError as error:
        remedy = error.remedy.replace("--sheet", option)
        raise CostgradeError(error.code, error.problem, remedy, error.place) from error
    notices = (
        msgspec.structs.replace(n, message=n.message.replace("--sheet", option)) for n in table.notices
    )
    return replace(table, notices=tuple(notices))


def origin_of(table: Table, *, marked: bool = False) -> Origin:
    """A table is illustrative if its file's name says so, or if it is `marked` so inside."""
    named = "illustrative" in words(table.fingerprint.name)
    return Origin((table.fingerprint,), table.notices, named or marked)


def says_remarks(header: str) -> bool:
    return says_notes(header) or header.casefold() in _REMARKS


def guarded(text: str) -> str:
    """Text for a CSV file, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text


def in_points(share: float) -> float:
    """0.995 as 99.5 exactly, so that a value on a cut stays on it."""
    return float(f"{100 * share:.15g}")
