"""Grade subjects against a scheme."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import field

from costgrade.core.arrays import DEFAULT_SEED, Bools
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.parameters import Parameters, parse_parameters
from costgrade.core.progress import Progress
from costgrade.core.text import listing, pluralise
from costgrade.grading.assess import Assessment, assess, trial_weights
from costgrade.grading.lifts import find_lifts
from costgrade.grading.ordinal import OrdinalParameters
from costgrade.grading.registry import DEFAULT_RULE, RULES, find_rule
from costgrade.grading.rule import UNDECIDED
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.io.files import InputFile
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.subjects import read_subjects
from costgrade.studies.grade_result import GradeResult
from costgrade.studies.grading_options import (
    NotIndicators,
    RuleName,
    SchemeInput,
    SchemeSheet,
    open_scheme,
    subjects_input,
)
from costgrade.studies.request import Option, Request, Seed, Settings, Sheet, documents

WEIGHT_CHANGE = 0.25
_NAMES_SHOWN = 5


class GradeRequest(Request[GradeResult], frozen=True, kw_only=True):
    study, arguments = "grade", ("scheme", "subjects")

    scheme: SchemeInput
    subjects: Annotated[
        InputFile,
        Option(
            "A column of names, then one for each indicator; or a result's subjects.", read=subjects_input
        ),
    ]
    rule: RuleName = DEFAULT_RULE
    parameters: Settings = field(default_factory=dict)
    compare: Annotated[bool, Option("Show every rule's grade side by side.")] = False
    explain: Annotated[tuple[str, ...], Option("Subjects to explain in full.", "NAME")] = ()
    weight_change: Annotated[float, Option("How far each weight may move when testing a grade.")] = (
        WEIGHT_CHANGE
    )
    ignore: NotIndicators = ()
    sheet: Sheet = None
    scheme_sheet: SchemeSheet = None
    seed: Seed = DEFAULT_SEED

    def compute(self, progress: Progress) -> GradeResult:
        scheme, subjects = open_scheme(self.scheme, self.scheme_sheet), getattr(self.subjects, "value", None)
        if not isinstance(subjects, Subjects):
            subjects = read_subjects(self.subjects, scheme, sheet=self.sheet, ignore=self.ignore)
        choices = self.options("rule", "parameters", "compare", "weight_change", "seed")
        return replace(
            grade_subjects(scheme, subjects, **choices), to_explain=tuple(map(subjects.find, self.explain))
        )


@documents(GradeRequest)
def grade(scheme: Source | Scheme, subjects: Source | Subjects, **options: Any) -> GradeResult:
    """Grade each subject against a scheme.

    Returns:
        A result with each subject's grade in `grades`, and `explain(name)` for the reasons.

    Example:
        >>> costgrade.grade("odas_illustrative_weighted.csv", "odas_illustrative_uavs.csv").grades
        ('III', 'II', 'I')
    """
    return GradeRequest.of(scheme=scheme, subjects=subjects, **options).run()


def grade_subjects(
    scheme: Scheme,
    subjects: Subjects,
    *,
    rule: str = DEFAULT_RULE,
    parameters: Mapping[str, object] | None = None,
    compare: bool = False,
    weight_change: float = WEIGHT_CHANGE,
    seed: int = DEFAULT_SEED,
) -> GradeResult:
    """`grade`, for inputs already read. Change them with `with_weights` and `with_values`, and call again."""
    if not 0 < weight_change < 1:
        raise CostgradeError(
            "bad-parameter",
            f"The weight change is {weight_change:g}.",
            "Give a share between 0 and 1, such as 0.25 for 25%.",
        )
    chosen = find_rule(rule)
    settings = parse_parameters(chosen.parameters, parameters or {}, rule)
    values = subjects.values_for(scheme)
    assessments = {
        rule: assess(scheme, values, chosen, settings, seed, trial_weights(scheme, weight_change, seed))
    }
    for other in RULES if compare else [DEFAULT_RULE]:
        if other != rule:
            assessments[other] = assess(scheme, values, RULES[other], _shared(settings, other), seed)
    origin = scheme.origin + subjects.origin
    ordinal = isinstance(settings, OrdinalParameters)
    result = GradeResult(
        scheme=scheme,
        subjects=subjects,
        values=values,
        rule=rule,
        parameters=settings,
        weight_change=weight_change,
        assessment=assessments[rule],
        lifts=find_lifts(scheme, values, assessments[rule], settings) if ordinal else None,
        compared={name: assessments[name] for name in RULES} if compare else {},
        illustrative=origin.illustrative,
        inputs=origin.inputs,
        seed=seed,
    )
    found = (*_beyond_the_ends(result), *_without_a_grade(result), *_disagreement(result, assessments))
    return replace(result, notices=(*origin.all_notices, *found))


def _shared(settings: Parameters, rule: str) -> Parameters:
    """Another rule's parameters, with the values of those that it has in common with the chosen rule."""
    shared: Parameters = msgspec.convert(msgspec.structs.asdict(settings), RULES[rule].parameters)
    return shared


