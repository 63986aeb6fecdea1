"""How a fit came about."""

from collections.abc import Iterator
from functools import partial

from costgrade.core.text import listing
from costgrade.cost.dataset import Dataset
from costgrade.cost.methods.workings import Clustering, Selection, Training, Tuning, Workings
from costgrade.cost.validation.stability import Stability
from costgrade.render.blocks import Block, Column, Exhibit, Figure, from_columns
from costgrade.views.charts import workings as charts
from costgrade.views.charts.bars import bar_chart

_MOST_STEPS_ACROSS = 10
_MOST_CLUSTERS_BY_DEFAULT = 15


def workings_blocks(workings: Workings | None, past: Dataset) -> Iterator[Block]:
    match workings:
        case Selection():
            yield from _selection(workings)
        case Tuning():
            yield from _tuning(workings)
        case Clustering(clusters, tuning):
            yield Figure("clusters", partial(charts.clusters, workings, past))
            yield Exhibit(
                "clusters",
                "Clusters",
                [Column("Centre"), Column("Size", "count"), Column("Programmes")],
                [(members[0], len(members), listing(members, 20)) for members in clusters],
                detail=len(clusters) > _MOST_CLUSTERS_BY_DEFAULT,
            )
            yield from _tuning(tuning) if tuning else []
        case Training(errors):
            note = (
                f"Over {len(errors):,} epochs the mean squared error on standardised cost went from "
                f"{errors[0]:.3g} to {errors[-1]:.3g}."
            )
            yield Figure("training", partial(charts.training_curve, workings))
            yield Exhibit("training", "Training", note=note, detail=True)


def stability_blocks(stability: Stability) -> Iterator[Block]:
    shares = sorted(stability.shares.items(), key=lambda pair: -pair[1])
    if shares:
        yield Figure(
            "stability", partial(bar_chart, "How often each driver is chosen", shares, "Share of resamples")
        )
    yield Exhibit(
        "stability",
        "Stability of the choice",
        [Column("Driver"), Column("Chosen in", "percent")],
        shares,
        f"Selection was repeated on {stability.resamples:,} bootstrap resamples of the programmes.",
    )


def _selection(selection: Selection) -> Iterator[Block]:
    if steps := selection.steps:
        yield Figure("selection", partial(charts.selection_path, selection))
    yield from_columns(
        "selection",
        "Selection",
        [
            (Column("Step", "count"), range(1, len(steps) + 1)),
            (Column("Term"), [step.term for step in steps]),
            (Column("Outcome"), [step.action for step in steps]),
            (Column("t", "number"), [step.t for step in steps]),
            (Column("Needed", "number"), [step.critical_t for step in steps]),
            (Column("df", "count"), [step.df for step in steps]),
            (Column("Orthogonal coefficient", "number"), [step.orthogonal_coefficient for step in steps]),
        ],
        f"Stopped because {selection.stopped_because}.",
    )
    if steps:
        terms, shown = list(steps[0].t_values), steps[:_MOST_STEPS_ACROSS]
        yield from_columns(
            "candidates",
            "t of every candidate at each step",
            [
                (Column("Term"), terms),
                *(
                    (Column(f"Step {index}", "number"), map(step.t_values.get, terms))
                    for index, step in enumerate(shown, 1)
                ),
            ],
            "The JSON output has the later steps." if len(shown) < len(steps) else "",
            detail=True,
        )


def _tuning(tuning: Tuning) -> Iterator[Block]:
    yield Figure("tuning", partial(charts.tuning_curve, tuning))
    yield from_columns(
        "tuning",
        f"Choice of {tuning.parameter}",
        [
            (Column(tuning.parameter.capitalize(), "number"), tuning.values),
            (Column("Inner held-out error", "number"), tuning.errors),
            (Column(""), ["chosen" if value == tuning.chosen else None for value in tuning.values]),
        ],
        "The root mean squared error on the form's scale, by cross-validation inside the fit.",
        detail=True,
    )
