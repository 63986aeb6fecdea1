"""Workbooks with live formulas."""

from importlib import import_module

from costgrade.studies.result import Result


def render_workbook(result: Result) -> bytes:
    """An estimate, a prediction or grades as XLSX. The same result gives the same bytes."""
    from costgrade.excel.book import Book

    book = Book()
    import_module(f"{__name__}.{result.study}").write(book, result)
    return book.finish()
