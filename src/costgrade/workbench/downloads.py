"""Files that a screen offers, made only when they are asked for."""

import csv
import datetime
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath

from costgrade.core.options import on_command_line
from costgrade.cost.model import ModelData
from costgrade.grading.scheme import Scheme
from costgrade.io.files import InputFile
from costgrade.io.formats.cells import Amount, Cell, cell_text, shown_text
from costgrade.io.formats.corrections import corrected
from costgrade.io.formats.delimited import read_text_grid
from costgrade.io.formats.workbook import Workbook, is_workbook
from costgrade.io.models import encode_model, saving_notices
from costgrade.render.excel import workbook_bytes
from costgrade.render.excel.scheme import scheme_bytes
from costgrade.render.html import page_html
from costgrade.studies.result import Result
from costgrade.views import view_of


@dataclass(frozen=True)
class Download:
    """A `warning` is put to the user before the file is made."""

    label: str
    name: str
    make: Callable[[], bytes]
    warning: str = ""


def named_after(file: InputFile, ending: str) -> str:
    return f"{PureWindowsPath(file.name).stem}_{ending}"


def documents_of(result: Result, name: str) -> dict[str, Download]:
    """These leave the page behind, and carry the command that repeats them. So they name options as that does."""
    view = partial(view_of, result, on_command_line)
    return {
        "report": Download("Report", f"{name}.html", lambda: page_html(view()).encode()),
        "workbook": Download("Workbook", f"{name}.xlsx", lambda: workbook_bytes(view())),
    }


def model_of(model: ModelData, name: str) -> Download:
    warning = " ".join(notice.message for notice in saving_notices(model))
    return Download("Model", name, lambda: encode_model(model), warning)


def copy_of(file: InputFile) -> Download:
    return Download(file.name, file.name, lambda: file.content)


def sheet_of(name: str, rows: Iterable[Sequence[str | float | Amount | None]]) -> InputFile:
    """Values typed on the page, as a workbook: there, unlike in a CSV file, any name stays text."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        # A fixed date, so that the same values always have the same fingerprint.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, Amount):
                    commas = "," * (len(str(cell.shown_in)) // 3)
                    shown = book.add_format({"num_format": f'"{cell.sign}"#,##0.0##{commas}'})
                    sheet.write_number(row, column, cell.value, shown)
                elif cell is not None:
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, column, cell)
    return InputFile(name, content.getvalue())


def corrected_copy(file: InputFile) -> Download:
    """Every cell of the sheet that was corrected, notes and all. Of a workbook, that is the values alone."""
    is_book = is_workbook(file)

    def make() -> bytes:
        book = Workbook(file) if is_book else None
        whole = book.grid(file.corrections[0].sheet or book.names[0]) if book else read_text_grid(file)
        lines = {line.number: line.cells for line in corrected(whole, file).lines}
        rows = [lines.get(number, []) for number in range(1, max(lines, default=0) + 1)]
        if book:
            return sheet_of("", ([_as_written(cell) for cell in row] for row in rows)).content
        text = io.StringIO()
        csv.writer(text, delimiter=whole.delimiter or ",").writerows(map(cell_text, row) for row in rows)
        return text.getvalue().encode("utf-8-sig")

    suffix = ".xlsx" if is_book else PureWindowsPath(file.name).suffix
    return Download("Download it, corrected", named_after(file, f"corrected{suffix}"), make)


def _as_written(cell: Cell) -> str | float | Amount | None:
    if isinstance(cell, Amount) and cell.shown_in > 1:  # only its format says that it is shown in thousands
        return cell
    if isinstance(cell, Amount) and cell.sign != "%":
        return f"{cell_text(cell)} {cell.sign}" if cell.sign else cell.value
    return cell if isinstance(cell, int | float) else shown_text(cell) or None


def scheme_of(scheme: Scheme, name: str) -> Download:
    return Download("Scheme", name, lambda: scheme_bytes(scheme, name))
