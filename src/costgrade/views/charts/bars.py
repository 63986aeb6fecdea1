"""Bars, and the bounds that keep any chart readable."""

from collections.abc import Sequence
from typing import Literal

from costgrade.core.text import listing, number, percent
from costgrade.render.svg.canvas import Chart
from costgrade.render.svg.colours import BLUE
from costgrade.render.svg.plots import RowPlot
from costgrade.render.svg.scales import axis_over

MOST_ROWS = 40


def left_out(shown: int, total: int, which: str = "first") -> str:
    """A sentence to end a note with, or nothing."""
    return f" Only the {which} {shown:,} of {total:,} are drawn." if shown < total else ""


def bar_chart(
    title: str,
    bars: Sequence[tuple[str, float]],
    axis: str,
    *,
    style: Literal["percent", "count"] = "percent",
    note: str = "",
) -> Chart:
    """Give the bars largest first if there may be too many to draw."""
    names, values = zip(*bars[:MOST_ROWS], strict=True)
    labels = list(map(percent if style == "percent" else number, values))
    x = axis_over(0, values, title=axis, style=style)
    plot = RowPlot(names, x, pitch=22 if len(names) < 15 else 17, right=56)
    plot.draw_x_axis()
    for row, (value, label) in enumerate(zip(values, labels, strict=True)):
        plot.bar(row, 0, value, BLUE)
        plot.text((plot.x(max(value, 0)) + 5, plot.y(row)), label, size=11)
    description = listing(map(" ".join, zip(names, labels, strict=True)), 8)
    return plot.chart(title, f"{description}.", note + left_out(len(names), len(bars), "largest"))
