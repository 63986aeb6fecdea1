"""Files that a screen offers, made only when they are asked for."""

import datetime
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from costgrade.cost.model import Model
from costgrade.io.files import Upload
from costgrade.io.models import encode_model, saving_notices
from costgrade.render.excel import render_workbook
from costgrade.report import render_report
from costgrade.studies.result import Result


@dataclass(frozen=True)
class Download:
    """A `warning` is put to the user before the file is made."""

    label: str
    name: str
    make: Callable[[], bytes]
    warning: str = ""


def named_after(file: Upload, ending: str) -> str:
    return f"{PureWindowsPath(file.name).stem}_{ending}"


def report_of(result: Result, name: str, explain: Sequence[str] = ()) -> Download:
    return Download("Report", f"{name}.html", lambda: render_report(result, explain).encode())


def workbook_of(result: Result, name: str) -> Download:
    return Download("Workbook", f"{name}.xlsx", lambda: render_workbook(result))


def model_of(model: Model, name: str) -> Download:
    warning = " ".join(notice.message for notice in saving_notices(model))
    return Download("Model", name, lambda: encode_model(model), warning)


def copy_of(file: Upload) -> Download:
    return Download(file.name, file.name, lambda: file.content)


def sheet_of(name: str, rows: Iterable[Sequence[str | float | None]]) -> Upload:
    """Values typed on the page, as a workbook: there, unlike in a CSV file, any name stays text."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        # A fixed date, so that the same values always have the same fingerprint.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell is not None:
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, column, cell)
    return Upload(name, content.getvalue())
