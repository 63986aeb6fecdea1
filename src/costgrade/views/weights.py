"""Derived weights, and the part that each expert and the data had in them."""

from collections.abc import Iterable, Iterator

from costgrade.core.text import listing, percent, pluralise
from costgrade.render.blocks import (
    Column,
    Exhibit,
    Section,
    Value,
    View,
    from_columns,
)
from costgrade.studies.weights import WeightsResult
from costgrade.views.scheme import titled


def view(result: WeightsResult) -> View:
    scheme = result.scheme
    sources = []
    if result.experts:
        sources.append(f"the ratings of {pluralise(len(result.experts), 'expert')}")
    if result.entropies:
        sources.append(f"the entropy of {pluralise(len(result.entropies), 'indicator')}")
    top = sorted(scheme.families[()], key=lambda node: -scheme.local_weights[node])
    shares = (f"{scheme.nodes[node].name} {percent(scheme.local_weights[node])}" for node in top)
    summary = [f"The weights at the top of the scheme are {listing(shares, 6)}."]
    if len(result.experts) > 2:
        farthest = max(result.experts, key=lambda expert: expert.distance)
        if farthest.distance > 1e-9:
            summary.append(
                f"{farthest.name} is farthest from the panel, and has {percent(farthest.weight)} of the say."
            )
    title = titled(f"Weights from {listing(sources)}", result.illustrative)
    return View(title, summary, [Section("Weights"), *_panel(result), _weights(result)])


def _panel(result: WeightsResult) -> Iterator[Exhibit]:
    if not result.experts:
        return
    say = [Column("Weight", "percent"), Column("Distance", "decimal")]
    yield Exhibit(
        "experts",
        "The panel",
        [Column("Expert"), *say, Column("Ratings", "count")],
        [[each.name, each.weight, each.distance, each.ratings] for each in result.experts],
        "Distance is from the panel's average cloud, on the rating scale of 0 to 1. A nearer expert has more "
        "weight. Both are means over what the expert rated.",
    )
    yield Exhibit(
        "ratings",
        "Each expert's say on each rating",
        [Column("Group or indicator"), Column("Expert"), *say],
        [
            [key, expert, weight, view.distances[expert]]
            for key, view in result.consensus.items()
            for expert, weight in view.weights.items()
        ],
        detail=True,
    )


def _weights(result: WeightsResult) -> Exhibit:
    scheme = result.scheme
    keys = [node.key for node in scheme.nodes]
    rated = {key: view.cloud.ex for key, view in result.consensus.items()}
    columns: list[tuple[Column, Iterable[Value] | None]] = [
        (Column("Group or indicator"), keys),
        (Column("Rating", "decimal"), map(rated.get, keys)),
        (Column("Entropy", "decimal"), map(result.entropies.get, keys)),
        (Column("Among siblings", "percent"), scheme.local_weights.tolist()),
        (Column("Overall", "percent"), scheme.overall_weights.tolist()),
        (Column("Overall before", "percent"), result.original.overall_weights.tolist()),
    ]
    note = "An overall weight is the product of the shares down its path."
    if result.entropies:
        note += " Entropy favours indicators on which these subjects differ most, whatever their importance."
    return from_columns("weights", "Weights", columns, note)
