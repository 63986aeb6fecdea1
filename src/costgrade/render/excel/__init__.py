"""Workbooks with live formulas."""

from importlib import import_module
from importlib.util import find_spec

from costgrade.core.errors import CostgradeError
from costgrade.studies.result import Result


def render_workbook(result: Result) -> bytes:
    """An estimate, a prediction or grades as XLSX. The same result gives the same bytes."""
    from costgrade.render.excel.book import Book

    if not find_spec(f"{__name__}.{result.study}"):
        raise CostgradeError(
            "no-workbook", "Only estimates, predictions and grades have a workbook.", "Write a report."
        )
    book = Book()
    import_module(f"{__name__}.{result.study}").write(book, result)
    return book.finish()
