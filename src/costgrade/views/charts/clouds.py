"""The clouds behind the grades."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from costgrade.core.text import listing, number
from costgrade.render.svg.canvas import HALF, Chart, Marker
from costgrade.render.svg.colours import BLUE, GREY, INK, MID_BLUE, MUTED, tint
from costgrade.render.svg.lettering import text_width
from costgrade.render.svg.plots import Plot, RowPlot
from costgrade.render.svg.scales import Axis, axis_over
from costgrade.studies.grade_result import GradeResult
from costgrade.views.charts.bars import left_out
from costgrade.views.charts.grades import SUBJECT_MARKERS, grade_columns, grade_labels, heaviest

LABEL_ROOM = 36
_DROPS_DRAWN = 700
_DROPS_SUMMARISED = 500
_FULL_BAR = 0.92  # of a column, so that one bar never runs into the next


def grade_clouds(result: GradeResult, column: int, rows: Sequence[int]) -> Chart:
    """One indicator's clouds, with the values of a few subjects."""
    indicator, grades = result.scheme.indicators[column], result.scheme.grade_names
    edges = indicator.from_axis(indicator.edges)
    title = ", ".join(
        filter(None, [indicator.unit, f"{'larger' if indicator.rising else 'smaller'} is better"])
    )
    x = axis_over(edges, title=title, log=indicator.log, margin=0.04)
    plot = Plot(x, Axis(0, 1), HALF, height=76, top=20)
    clouds = result.grade_drops(indicator.name, _DROPS_DRAWN // len(grades))
    for rank, drops in enumerate(clouds.values()):
        pairs = zip(drops.values.tolist(), drops.certainty.tolist(), strict=True)
        inside = (plot.at(*drop) for drop in pairs if x.low < drop[0] < x.high)
        plot.dots(inside, tint((BLUE, INK)[rank % 2], 0.62), 2)
    middles = [(plot.x(left) + plot.x(right)) / 2 for left, right in pairwise(edges)]
    free_from = 0.0
    for middle, label in sorted(zip(middles, grade_labels(grades, LABEL_ROOM)[0], strict=True)):
        # The labels of narrow grades are nudged apart.
        left = max(middle - text_width(label, 11) / 2, free_from)
        plot.text((left, 9), label, colour=MUTED, size=11)
        free_from = left + text_width(label, 11) + 4
    values, legend = result.values[list(rows), column].tolist(), []
    for turn, (row, value, marker) in enumerate(zip(rows, values, SUBJECT_MARKERS, strict=False)):
        plot.line(plot.at(value, 0), plot.at(value, 1), marker.colour, 1.2)
        plot.mark(plot.at(value, 0.12 + 0.17 * turn), marker)
        shown = "missing" if np.isnan(value) else number(value, 6)
        legend.append((marker, f"{result.subjects.names[row]}: {shown}"))
    if legend:
        plot.height -= 4
        plot.legend(legend, size=10)
    cuts = listing(number(cut, 6) for cut in indicator.cuts)
    description = ". ".join([f"Certainty in each grade, with cuts at {cuts}", *(text for _, text in legend)])
    return plot.chart(indicator.name, f"{description}.")


def certainty(result: GradeResult, row: int) -> Chart:
    """The spread of a subject's certainty in each grade: overall, and by indicator."""
    scheme, name = result.scheme, result.subjects.names[row]
    indicators = [scheme.indicators[j].name for j in heaviest(scheme)]
    grades = scheme.grade_names
    plot = RowPlot(["All, weighted", *indicators], Axis(0, len(grades)), pitch=12.5, top=22, striped=True)
    plot.height = plot.bottom + 4
    key = grade_columns(plot, grades)
    for column in range(len(grades) + 1):
        plot.line((plot.x(column), plot.top), (plot.x(column), plot.bottom), GREY, 0.6)
    spreads = [
        np.quantile(result.certainty_drops(row, each, _DROPS_SUMMARISED), [0.05, 0.5, 0.95], axis=1).T
        for each in (None, *indicators)
    ]
    for place, spread in enumerate(spreads):
        for column, (low, middle, high) in enumerate(spread.tolist()):
            if high > 0.005:
                plot.bar(place, column, column + _FULL_BAR * middle, MID_BLUE if place else BLUE, 0.72)
                plot.curve((plot.at(column + _FULL_BAR * end, place) for end in (low, high)), INK, 1.5)
    plot.legend(
        [(Marker("block", MID_BLUE), "Median certainty"), (Marker("line", INK), "Middle 90% of the drops")]
    )
    medians = (f"{grade} {middle:.2f}" for grade, middle in zip(grades, spreads[0][:, 1], strict=True))
    return plot.chart(
        f"The certainty of {name} in each grade",
        f"Weighted medians: {listing(medians)}.",
        "A bar that nearly fills its column is a certainty of 1."
        + (" A missing value has no bar." if result.missing[row].any() else "")
        + key
        + left_out(len(indicators), len(scheme.indicators), "heaviest"),
    )
