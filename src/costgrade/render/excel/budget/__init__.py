"""A programme's workbook. Its point estimate is live; what was simulated is values, marked once they are stale."""

from collections.abc import Mapping

from costgrade.render.blocks import Exhibit, LiveBudget, View
from costgrade.render.excel import formulas as f
from costgrade.render.excel.book import (
    ALERT,
    BOLD,
    CELL,
    HEADING,
    INDENTED,
    QUIET,
    RIGHT_ALIGNED,
    WRAPPED,
    Book,
    Sheet,
)
from costgrade.render.excel.budget.charts import CHARTS
from costgrade.render.excel.budget.costs import LiveCosts
from costgrade.render.excel.budget.inputs import Inputs
from costgrade.render.excel.budget.layout import label_width, money_look, outline_rows, subtotalled
from costgrade.render.excel.budget.prices import LivePrices
from costgrade.render.excel.budget.years import write_years, years_shown
from costgrade.render.excel.formulas import Formula
from costgrade.render.excel.tables import first_screen, write_table

CURRENT = "The simulated figures belong to the inputs as they stand."
STALE = "STALE: an input has been edited. For new simulated figures, edit the plan and run it again."
_TOP = 5
_NOTE = (
    "The point estimate is live: type in the yellow cells of the Inputs sheet. It has every input at its likely "
    "value, and no event. The other figures were simulated, and are values."
)


def write_budget(book: Book, budget: LiveBudget, view: View) -> None:
    programme, (breakdown, *others) = budget.programme, budget.simulated
    front, inputs = book.sheet("Budget"), Inputs(book.sheet("Inputs"), budget)
    span = years_shown(budget)
    years = book.sheet("Years") if span else None
    sheets = [book.sheet(each.key.replace("-", " ").capitalize()) for each in others]
    earliest = [*span[:1], *(each.base_year for each in programme.elements.values() if each.base_year)]
    prices = LivePrices(book.sheet("Prices"), budget.prices, inputs, earliest) if budget.prices else None
    costs = LiveCosts(book, budget, inputs, prices)
    live = {"Point estimate": costs.points}
    if years and (then_year := write_years(years, span, budget, costs, inputs, prices)):
        live["Point estimate, then-year"] = then_year
    if prices:
        prices.finish()
    stale = _write_front(front, budget, breakdown, live, costs.checks, inputs)
    front.title(view.title)
    inputs.finish()
    for sheet, exhibit in zip(sheets, others, strict=True):
        _write_simulated(sheet, exhibit, stale, budget.decimals)


def _write_front(
    sheet: Sheet,
    budget: LiveBudget,
    breakdown: Exhibit,
    live: Mapping[str, Mapping[str, Formula]],
    checks: Mapping[str, Formula],
    inputs: Inputs,
) -> Formula:
    """Returns the cell that says whether the simulated figures are stale."""
    programme, look = budget.programme, money_look(budget.decimals)
    rows = outline_rows(sheet, programme, _TOP)
    totals = [
        subtotalled(sheet, programme, rows, column, each, look)
        for column, each in enumerate(live.values(), 1)
    ]
    simulated = breakdown.columns[2:]  # after the name and the point estimate
    first = 1 + len(live)
    headings = ["Element", *live, *(column.heading for column in simulated), *["Check"] * bool(checks)]
    for column, heading in enumerate(headings):
        sheet.put(
            _TOP - 1,
            column,
            heading,
            {**HEADING, **(RIGHT_ALIGNED if column and heading != "Check" else INDENTED if column else {})},
        )
    for (row, emphasis), values in zip(rows, breakdown.rows, strict=True):
        for column, (kind, value) in enumerate(zip(simulated, values[2:], strict=True), first):
            sheet.put(
                row,
                column,
                value,
                {**look, **emphasis, **({"num_format": "0.0%"} if kind.style == "percent" else {})},
            )
    for (row, _), line in zip(rows, programme.outline, strict=False):
        if checks and not line.is_group and line.name in checks:
            sheet.put(row, len(headings) - 1, checks[line.name], {**CELL, **ALERT, **INDENTED})
    widths = [label_width(programme), *[14.0] * (len(live) + len(simulated)), *[40.0] * bool(checks)]
    point = totals[0]
    moved = (point - point.at(0)) ** 2 > (1e-9 * point.at(0)) ** 2
    stale = sheet.put(2, 0, f.IF(f.IFERROR(f.OR(inputs.edited(), moved), True), STALE, CURRENT), BOLD)
    sheet.paragraph(1, 0, first_screen(widths), f"{breakdown.title}. {_NOTE}", QUIET)
    sheet.paragraph(rows[-1][0] + 2, 0, first_screen(widths), breakdown.note, QUIET)
    _mark(sheet, (_TOP, first, rows[-1][0], first + len(simulated) - 1))
    sheet.arrange(widths, _TOP - 1)
    return stale


def _write_simulated(sheet: Sheet, exhibit: Exhibit, stale: Formula, decimals: int) -> None:
    widths = write_table(sheet, exhibit, _TOP - 1)
    for column, kind in enumerate(exhibit.columns):
        for row, values in enumerate(exhibit.rows):
            emphasis = BOLD if row in exhibit.sums else {}
            if kind.decimals is not None:
                sheet.put(_TOP + row, column, values[column], {**money_look(decimals), **emphasis})
            elif emphasis:
                side = WRAPPED if kind.style == "text" else RIGHT_ALIGNED
                sheet.put(_TOP + row, column, values[column], {**CELL, **side, **emphasis})
    widths.append(max(115 - sum(widths), 2))
    sheet.title(exhibit.title)
    sheet.paragraph(1, 0, first_screen(widths), exhibit.note, QUIET)
    sheet.put(2, 0, stale, BOLD)
    _mark(sheet, (_TOP, 1, _TOP + len(exhibit.rows) - 1, len(exhibit.columns) - 1))
    if chart := CHARTS.get(exhibit.key):
        chart(sheet, exhibit, _TOP)
    sheet.arrange(widths, _TOP - 1)


def _mark(sheet: Sheet, values: tuple[int, int, int, int]) -> None:
    """The status line and the simulated `values` stand out while they are stale."""
    rule = {"type": "formula", "criteria": '=LEFT($A$3,5)="STALE"', "format": sheet.book.highlight()}
    for cells in ((2, 0, 2, values[-1]), values):
        sheet.worksheet.conditional_format(*cells, rule)
