"""The clouds behind the grades."""

from collections.abc import Sequence

import numpy as np

from costgrade.core.text import listing, number
from costgrade.grading import clouds
from costgrade.render.svg.canvas import DASHED, WIDEST_ENTRY, Chart, Marker, Shape
from costgrade.render.svg.colours import INK, SERIES, tint
from costgrade.render.svg.lettering import text_width, with_figures
from costgrade.render.svg.plots import Plot
from costgrade.render.svg.scales import Axis, axis_over
from costgrade.studies.grade_result import GradeResult
from costgrade.views.charts.grades import SUBJECT_MARKERS
from costgrade.views.scheme import direction_words

_DROPS_DRAWN = 450
_SHAPES: tuple[Shape, ...] = ("circle", "cross", "triangle", "square", "plus", "diamond")


def series_marker(turn: int) -> Marker:
    """Neighbours differ in both shape and colour, so that they can be told apart in print."""
    return Marker(_SHAPES[turn % len(_SHAPES)], SERIES[turn % len(SERIES)], hollow=turn % len(_SHAPES) > 0)


def grade_clouds(result: GradeResult, column: int, rows: Sequence[int]) -> Chart:
    """One indicator's clouds, with the values of a few subjects."""
    indicator, grades = result.scheme.indicators[column], result.scheme.grade_names
    edges = np.concatenate([branch.from_axis(branch.edges) for branch in indicator.branches])
    title = f"{indicator.name} ({indicator.unit})" if indicator.unit else indicator.name
    x = axis_over(edges, title=title, log=indicator.log, margin=0.04)
    plot = Plot(x, Axis(0, 1, "Certainty"), height=150, top=26 if rows else 10)
    legend = []
    for grade, drops in result.grade_drops(indicator.name, _DROPS_DRAWN // len(grades)).items():
        pairs, marker = (
            zip(drops.values.tolist(), drops.certainty.tolist(), strict=True),
            series_marker(grades.index(grade)),
        )
        plot.scatter((plot.at(*drop) for drop in pairs if x.low < drop[0] < x.high), marker)
        legend.append((marker, grade))
    plot.legend(legend)
    values, named = result.values[list(rows), column].tolist(), []
    for turn, (row, value, own) in enumerate(zip(rows, values, SUBJECT_MARKERS, strict=False)):
        marker, level = Marker(own.shape, INK), plot.top - 8 - 3 * turn
        plot.line(plot.at(value, 0), (plot.x(value), level), INK, 1, DASHED)
        plot.mark((plot.x(value), level), marker)
        figure = "missing" if np.isnan(value) else number(value, 6)
        named.append((marker, with_figures(result.subjects.names[row], figure, WIDEST_ENTRY, 11)))
    if named:
        plot.legend(named, size=11)
    cuts = listing(number(cut, 6) for branch in indicator.branches for cut in branch.cuts)
    description = ". ".join([f"Certainty in each grade, with cuts at {cuts}", *(text for _, text in named)])
    direction = direction_words(result.scheme, indicator)
    return plot.chart(
        f"Grade clouds of {indicator.name}", f"{description}.", f"{direction[:1].upper()}{direction[1:]}."
    )


def overall_cloud(result: GradeResult, row: int) -> Chart:
    """A rated subject's cloud over those of the grades, on the scale where each grade is 1 wide."""
    grades, name, shape = result.scheme.grade_names, result.subjects.names[row], result.certainty.shape
    x = Axis(0.3, len(grades) + 0.7, "Position on the scale of grades")
    plot, random = Plot(x, Axis(0, 1, "Certainty"), height=190, top=24), np.random.default_rng(result.seed)

    def draw(cloud: clouds.Cloud, count: int, marker: Marker) -> None:
        drops = clouds.forward(cloud, count, random)
        pairs = zip(drops.values.tolist(), drops.certainty.tolist(), strict=True)
        plot.scatter((plot.at(*drop) for drop in pairs if x.low < drop[0] < x.high), marker)

    for rank, grade in enumerate(grades):
        marker = series_marker(rank)
        cloud = clouds.from_interval(rank + 0.5, rank + 1.5, divisor=shape.divisor, he_ratio=shape.he_ratio)
        draw(cloud, _DROPS_DRAWN // len(grades), Marker(marker.shape, tint(marker.colour, 0.7)))
        if max(text_width(each, 11) for each in grades) <= plot.x(2) - plot.x(1) - 4:  # or the legend serves
            plot.text((plot.x(rank + 1), 9), grade, "middle", size=11)
    own, words = result.certainty.overall_cloud(row), "no values"
    if own:
        draw(own, 400, Marker("circle", INK))
        words = f"Ex {own.ex:.2f}, En {own.en:.2f}, He {own.he:.2f}"
    legend = [(series_marker(rank), grade) for rank, grade in enumerate(grades)]
    plot.legend([*legend, (Marker("circle", INK), with_figures(name, words, WIDEST_ENTRY))])
    return plot.chart(
        f"The overall cloud of {name}",
        f"Its cloud, with {words}, over the clouds of the grades.",
        "The wider it is, the more the raters differ. It is the weighted mean of their scores' clouds, "
        f"and not the {result.rule} rule that gave the grade.",
    )
