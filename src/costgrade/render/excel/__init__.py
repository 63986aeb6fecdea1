"""Workbooks, with live formulas where a view has a model."""

from costgrade.render.blocks import Calculator, DataSheet, LiveBudget, View


def workbook_bytes(view: View) -> bytes:
    """The `view` as XLSX: its live sheets and data sheets, a sheet for each table, and its provenance."""
    from costgrade.render.excel.book import Book
    from costgrade.render.excel.cost_model import write_cost_model
    from costgrade.render.excel.evidence import write_data_sheet, write_evidence

    book, left_out = Book(), []
    for block in view.blocks:
        match block:
            case Calculator():
                write_cost_model(book, block, view)
            case LiveBudget():
                from costgrade.render.excel.budget import write_budget

                write_budget(book, block, view)
            case DataSheet():
                left_out += write_data_sheet(book, block)
    write_evidence(book, view, left_out)
    return book.finish()
