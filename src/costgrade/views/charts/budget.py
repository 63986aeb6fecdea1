"""A programme's years, the inputs that drive its risk, and what has changed."""

from itertools import accumulate

import numpy as np

from costgrade.core.text import listing, number, percent
from costgrade.programme.changes import Change
from costgrade.programme.summary import INPUT_TAIL
from costgrade.render.svg.canvas import Chart, Marker
from costgrade.render.svg.colours import BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE, PALE_ORANGE
from costgrade.render.svg.lettering import text_width
from costgrade.render.svg.plots import Plot, RowPlot
from costgrade.render.svg.scales import Axis, axis_over
from costgrade.studies.risk import Earlier, RiskResult
from costgrade.views.charts.bars import left_out
from costgrade.views.charts.cost import cumulative_chart
from costgrade.views.facts import in_money

_MOST_INPUTS = 15
_MOST_CAUSES = 25


def years_chart(result: RiskResult) -> Chart:
    years = [each.year for each in result.years]
    kinds = [
        (result.money.prices or "Constant money", MID_BLUE, [each.constant for each in result.years]),
        ("Then-year money", BLUE, [each.then_year for each in result.years]),
    ]
    series = [
        (name, colour, [each or 0.0 for each in values])
        for name, colour, values in kinds
        if values[0] is not None
    ]
    y = axis_over(0, *(values for *_, values in series), title=result.money.unit or "Budget", margin=0.1)
    spare = max(5 - len(years), 0) / 2 + 0.6
    plot = _YearPlot(years, spare, y)
    width = 0.76 / len(series)
    for at, (_, colour, values) in enumerate(series):
        for year, value in zip(years, values, strict=True):
            left = year - 0.38 + at * width
            plot.box(plot.at(left, value), plot.at(left + width, 0), colour)
            label = number(value, 3)
            if value and text_width(label, 10) < plot.x(left + width) - plot.x(left) + 2:
                plot.text(
                    (plot.x(left + width / 2), plot.y(max(value, 0)) - 7), label, "middle", MUTED, size=10
                )
    plot.legend([(Marker("block", colour), name) for name, colour, _ in series])
    description = listing(f"{year} {number(value)}" for year, value in zip(years, series[-1][2], strict=True))
    return plot.chart("The budget by fiscal year", f"{series[-1][0]}: {description}.")


class _YearPlot(Plot):
    """Years are labelled as they are written, with no thousands separator."""

    def __init__(self, years: list[int], spare: float, y: Axis) -> None:
        self._years = years
        super().__init__(Axis(years[0] - spare, years[-1] + spare), y, height=200)

    def draw_x_axis(self, *, grid: bool = True) -> None:
        for year in self._years[:: len(self._years) // 18 + 1]:
            self.text((self.x(year), self.bottom + 13), str(year), "middle", MUTED, size=11)
        self.line((self.x.start, self.y(0)), (self.x.end, self.y(0)), GREY)


def input_tornado(result: RiskResult) -> Chart:
    effects, middle = result.input_effects[:_MOST_INPUTS], result.total.p50
    ends = [(each.total_when_low, each.total_when_high) for each in effects]
    x = axis_over(middle, ends, title=f"Median total{in_money(result.money)}", margin=0.15)
    plot = RowPlot([each.name for each in effects], x, pitch=24, top=24)
    plot.draw_x_axis()
    for row, (low, high) in enumerate(ends):
        plot.bar(row, middle, low, PALE_ORANGE)
        plot.bar(row, middle, high, BLUE)
        plot.text(
            (plot.x(min(low, high, middle)) - 5, plot.y(row)), number(min(low, high)), "end", MUTED, size=11
        )
        plot.text(
            (plot.x(max(low, high, middle)) + 5, plot.y(row)), number(max(low, high)), "start", MUTED, size=11
        )
    plot.rule(middle, f"P50 {number(middle)}", INK)
    tail = percent(INPUT_TAIL)
    plot.legend(
        [
            (Marker("block", PALE_ORANGE), f"Input in its lowest {tail}"),
            (Marker("block"), f"In its highest {tail}"),
        ]
    )
    swings = (
        f"{each.name} {number(abs(high - low))}" for each, (low, high) in zip(effects, ends, strict=True)
    )
    note = "Everything else still varies." + left_out(len(effects), len(result.input_effects), "widest")
    return plot.chart("Which inputs drive the risk", f"Swings in the total: {listing(swings, 8)}.", note)


def waterfall(result: RiskResult, earlier: Earlier, changes: list[Change]) -> Chart:
    largest = sorted(changes, key=lambda each: -abs(each.amount))[:_MOST_CAUSES]
    shown = [each for each in changes if each in largest]
    if rest := [each.amount for each in changes if each not in largest]:
        shown.append(Change(f"{len(rest)} smaller causes", sum(rest)))
    levels = list(accumulate((each.amount for each in shown), initial=earlier.allocated))
    x = axis_over(levels, title=f"Budget{in_money(result.money)}", margin=0.12)
    plot = RowPlot(["Old budget", *(each.cause for each in shown), "New budget"], x, right=70, striped=True)
    plot.draw_x_axis()
    for row, level in enumerate(levels):
        plot.line(plot.at(level, row), plot.at(level, row + 1), GREY)
    for row, each in enumerate(shown, 1):
        plot.bar(row, levels[row - 1], levels[row], ORANGE if each.amount > 0 else BLUE)
        plot.text((plot.width - 4, plot.y(row)), "+" * (each.amount > 0) + number(each.amount, 3), "end")
    for row, level in ((0, levels[0]), (len(levels), levels[-1])):
        plot.mark(plot.at(level, row), Marker("diamond", INK))
        plot.text((plot.width - 4, plot.y(row)), number(level), "end", bold=True)
    plot.legend([(Marker("block", ORANGE), "Adds to the budget"), (Marker("block"), "Takes from it")])
    description = listing((f"{each.cause} {number(each.amount)}" for each in shown), 8) or "Nothing changed"
    return plot.chart("From the old budget to the new", f"{description}.")


def total_s_curve(result: RiskResult) -> Chart:
    total = result.total
    fits = total.budget_confidence
    return cumulative_chart(
        "The chance that a budget is enough for the whole programme",
        np.array([each.cost for each in total.percentiles]),
        (total.lower, total.upper, total.level),
        [
            ("P50", total.p50, 0.5),
            ("P80", total.p80, 0.8),
            ("Point estimate", total.likely, total.likely_confidence),
        ],
        None if fits is None or total.budget is None else (total.budget, fits),
        result.money,
    )
