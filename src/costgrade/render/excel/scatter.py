"""Native scatter charts, which follow the cells that they draw."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from costgrade.core.text import strip_controls
from costgrade.render.excel.book import Sheet
from costgrade.render.svg.colours import BLUE, GRID, INK, MID_BLUE, ORANGE
from costgrade.render.svg.lettering import shorten

ROWS_COVERED = 19
_PLOT_WIDTH, _PLOT_HEIGHT, _LABEL_WIDTH, _LABEL_HEIGHT = 500, 150, 110, 14  # pixels
Kind: TypeAlias = Literal["points", "new points", "line", "dashes"]

_LOOKS: dict[Kind, dict[str, Any]] = {
    "points": {"marker": {"type": "circle", "size": 7, "fill": {"color": INK}, "border": {"color": INK}}},
    "new points": {
        "marker": {"type": "diamond", "size": 10, "fill": {"color": ORANGE}, "border": {"color": ORANGE}}
    },
    "line": {"marker": {"type": "none"}, "line": {"color": BLUE, "width": 2}},
    "dashes": {"marker": {"type": "none"}, "line": {"color": MID_BLUE, "width": 1.25, "dash_type": "dash"}},
}


@dataclass(frozen=True)
class Series:
    """The columns `x` and `y` of these `rows`, on the chart's own sheet. Its points may have `labels`."""

    name: str
    kind: Kind
    rows: range
    x: int
    y: int
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class ChartAxis:
    """A logarithmic axis starts just below the least of its `values`, where a spreadsheet would start at 1."""

    title: str
    values: Sequence[float]
    log: bool
    years: bool = False

    def settings(self) -> dict[str, Any]:
        settings = {
            "name": _literal(self.title),
            "name_font": {"bold": False},
            "num_format": "0" if self.years else "General",
            "major_gridlines": {"visible": True, "line": {"color": GRID}},
            "crossing": "min",
        }
        least = min((value for value in self.values if value > 0), default=1.0)
        return settings | ({"log_base": 10, "min": 10 ** math.floor(math.log10(least))} if self.log else {})

    def share(self, value: float) -> float:
        """About how far along the axis a value lies."""
        shown = [each for each in self.values if each > 0 or not self.log]
        low, high = min(shown), max(shown)
        if self.log:
            low, high = math.floor(math.log10(low)), math.ceil(math.log10(high))
            value = math.log10(max(value, 10.0**low))
        elif not self.years:
            low = min(low, 0)
        return (value - low) / ((high - low) or 1)


def spaced_labels(points: Iterable[tuple[str, float, float]], x: ChartAxis, y: ChartAxis) -> list[str]:
    """Each named point's label, or none where it would cover an earlier one. A spreadsheet does not move them."""
    labels: list[str] = []
    taken: list[tuple[float, float]] = []
    for name, *values in points:
        across, up = _PLOT_WIDTH * x.share(values[0]), _PLOT_HEIGHT * y.share(values[1])
        clear = all(abs(across - a) > _LABEL_WIDTH or abs(up - u) > _LABEL_HEIGHT for a, u in taken)
        labels.append(name if clear else "")
        taken += [(across, up)] * clear
    return labels


def add_scatter(
    sheet: Sheet, top: int, title: str, x: ChartAxis, y: ChartAxis, series: Sequence[Series]
) -> None:
    """At the left of the sheet, over the `ROWS_COVERED` rows from `top`."""
    chart = sheet.book.chart("scatter")
    for each in (each for each in series if each.rows):
        cells = [[sheet.name, each.rows[0], column, each.rows[-1], column] for column in (each.x, each.y)]
        names = [
            {"value": _literal(shorten(label, _LABEL_WIDTH))} if label else {"delete": True}
            for label in each.labels
        ]
        labels = {"data_labels": {"value": True, "position": "above", "custom": names}} if names else {}
        chart.add_series(
            {"name": each.name, "categories": cells[0], "values": cells[1], **_LOOKS[each.kind], **labels}
        )
    chart.set_title({"name": _literal(title), "name_font": {"size": 12}})
    chart.set_x_axis(x.settings())
    chart.set_y_axis(y.settings())
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 640, "height": 360})
    sheet.worksheet.insert_chart(top, 0, chart, {"description": strip_controls(title)})


def _literal(text: str) -> str:
    """XlsxWriter takes text like Sheet1!A1 for a reference."""
    return strip_controls(text).replace("!", "!\u200b")
