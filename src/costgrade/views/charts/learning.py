"""A learning curve through its lots."""

import math

import numpy as np

from costgrade.core.text import number, percent
from costgrade.programme.learning import lot_factor
from costgrade.render.svg.canvas import Chart, Marker
from costgrade.render.svg.colours import BLUE, INK, ORANGE, PALE_ORANGE
from costgrade.render.svg.plots import Plot
from costgrade.render.svg.scales import axis_over
from costgrade.studies.learning import LearningResult
from costgrade.views.charts.axes import CostAxis
from costgrade.views.facts import in_money

_MOST_NAMED = 24
_ACTUAL, _ESTIMATED, _FITTED = Marker(colour=INK), Marker("diamond", ORANGE), Marker("line", BLUE)


def learning_curve(result: LearningResult) -> Chart:
    curve, lots, costed = result.curve, result.table.lots, result.costed
    middles = result.recipe.midpoints(lots, math.log2(curve.slope))
    costs = lots.cost.copy()
    costs[~costed] = result.point
    averages = costs / lots.quantity
    lower, upper = result.lower / result.wanted.quantity, result.upper / result.wanted.quantity
    if curve.rate_slope:
        along, fitted = middles, curve.lot_costs(lots.first, lots.last, lots.rate) / lots.quantity
    else:
        along = np.geomspace(middles[0], middles[-1], 40)
        fitted = curve.first_unit_cost * (
            along ** math.log2(curve.slope)
            if curve.theory == "unit"
            else lot_factor(curve.slope, along, along, curve.theory)
        )
    y = axis_over(averages, fitted, lower, upper, title=f"Unit cost{in_money(curve.money)}", log=True)
    plot = Plot(
        axis_over(middles, title="Unit number at the lot's midpoint", log=True),
        CostAxis(**vars(y)),
        height=280,
    )
    for middle, low, high in zip(middles[~costed], lower, upper, strict=True):
        plot.line(plot.at(middle, low), plot.at(middle, high), PALE_ORANGE, 5)
    plot.curve(map(plot.at, along, fitted), BLUE)
    spots = list(map(plot.at, middles, averages))
    for at, name, known in zip(spots, result.table.names, costed, strict=True):
        plot.mark(at, _ACTUAL if known else _ESTIMATED, name)
        plot.keep_clear(at)
    for at in map(plot.at, along, fitted):
        plot.keep_clear(at, 2)
    for at, name in zip(spots, result.table.names, strict=True) if len(spots) <= _MOST_NAMED else ():
        plot.label(at, name)
    legend = [(_ACTUAL, "Actual"), (_FITTED, "Curve, at each lot's rate" if curve.rate_slope else "Curve")]
    if result.estimates:
        legend += [(_ESTIMATED, "Estimate"), (Marker("block", PALE_ORANGE), f"{percent(result.level)} range")]
    plot.legend(legend)
    return plot.chart(
        f"The learning curve, with a slope of {percent(curve.slope)}",
        f"Unit cost goes from {number(averages[0])} in the first lot to {number(averages[-1])} in the last.",
        "Each lot is drawn at its average unit cost.",
    )