def _named(result: GradeResult, chosen: Bools) -> str:
    return listing((result.subjects.names[row] for row in np.flatnonzero(chosen)), _NAMES_SHOWN)


def _beyond_the_ends(result: GradeResult) -> Iterator[Notice]:
    """A value past a stated end is often in the wrong unit."""
    beyond = np.zeros(result.values.shape, dtype=bool)
    for j in np.flatnonzero(result.scheme.weights):
        indicator = result.scheme.indicators[j]
        least, most = (indicator.start, indicator.end)[:: 1 if indicator.rising else -1]
        beyond[:, j] = result.values[:, j] < (-np.inf if least is None else least)
        beyond[:, j] |= result.values[:, j] > (np.inf if most is None else most)
    if beyond.any():
        cells = [
            (int(row), result.scheme.indicators[j].name, j) for row, j in np.argwhere(beyond)[:_NAMES_SHOWN]
        ]
        shown = [
            f"{name} of {result.subjects.names[row]} is {result.values[row, j]:g}" for row, name, j in cells
        ]
        count = int(beyond.sum())
        yield Notice(
            "beyond-scheme",
            f"The scheme's start or end is passed by {pluralise(count, 'value')}: "
            f"{'; '.join(shown)}{'; and more' if count > len(shown) else ''}. Check the units.",
            place=result.subjects.place(*cells[0][:2]),
        )


def _without_a_grade(result: GradeResult) -> Iterator[Notice]:
    gapped = np.asarray(result.missing.any(axis=1))
    undecided = result.assessment.overall.grade == UNDECIDED
    if gapped.any():
        names = [result.scheme.indicators[j].name for j in np.flatnonzero(result.missing.any(axis=0))]
        left_open = gapped & undecided
        if left_open.any():
            effect = f"That leaves the grade of {_named(result, left_open)} open: fill them in to settle it."
        else:
            effect = "No grade depends on them."
        if not RULES[result.rule].monotone:
            effect += (
                " That was found by trying the gaps in each grade in turn; only ordinal's bounds are exact."
            )
        yield Notice(
            "missing-values",
            f"Values of {listing(names, _NAMES_SHOWN)} are missing for {_named(result, gapped)}. {effect}",
            "warning" if left_open.any() else "note",
            result.subjects.place(
                int(result.missing[:, result.missing.any(axis=0).argmax()].argmax()), names[0]
            ),
        )
    led = result.assessment.verdicts.leaders.any(axis=1)
    if (tied := undecided & ~gapped & led).any():
        yield Notice("tie", f"{result.rule} finds a tie between grades for {_named(result, tied)}.")
    if (unsupported := undecided & ~gapped & ~led).any():
        yield Notice(
            "no-support", f"{result.rule} finds support for no grade for {_named(result, unsupported)}."
        )


def _disagreement(result: GradeResult, assessments: Mapping[str, Assessment]) -> Iterator[Notice]:
    ours, default = result.assessment.overall.grade, assessments[DEFAULT_RULE].overall.grade
    rows = np.flatnonzero((ours != default) & (ours != UNDECIDED) & (default != UNDECIDED))
    if rows.size:
        names = result.scheme.grade_names
        cases = (f"{result.subjects.names[r]} ({names[ours[r]]} against {names[default[r]]})" for r in rows)
        yield Notice(
            "rules-disagree",
            f"{result.rule} disagrees with the default rule, {DEFAULT_RULE}, on {listing(cases, _NAMES_SHOWN)}. "
            f"Unlike {DEFAULT_RULE}, it can lower a grade when an indicator improves.",
        )
