"""The budget workbook's native charts."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from costgrade.render.blocks import Exhibit
from costgrade.render.excel.book import Sheet
from costgrade.render.excel.scatter import ChartAxis, Series, add_scatter
from costgrade.render.svg.colours import BLUE, GRID, MID_BLUE

Cells: TypeAlias = tuple[int, int, int, int]
"""The first row and column, and the last."""


def add_columns(
    sheet: Sheet, top: int, title: str, names: Cells, series: Sequence[tuple[str, Cells]]
) -> None:
    chart = sheet.book.chart("column")
    for (name, cells), colour in zip(series, (MID_BLUE, BLUE)[-len(series) :], strict=True):
        places = {"categories": [sheet.name, *names], "values": [sheet.name, *cells]}
        chart.add_series({"name": name, **places, "fill": {"color": colour}, "gap": 60})
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_x_axis({"label_position": "low"})
    chart.set_y_axis({"num_format": "General", "major_gridlines": {"visible": True, "line": {"color": GRID}}})
    chart.set_legend({"position": "bottom"} if len(series) > 1 else {"none": True})
    chart.set_size({"width": 640, "height": 360})
    sheet.worksheet.insert_chart(top, 0, chart, {"description": title})


def _s_curve(sheet: Sheet, exhibit: Exhibit, top: int) -> None:
    rows = range(top, top + len(exhibit.rows))
    axes = ChartAxis("Total cost", (), log=False), ChartAxis("Chance that it is enough", (), log=False)
    add_scatter(sheet, rows.stop + 1, "S-curve", *axes, [Series("Total", "line", rows, 1, 0)])


def _by_year(sheet: Sheet, exhibit: Exhibit, top: int) -> None:
    last = top + len(exhibit.rows) - 2  # above the total
    budgets = [
        (each.heading, (top, at, last, at))
        for at, each in enumerate(exhibit.columns)
        if each.heading.startswith("Budget")
    ]
    add_columns(sheet, last + 3, "Budget by fiscal year", (top, 0, last, 0), budgets)


def _changes(sheet: Sheet, exhibit: Exhibit, top: int) -> None:
    first, last = top + 1, top + len(exhibit.rows) - 2  # between the two budgets
    if first <= last:
        add_columns(
            sheet, last + 3, "Change in the budget", (first, 0, last, 0), [("Change", (first, 1, last, 1))]
        )


CHARTS: dict[str, Callable[[Sheet, Exhibit, int], None]] = {
    "s-curve": _s_curve,
    "budget-by-year": _by_year,
    "changes": _changes,
}
