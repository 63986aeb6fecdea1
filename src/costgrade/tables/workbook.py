"""XLSX and XLSM workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from costgrade.core.errors import CostgradeError
from costgrade.core.files import Upload
from costgrade.core.place import Place
from costgrade.tables.cells import (
    MOST_LINES,
    UNSAVED_FORMULA,
    Amount,
    Cell,
    Grid,
    Line,
    cell_text,
    check_size,
    to_cell,
)
from costgrade.tables.formulas import read_formulas
from costgrade.tables.number_formats import display_of

MOST_UNPACKED_BYTES = 256 * 2**20
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_SAVE_AS = "Save a copy as an Excel workbook (.xlsx) or as CSV."

# openpyxl's streaming mode reports none of these, and its other mode holds every cell of every sheet in memory.
_FORMULA = re.compile(rb'<(?:\w+:)?c (?![^>]*t="str")[^>]*?\br="(\w+)"[^>]*(?<!/)>\s*<(?:\w+:)?f\b')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"')
_HIDDEN_COLUMNS = re.compile(rb'<(?:\w+:)?col [^>]*hidden="(?:1|true)"[^>]*>')
_LAST_VALUE_IN_ROW = re.compile(rb"</(?:v|is)></c>(?:<c [^>]*/>)*</row>")


def is_workbook(file: Upload) -> bool:
    """Judged by content, since exports often carry the wrong extension."""
    if file.content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in file.content:
            problem, remedy = "This workbook is encrypted.", "Save a copy without a password."
            raise CostgradeError("encrypted-workbook", problem, remedy, Place(file.name))
        raise CostgradeError(
            "unsupported-format", "The old .xls format is not read.", _SAVE_AS, Place(file.name)
        )
    return file.content.startswith(b"PK\x03\x04")


class Workbook:
    def __init__(self, file: Upload) -> None:
        self._name = file.name
        with self._reading():
            self._archive = zipfile.ZipFile(io.BytesIO(file.content))
            self._check_archive()
            self._never_calculated = any(
                b'fullCalcOnLoad="1"' in self._archive.read(part)
                for part in self._archive.namelist()
                if part == "xl/workbook.xml"
            )
            from openpyxl import load_workbook

            book = load_workbook(io.BytesIO(file.content), read_only=True, data_only=True, keep_links=False)
        self._sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
        self.names = tuple(self._sheets)
        self.visible = tuple(name for name in self.names if self._sheets[name].sheet_state == "visible")

    def grid(self, name: str) -> Grid:
        origin = Place(self._name, name)
        with self._reading():
            sheet = self._sheets[name]
            xml = self._archive.read(sheet._worksheet_path)
            check_size(len(_LAST_VALUE_IN_ROW.findall(xml)), 0, origin, MOST_LINES)
            rows = _values(sheet, origin)
            _mark_unsaved_formulas(rows, xml, self._never_calculated)
            merged = _fill_merged(rows, xml)
            hidden_rows, hidden_columns = frozenset(map(int, _HIDDEN_ROW.findall(xml))), _hidden_columns(xml)
            formulas = read_formulas(xml)
        lines = [Line(number, rows[number]) for number in sorted(rows)]
        return Grid(
            origin,
            lines,
            merged=merged,
            hidden_rows=hidden_rows,
            hidden_columns=hidden_columns,
            formulas=formulas,
        )

    def _check_archive(self) -> None:
        parts = self._archive.namelist()
        if "content.xml" in parts or "xl/workbook.bin" in parts or "[Content_Types].xml" not in parts:
            kind = ".ods" if "content.xml" in parts else ".xlsb" if "xl/workbook.bin" in parts else "zip"
            raise CostgradeError(
                "unsupported-format", f"The {kind} format is not read.", _SAVE_AS, Place(self._name)
            )
        if sum(part.file_size for part in self._archive.infolist()) > MOST_UNPACKED_BYTES:
            raise CostgradeError(
                "too-large",
                f"The workbook unpacks to more than the limit of {MOST_UNPACKED_BYTES // 2**20} MB.",
                "Copy the table into a workbook of its own, or save it as CSV.",
                Place(self._name),
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            # The warnings are about styles and extensions.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                yield
        except CostgradeError:
            raise
        # A damaged file surfaces as almost any exception, from zip, XML or openpyxl.
        except Exception as error:
            raise CostgradeError(
                "damaged-workbook",
                "This file is damaged, or is not an Excel workbook.",
                f"Open it in Excel. {_SAVE_AS}",
                Place(self._name),
            ) from error


def _values(sheet: Any, origin: Place) -> dict[int, list[Cell]]:
    sheet.reset_dimensions()  # some programs store the wrong size
    rows: dict[int, list[Cell]] = {}
    for number, row in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
        cells = ["" if cell.value is None else _cell(cell) for cell in row]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            check_size(len(rows), len(cells) - cells.count(""), origin, MOST_LINES)
            rows[number] = cells
    return rows


def _cell(cell: Any) -> Cell:
    value = to_cell(cell.value)
    if isinstance(value, int | float) and (shown := display_of(cell.number_format)) != ("", 1):
        return Amount(value, *shown)
    return value


def _hidden_columns(xml: bytes) -> frozenset[int]:
    spans = (dict(re.findall(rb' (min|max)="(\d+)"', tag)) for tag in _HIDDEN_COLUMNS.findall(xml))
    return frozenset(
        column
        for span in spans
        for column in range(int(span[b"min"]) - 1, min(int(span[b"max"]), _LAST_COLUMN))
    )


def _put(cells: list[Cell], column: int, cell: Cell) -> None:
    """Fill a cell if it is blank."""
    cells.extend([""] * (column + 1 - len(cells)))
    if cells[column] == "":
        cells[column] = cell


def _mark_unsaved_formulas(rows: dict[int, list[Cell]], xml: bytes, never_calculated: bool) -> None:
    """Programs that write formulas without calculating them store either nothing or 0."""
    from openpyxl.utils import coordinate_to_tuple

    for address in _FORMULA.findall(xml):
        number, column = coordinate_to_tuple(address.decode())
        cells = rows.setdefault(number, [])
        _put(cells, column - 1, UNSAVED_FORMULA)
        if never_calculated and cell_text(cells[column - 1]) == "0":
            cells[column - 1] = UNSAVED_FORMULA


def _fill_merged(rows: dict[int, list[Cell]], xml: bytes) -> frozenset[tuple[int, int]]:
    """A cell merged down its column belongs to each row that it spans."""
    from openpyxl.utils import coordinate_to_tuple

    merged = set()
    end = max(rows, default=0)
    for span in _MERGE.findall(xml):
        (top, left), (bottom, _) = map(coordinate_to_tuple, span.decode().split(":"))
        value = Line(top, rows.get(top, [])).cell(left - 1)
        for number in range(top + 1, min(bottom, end) + 1):
            if number in rows and value != "":
                _put(rows[number], left - 1, value)
                merged.add((number, left - 1))
    return frozenset(merged)
