"""A subject's certainty in each grade, over the clouds' drops."""

import numpy as np

from costgrade.core.text import listing, number
from costgrade.grading import max_certainty
from costgrade.grading.clouds import DROPS
from costgrade.grading.distribution import fitted_curve
from costgrade.render.svg.canvas import DASHED, FULL, Canvas, Chart, Marker
from costgrade.render.svg.colours import BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE
from costgrade.render.svg.plots import RowPlot
from costgrade.render.svg.scales import Axis, axis_over
from costgrade.studies.grade_result import GradeResult
from costgrade.views.charts.bars import left_out
from costgrade.views.charts.grades import grade_columns, heaviest

_DROPS_SUMMARISED = 500
_FULL_BAR = 0.92  # of a column, so that one bar never runs into the next
_BINS, _ACROSS, _PANEL_HEIGHT = 24, 3, 164
_NIL = 0.0005


def whose_rule(result: GradeResult) -> str:
    if result.rule == max_certainty.RULE.name:
        return (
            "The greatest overall certainty gives the grade"
            + ", unless a critical indicator limits it" * bool(result.scheme.critical.any())
            + "."
        )
    return f"This is the evidence of the max-certainty rule, and not of the {result.rule} rule that gave the grade."


def distribution(result: GradeResult, row: int) -> Chart:
    """A histogram for each grade of the weighted certainty, drop by drop."""
    count, grades = result.certainty.shape.drops or DROPS, result.scheme.grade_names
    drawn, across = result.certainty_drops(row, None, count), min(len(grades), _ACROSS)
    plot, found = Canvas(FULL, _PANEL_HEIGHT * -(-len(grades) // across)), []
    for turn, (grade, drops) in enumerate(zip(grades, drawn, strict=True)):
        left, top = FULL / across * (turn % across), _PANEL_HEIGHT * (turn // across)
        curve, mean = fitted_curve(drops), float(drops.mean())
        figures, centre = f"mean {mean:.3f}, peak {curve.peak:.3f}", left + FULL / across / 2
        found.append(f"{grade}: {figures}")
        plot.text((centre, top + 9), grade, "middle", room=FULL / across - 6, size=11, bold=True)
        plot.text((centre, top + 23), figures, "middle", MUTED, size=11)
        extent = (0, _NIL * 2) if drops.max() < _NIL else (drops.min() - _NIL, drops.max() + _NIL)
        x = axis_over(np.clip(extent, 0, 1), margin=0.02).placed(left + 58, left + FULL / across - 14)
        heights, edges = np.histogram(drops, _BINS, (x.low, x.high))
        # A curve narrower than one bar would tower over it.
        fitted = np.minimum(curve.density * count * (edges[1] - edges[0]), 1.15 * heights.max())
        y = Axis(0, 1.2 * heights.max(), style="count").placed(top + _PANEL_HEIGHT - 44, top + 36)
        for height, low, high in zip(heights.tolist(), edges, edges[1:], strict=False):
            if height:
                plot.box((x(low) + 0.4, y(0)), (x(high) - 0.4, y(height)), MID_BLUE)
        plot.curve(zip(map(x, curve.certainty[::3]), map(y, fitted[::3]), strict=True), INK, 1.5)
        plot.line((x(mean), y.start), (x(mean), y.end), ORANGE, 1.5, DASHED)
        _panel_axes(plot, x, y)
    kinds = {
        "Drops": Marker("block", MID_BLUE),
        "Fitted curve": Marker("line", INK),
        "Mean": Marker("dashes", ORANGE),
    }
    plot.legend([(marker, label) for label, marker in kinds.items()])
    note = f"{count:,} drops in each grade, each panel on its own scale. {whose_rule(result)}"
    if result.certainty.shape.peak:
        note += " The rule takes the peak of each indicator's own curve, and weighs those."
    note += " Missing values add nothing." * bool(result.missing[row].any())
    return plot.chart(
        f"The distribution of certainty for {result.subjects.names[row]}", f"{'; '.join(found)}.", note
    )


def _panel_axes(plot: Canvas, x: Axis, y: Axis) -> None:
    plot.curve([(x.start, y.end), (x.start, y.start), (x.end, y.start)], GREY, 1)
    for value, _ in x.ticks(3):
        plot.line((x(value), y.start), (x(value), y.start + 3), GREY)
        plot.text((x(value), y.start + 11), number(value, 4), "middle", MUTED, size=10)
    for value, label in y.ticks(3):
        plot.text((x.start - 4, y(value)), label, "end", MUTED, size=10)
    plot.text(((x.start + x.end) / 2, y.start + 26), "Certainty", "middle", MUTED, size=11)
    plot.text((x.start - 46, (y.start + y.end) / 2), "Drops", "middle", MUTED, size=11, upright=True)


def by_indicator(result: GradeResult, row: int) -> Chart:
    """The spread of a subject's certainty in each grade: overall, and by indicator."""
    scheme, name = result.scheme, result.subjects.names[row]
    indicators = [scheme.indicators[j].name for j in heaviest(scheme)]
    grades = scheme.grade_names
    plot = RowPlot(
        ["All, weighted", *indicators],
        Axis(0, len(grades)),
        pitch=12.5 if len(indicators) > 15 else 18,
        top=22,
        striped=True,
    )
    key = grade_columns(plot, grades, title="Certainty in each grade")
    for column in range(len(grades) + 1):
        plot.line((plot.x(column), plot.top), (plot.x(column), plot.bottom), GREY, 0.6)
    drawn = result.certainty.drops(row, _DROPS_SUMMARISED)
    overall = np.tensordot(scheme.weights, np.nan_to_num(drawn), 1)
    spreads = [np.quantile(each, [0.05, 0.5, 0.95], axis=1).T for each in (overall, *drawn[heaviest(scheme)])]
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
        f"A bar that nearly fills its column is a certainty of 1. {whose_rule(result)}"
        + (" A missing value has no bar." if result.missing[row].any() else "")
        + key
        + left_out(len(indicators), len(scheme.indicators), "heaviest"),
    )
