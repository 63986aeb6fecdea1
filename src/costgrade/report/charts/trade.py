"""Cost against capability."""

import numpy as np

from costgrade.core.text import listing, number, percent
from costgrade.grading.rule import UNDECIDED
from costgrade.report.charts.cost import cost_title
from costgrade.report.svg.canvas import FULL, Chart, Marker
from costgrade.report.svg.colours import BAND, BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE
from costgrade.report.svg.lettering import text_width
from costgrade.report.svg.plots import Frame
from costgrade.report.svg.scales import Axis, axis_over
from costgrade.studies.trade import TradeResult

_MOST_DRAWN = 500
_MOST_WITH_RANGES = 30
_UNBEATEN, _BEATEN = Marker(), Marker("square", MUTED, hollow=True)


def cost_against_grade(result: TradeResult) -> Chart:
    standing, grades, budget = (
        result.grading.assessment.overall,
        result.grading.scheme.grade_names,
        result.estimates.budget,
    )
    placed = np.flatnonzero(np.isfinite(result.point) & (standing.lowest != UNDECIDED)).tolist()
    rows = sorted(placed, key=lambda row: (not result.efficient[row], result.point[row]))[:_MOST_DRAWN]
    unbeaten = [row for row in rows if result.efficient[row]]
    ranged = rows if len(rows) <= _MOST_WITH_RANGES else unbeaten
    held = result.point[rows], result.lower[ranged], result.upper[ranged], budget or []
    plot, y = _bands(axis_over(*held, title=cost_title(result.fitted.money), log=None), grades)
    # A score can stray outside its grade, so it is squeezed into the band, keeping its order.
    heights = (
        standing.lowest
        + 0.5
        + 0.42 * np.tanh(1.6 * np.nan_to_num(standing.lowest_score - standing.lowest - 1))
    )
    points = {row: (plot.x(result.point[row]), y(heights[row])) for row in rows}
    for row in ranged:
        left, right, level = plot.x(result.lower[row]), plot.x(result.upper[row]), points[row][1]
        plot.line((left, level), (right, level), MID_BLUE if result.efficient[row] else GREY, 2)
        plot.keep_clear(((left + right) / 2, level), right - left)
    plot.curve((points[row] for row in unbeaten), BLUE, 1, "2 3")
    if budget:
        plot.rule(budget, f"Budget {number(budget, 6)}", ORANGE)
    for row in reversed(rows):
        plot.mark(points[row], _UNBEATEN if result.efficient[row] else _BEATEN, result.names[row])
        plot.keep_clear(points[row])
    named = sum(
        plot.label(points[row], result.names[row], INK if result.efficient[row] else MUTED, 170)
        for row in ranged
    )
    level = percent(result.estimates.level)
    plot.legend(
        [
            (_UNBEATEN, "Unbeaten"),
            (_BEATEN, "Beaten by another"),
            (Marker("line", MID_BLUE), f"{level} range"),
        ]
    )
    notes = ["Up and to the left is better. Within a grade, a higher score is drawn higher."]
    if result.grading.missing.any():
        notes.append("A candidate with missing values is drawn at the grade it is sure to reach.")
    if named < len(rows):
        notes.append(f"There is room to name {named:,} of the {len(rows):,} drawn.")
    if absent := len(result.names) - len(rows):
        why = "the dearest beaten ones, and any" if len(rows) < len(placed) else "those"
        notes.append(f"Not drawn: {absent:,}, which are {why} with no usable cost or no grade.")
    described = (
        f"{result.names[row]} ({number(result.point[row])}, {result.grading.label(row)})" for row in unbeaten
    )
    return plot.chart(
        "Cost against capability", f"Unbeaten: {listing(described) or 'none'}.", " ".join(notes)
    )


def _bands(x: Axis, grades: tuple[str, ...]) -> tuple[Frame, Axis]:
    room, top, bottom = min(max(map(text_width, grades)) * 1.12, 120), 24, 24 + max(300, 22 * len(grades))
    plot = Frame(FULL, x.placed(room + 34, FULL - 12), top, bottom)
    y = Axis(0, len(grades)).placed(bottom, top)
    for rank, grade in enumerate(grades):
        if rank % 2 == 0:
            plot.box((plot.x.start, y(rank)), (plot.x.end, y(rank + 1)), BAND)
        plot.text((plot.x.start - 8, y(rank + 0.5)), grade, "end", room=room, bold=True)
    plot.text((8, (top + bottom) / 2), "Grade", "middle", MUTED, upright=True)
    plot.draw_x_axis()
    return plot, y
