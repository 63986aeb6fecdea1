"""A cost model's workbook: the calculator, what it rests on, and the evidence."""

from collections.abc import Iterator

from costgrade.core.text import counted, number
from costgrade.cost.equation import equation_text
from costgrade.cost.model import Model
from costgrade.io.models import saving_notices
from costgrade.render.blocks import Layout
from costgrade.render.excel.book import ALERT, QUIET, Book, Sheet
from costgrade.render.excel.calculator import HEADING_ROW, TOP, live_rows, optional_drivers, write_calculator
from costgrade.render.excel.evidence import notice_lines, write_evidence, write_lines
from costgrade.render.excel.tables import first_screen, write_table
from costgrade.studies.predict import Prediction, exclusions
from costgrade.views import layout_of
from costgrade.views.predict import model_sentences, saved_model_sentences

CONFIDENTIAL = (
    "This workbook holds past programmes' drivers and costs: keep it as confidential as their table."
)
_NO_ROWS = "This workbook holds no past programme's row, only the model and its valid ranges."
_OPTIONAL = "They are not in the equation. They help to infer a missing driver, and to tell an extrapolation."


def write(book: Book, result: Prediction) -> None:
    model = result.fitted
    given_away = " ".join(notice.message for notice in saving_notices(model))
    holdings = CONFIDENTIAL if model.holds_rows else given_away or _NO_ROWS
    sentences = saved_model_sentences(model)
    write_cost_workbook(
        book,
        result,
        holdings,
        sentences[-1 if model.held_out_error is None else 0],
        exclusions(model) or "None",
    )


def write_cost_workbook(book: Book, result: Prediction, holdings: str, held_out: str, excluded: str) -> None:
    """`holdings` says what the workbook reveals of the past programmes, and `held_out` how far the model missed.

    `excluded` names or counts the programmes that were left out.
    """
    model, layout = result.fitted, layout_of(result)
    sheet = book.sheet("Calculator")
    live = live_rows(model) > 0
    widths, bottom = (
        write_calculator(sheet, model, result.estimates) if live else _write_values(sheet, layout)
    )
    across = first_screen(widths)
    sheet.title(layout.title)
    sheet.paragraph(1, 0, across, " ".join(_headlines(result)))
    sheet.paragraph(2, 0, across, holdings, ALERT if holdings == CONFIDENTIAL else QUIET)
    has_optional = bool(optional_drivers(model))
    facts = [
        ("Equation", equation_text(model)),
        *([("Optional drivers", _OPTIONAL)] if live and has_optional else []),
        ("Method", model_sentences(model)[-1]),
        ("Held-out error", held_out),
        ("Excluded", f"{excluded}."),
        *notice_lines(result.notices),
    ]
    if live and result.estimates.notices:
        facts.append(("Note", "A warning above that names a row is about its values as first written."))
    write_lines(sheet, bottom + 1, across, facts)
    sheet.arrange(widths, *((HEADING_ROW, TOP) if live else ()))
    write_evidence(book, result, layout, [("Data", holdings)])


def _headlines(result: Prediction) -> Iterator[str]:
    model, count = result.fitted, len(result.estimates)
    most = live_rows(model)
    if not most:
        yield "This sheet holds values, not formulas: the model is too large. Use costgrade predict for new rows."
    else:
        yield "Type in the yellow cells."
        if count > most:
            yield f"The first {most:,} of {count:,} rows are live here; the Estimates sheet holds values for all."
    yield _money(model)
    if model.held_out_error is not None:
        yield f"Held-out error: {number(model.held_out_error, 3)}%."
    warnings = sum(notice.severity == "warning" for notice in result.notices)
    also = f" and {counted(warnings, 'warning')}" if warnings else ""
    yield f"Below the table: the equation{also}."


def _money(model: Model) -> str:
    unit, prices = model.money.unit, model.money.prices
    unit = unit or f"the unit of '{model.cost_name}'"
    return f"Costs are in {unit}, {f'at {prices}' if prices else 'with no dollar year stated'}."


def _write_values(sheet: Sheet, layout: Layout) -> tuple[list[float], int]:
    table = next((each for each in layout.exhibits if each.key == "estimates"), None)
    widths = [max(width, 16) for width in write_table(sheet, table, 4)] if table else [24.0, 100.0]
    return widths, 5 + len(table.rows) if table else 3
