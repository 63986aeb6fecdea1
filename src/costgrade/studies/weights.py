"""Derive a scheme's weights from a panel's ratings, from data, or from both."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.progress import Progress
from costgrade.core.text import listing, pluralise
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.grading.weights import FEWEST_SUBJECTS, Consensus, Panel, consensus, entropy
from costgrade.io.files import InputFile
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.panel import read_panel
from costgrade.io.meaning.subjects import read_subjects
from costgrade.studies.grade_result import weights_document
from costgrade.studies.grading_options import (
    NotIndicators,
    SchemeInput,
    SchemeSheet,
    open_scheme,
)
from costgrade.studies.request import (
    Option,
    Request,
    Sheet,
    documents,
    table_option,
)
from costgrade.studies.result import Result


@dataclass(frozen=True)
class Expert:
    """An expert's say and distance from the panel's average, as means over the nodes that they rated."""

    name: str
    weight: float
    distance: float
    ratings: int


@dataclass(frozen=True, kw_only=True)
class WeightsResult(Result):
    """`scheme` is the `original` with its new weights. `consensus` and `entropies` are by node key."""

    scheme: Scheme
    original: Scheme
    experts: tuple[Expert, ...]
    consensus: Mapping[str, Consensus]
    entropies: Mapping[str, float]
    illustrative: bool

    def _content(self) -> dict[str, object]:
        return {
            "illustrative": self.illustrative,
            "weights": weights_document(self.scheme),
            "experts": self.experts,
            "consensus": self.consensus,
            "entropies": self.entropies,
        }


class WeightsRequest(Request[WeightsResult], frozen=True, kw_only=True):
    study, arguments = "weights", ("scheme",)

    scheme: SchemeInput
    panel: Annotated[InputFile | None, table_option("Experts' ratings of what matters.")] = None
    data: Annotated[InputFile | None, table_option("Three or more subjects, for entropy weights.")] = None
    ignore: NotIndicators = ()
    sheet: Sheet = None
    scheme_sheet: SchemeSheet = None
    panel_sheet: Annotated[str | None, Option("The worksheet that holds the ratings.", "NAME")] = None

    def compute(self, progress: Progress) -> WeightsResult:
        panel, data = self.panel, self.data
        if panel is None and data is None:
            raise CostgradeError(
                "nothing-to-weigh",
                "There is nothing to derive weights from.",
                f"Give a panel's ratings with {option('panel')}, a table of subjects with {option('data')}, or both.",
            )
        original = open_scheme(self.scheme, self.scheme_sheet)
        ratings = Panel((), {}) if panel is None else read_panel(panel, original, sheet=self.panel_sheet)
        views = {key: consensus(given) for key, given in ratings.ratings.items()}
        weights, notices = _from_panel(original, views)
        origin = original.origin + ratings.origin
        entropies: dict[str, float] = {}
        if data is not None:
            rated = _reweighted(original, weights)
            subjects = read_subjects(data, rated, sheet=self.sheet, ignore=self.ignore)
            origin += subjects.origin
            entropies = _entropies(rated, subjects)
            weights = _with_entropy(rated, entropies, rated_nodes=views)
            notices += _entropy_notices(rated, subjects, weights)
        return WeightsResult(
            scheme=replace(_reweighted(original, weights), origin=origin.passed_on(self.paths)),
            original=original,
            experts=_experts(ratings, views),
            consensus=views,
            entropies=entropies,
            illustrative=origin.illustrative,
            notices=(*origin.all_notices, *notices),
            inputs=origin.inputs,
        )


@documents(WeightsRequest)
def derive_weights(scheme: Source | Scheme, **options: Any) -> WeightsResult:
    """Weigh what a panel rates by its ratings, and indicators by their entropy in data.

    An indicator that has both takes their product. Whatever has neither keeps its weight.

    Returns:
        A result whose `scheme` has the new weights, for `grade` or `save_scheme`.

    Example:
        >>> result = costgrade.derive_weights("odas_illustrative_scheme.csv", panel="odas_illustrative_panel.csv")
        >>> costgrade.grade(result.scheme, "odas_illustrative_uavs.csv").grades
        ('III', 'II', 'I')
    """
    return WeightsRequest.of(scheme=scheme, **options).run()


def _reweighted(scheme: Scheme, weights: Floats) -> Scheme:
    """Siblings whose shares are unchanged keep the numbers that the user wrote."""
    shares = scheme.among_siblings(weights)
    changes: dict[str, float] = {}
    for children in scheme.families.values():
        if not np.allclose(shares[children], scheme.local_weights[children], rtol=1e-13, atol=0):
            # A spreadsheet holds 15 digits, and a saved scheme must grade exactly as this one does.
            changes |= {scheme.nodes[child].key: float(f"{shares[child]:.15g}") for child in children}
    return scheme.with_weights(changes)


def _from_panel(scheme: Scheme, views: Mapping[str, Consensus]) -> tuple[Floats, list[Notice]]:
    weights = np.array([views[n.key].cloud.ex if n.key in views else n.weight for n in scheme.nodes])
    notices = []
    for children in scheme.families.values():
        nil = [scheme.nodes[c].key for c in children if scheme.nodes[c].key in views and not weights[c]]
        if len(nil) == len(children):
            weights[children] = 1
            message = f"The whole panel rates all of {listing(nil)} at 0, so they count equally."
            notices.append(Notice("rated-nil", message, "note"))
        elif nil:
            notices.append(
                Notice("rated-nil", f"The whole panel rates {listing(nil)} at 0, which gives weight 0.")
            )
    return weights, notices


def _entropies(scheme: Scheme, subjects: Subjects) -> dict[str, float]:
    entropies, values = {}, subjects.values_for(scheme)
    for j in np.flatnonzero(scheme.weights):
        indicator, known = scheme.indicators[j], values[~np.isnan(values[:, j]), j]
        if len(known) < FEWEST_SUBJECTS:
            raise CostgradeError(
                "too-few-subjects",
                f"{indicator.name} has {pluralise(len(known), 'value')}, and entropy weights need "
                f"{FEWEST_SUBJECTS} or more.",
                "Add subjects, or use a panel alone.",
                subjects.columns.get(indicator.name),
            )
        entropies[scheme.nodes[scheme.leaves[j]].key] = entropy(known, rising=indicator.rising)
    if min(entropies.values()) == 1:
        raise CostgradeError(
            "no-spread",
            "Every indicator is the same for all subjects, so entropy gives none of them any weight.",
            "Use subjects that differ.",
            next(iter(subjects.columns.values())),
        )
    return entropies


def _with_entropy(scheme: Scheme, entropies: Mapping[str, float], rated_nodes: Collection[str]) -> Floats:
    """Sibling indicators share out by entropy what they held between them. An emptied group gets 0."""
    weights = scheme.local_weights.copy()
    positions = {node.path: index for index, node in enumerate(scheme.nodes)}
    for parent, children in reversed(scheme.families.items()):
        measured = {c: key for c in children if (key := scheme.nodes[c].key) in entropies}
        merit = np.array(
            [(1 - entropies[key]) * (weights[c] if key in rated_nodes else 1) for c, key in measured.items()]
        )
        weights[list(measured)] = merit * weights[list(measured)].sum() / (merit.sum() or 1)
        if parent and not weights[children].any():
            weights[positions[parent]] = 0
    return weights


def _entropy_notices(scheme: Scheme, subjects: Subjects, weights: Floats) -> Iterator[Notice]:
    dropped = (weights == 0) & (scheme.overall_weights > 0)
    if dropped.any():
        keys = listing(scheme.nodes[index].key for index in np.flatnonzero(dropped))
        message = (
            f"The subjects do not differ on {keys}, so entropy gives weight 0: no grade will depend on it."
        )
        yield Notice("constant-indicator", message)
    if idle := [scheme.indicators[j].name for j in np.flatnonzero(scheme.weights == 0)]:
        yield Notice("weight-zero", f"The weight of {listing(idle)} was 0, and stays 0.", "note")
    gapped = np.isnan(subjects.values_for(scheme)).any(axis=0) & (scheme.weights > 0)
    if gapped.any():
        names = listing(scheme.indicators[j].name for j in np.flatnonzero(gapped))
        yield Notice(
            "missing-values", f"The entropy of {names} is from the subjects that have a value.", "note"
        )


def _experts(panel: Panel, views: Mapping[str, Consensus]) -> tuple[Expert, ...]:
    experts = []
    for name in panel.experts:
        rated = [
            (view.weights[name], view.distances[name]) for view in views.values() if name in view.weights
        ]
        weight, distance = np.mean(rated, axis=0).tolist()
        experts.append(Expert(name, weight, distance, len(rated)))
    return tuple(experts)
