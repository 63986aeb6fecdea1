"""The grades of many subjects, held as arrays and explained one subject at a time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from costgrade.core.arrays import DEFAULT_SEED, Bools, Floats, Ints
from costgrade.core.errors import CostgradeError
from costgrade.core.parameters import Parameters
from costgrade.core.text import listing
from costgrade.grading import clouds, hopfield
from costgrade.grading.assess import Assessment, missing_values
from costgrade.grading.drops import certainty_by_grade, grade_drops
from costgrade.grading.explanation import Explanation, GroupGrade, Lift
from costgrade.grading.lifts import Lifts
from costgrade.grading.max_certainty import CertaintyParameters
from costgrade.grading.rule import UNDECIDED
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.studies.result import Result


@dataclass(frozen=True, kw_only=True, eq=False)
class GradeResult(Result):
    """Methods take a subject by its row or its name.

    `values` is (subjects, indicators) in the scheme's order. Only the ordinal rule has `lifts`.
    `compared` holds every rule's assessment when a comparison was asked for, and `to_explain` the rows to show in full.
    """

    scheme: Scheme
    subjects: Subjects
    values: Floats
    rule: str
    parameters: Parameters
    weight_change: float
    assessment: Assessment
    lifts: Lifts | None
    compared: Mapping[str, Assessment]
    illustrative: bool
    to_explain: tuple[int, ...] = ()

    @cached_property
    def grades(self) -> tuple[str | None, ...]:
        """Each subject's grade, or None where it has none."""
        return tuple(self._named(self.assessment.overall.grade))

    @cached_property
    def missing(self) -> Bools:
        """The gaps that matter: (subjects, indicators)."""
        return missing_values(self.scheme, self.values)

    def label(self, subject: int | str, rule: str | None = None) -> str:
        """A grade in words: 'III', 'II to IV', 'tie: III and IV' or 'undecided'."""
        row, names = self.subjects.find(subject), self.scheme.grade_names
        assessment = self.compared[rule] if rule else self.assessment
        grade, lowest, highest = (
            int(grades[row])
            for grades in (assessment.overall.grade, assessment.overall.lowest, assessment.overall.highest)
        )
        if grade != UNDECIDED:
            return names[grade]
        if self.missing[row].any() and highest != UNDECIDED:
            return f"{names[lowest]} to {names[highest]}" if lowest < highest else f"{names[lowest]} or a tie"
        tied = [names[k] for k in np.flatnonzero(assessment.verdicts.leaders[row])]
        return f"tie: {listing(tied)}" if tied else "undecided"

    def explain(self, subject: int | str) -> Explanation:
        row, names = self.subjects.find(subject), self.scheme.grade_names
        overall, verdicts = self.assessment.overall, self.assessment.verdicts
        missing = [self.scheme.indicators[j].name for j in np.flatnonzero(self.missing[row])]
        whole = not missing and math.isfinite(verdicts.score[row])
        grade, lowest, highest = self._named(
            np.array([overall.grade[row], overall.lowest[row], overall.highest[row]])
        )
        tied = np.flatnonzero(verdicts.leaders[row]) if grade is None and not missing else ()
        return Explanation(
            name=self.subjects.names[row],
            grade=grade,
            score=float(verdicts.score[row]) if whole else None,
            shares=dict(zip(names, verdicts.shares[row].tolist(), strict=True)) if whole else None,
            support=None if missing else dict(zip(names, verdicts.support[row].tolist(), strict=True)),
            margin=float(verdicts.margin[row]) if whole else None,
            stability=_known(self.assessment.stability[row]),
            lowest=lowest,
            highest=highest,
            score_range=(_known(overall.lowest_score[row]), _known(overall.highest_score[row])),
            missing=missing,
            tied=[names[k] for k in tied],
            groups=self._groups(row),
            next_grade=None if grade in (None, names[-1]) else names[overall.grade[row] + 1],
            held_back_by=self._lifts(row),
            rules={rule: self._name(each.overall.grade[row]) for rule, each in self.compared.items()},
        )

    def grade_drops(self, indicator: str, drops: int = 500) -> dict[str, clouds.Drops]:
        """Each grade's cloud for one indicator, in its own units. A subject's value is in `values`."""
        chosen = self.scheme.indicators[self._column(indicator)]
        drawn = grade_drops(chosen, self._cloud_shape, drops, self.seed or DEFAULT_SEED)
        return dict(zip(self.scheme.grade_names, drawn, strict=True))

    def certainty_drops(
        self, subject: int | str, indicator: str | None = None, drops: int = clouds.DROPS
    ) -> Floats:
        """A subject's certainty in each grade, drop by drop: (grades, drops).

        It is one indicator's (NaN if that is missing), or the weighted sum over those that are known.
        """
        row, random = self.subjects.find(subject), np.random.default_rng(self.seed)
        weights = self.scheme.weights * ~self.missing[row]
        if indicator is not None:
            weights = np.eye(len(weights))[self._column(indicator)]
        total = np.zeros((len(self.scheme.grades), drops))
        for j in np.flatnonzero(weights):
            each, value = self.scheme.indicators[j], self.values[row, j]
            total += weights[j] * certainty_by_grade(each, value, self._cloud_shape, drops, random)
        return total

    def hopfield_patterns(self, subject: int | str) -> tuple[Floats, Floats]:
        """The network's state before and after, from -1 to 1: (indicators, grades), NaN at weight 0.

        A missing value starts with no neuron lit. A tied start is not run, and stays as it was.
        """
        row, counting = self.subjects.find(subject), self.scheme.weights > 0
        own = self.parameters
        parameters = own if isinstance(own, hopfield.HopfieldParameters) else hopfield.HopfieldParameters()
        before = hopfield.evidence(self.scheme, self.values[[row]], parameters, DEFAULT_SEED)
        after = before.copy()
        if hopfield.decide(before, self.scheme.weights, parameters).leaders.sum() <= 1:
            after[:, counting] = hopfield.settle(before[:, counting], parameters)
        before[:, ~counting] = after[:, ~counting] = np.nan
        return before[0], after[0]

    def _content(self) -> dict[str, object]:
        return {
            "illustrative": self.illustrative,
            "rule": self.rule,
            "parameters": self.parameters,
            "weight_change": self.weight_change,
            "levels": [{"grade": each.name, "description": each.description} for each in self.scheme.grades],
            "weights": weights_document(self.scheme),
            "grades": [self.explain(row) for row in range(len(self.subjects))],
        }

    @cached_property
    def _cloud_shape(self) -> CertaintyParameters:
        return msgspec.convert(msgspec.structs.asdict(self.parameters), CertaintyParameters)

    @cached_property
    def _own_grades(self) -> Ints:
        indicators = enumerate(self.scheme.indicators)
        return np.column_stack([each.own_grade(self.values[:, j]) for j, each in indicators])

    @cached_property
    def _middles(self) -> list[list[float]]:
        middles = np.arange(1.0, len(self.scheme.grades) + 1)
        return [each.value_at(middles).tolist() for each in self.scheme.indicators]

    def _column(self, indicator: str) -> int:
        for column, each in enumerate(self.scheme.indicators):
            if each.name == indicator:
                return column
        raise CostgradeError("unknown-indicator", f"No indicator is called '{indicator}'.")

    def _name(self, grade: int) -> str | None:
        return None if grade == UNDECIDED else self.scheme.grade_names[grade]

    def _named(self, grades: Ints) -> list[str | None]:
        return list(map(self._name, grades.tolist()))

    def _groups(self, row: int) -> list[GroupGrade]:
        profile = self.assessment.profile
        lowest, highest = profile.lowest_score[row], profile.highest_score[row]
        return list(
            map(
                GroupGrade,
                (node.key for node in self.scheme.group_nodes),
                self._named(profile.grade[row]),
                map(_known, np.where(lowest == highest, lowest, np.nan).tolist()),
                self._named(profile.lowest[row]),
                self._named(profile.highest[row]),
            )
        )

    def _lifts(self, row: int) -> list[Lift]:
        if self.lifts is None:
            return []
        following = int(self.assessment.overall.grade[row]) + 1
        values, alone, together, own = (
            array[row].tolist()
            for array in (self.values, self.lifts.alone, self.lifts.together, self._own_grades)
        )
        return [
            Lift(
                self.scheme.indicators[j].name,
                values[j],
                self.scheme.grade_names[own[j]],
                _known(alone[j]),
                self._middles[j][following] if together[j] else None,
            )
            for j in self.lifts.ranked(row).tolist()
        ]


def weights_document(scheme: Scheme) -> list[dict[str, object]]:
    """Every node's weight among its siblings and overall, for JSON."""
    return [
        {
            "path": node.key,
            "kind": "group" if node.is_group else "indicator",
            "local": local,
            "overall": overall,
        }
        for node, local, overall in zip(
            scheme.nodes, scheme.local_weights, scheme.overall_weights, strict=True
        )
    ]


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
