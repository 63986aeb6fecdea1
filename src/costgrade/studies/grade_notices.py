"""What a reader of grades should be told."""

from collections.abc import Iterator, Mapping

import numpy as np

from costgrade.core.arrays import Bools
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.text import listing, number, pluralise
from costgrade.grading.agreement import GROSS
from costgrade.grading.assess import Assessment
from costgrade.grading.registry import DEFAULT_RULE, RULES
from costgrade.grading.rule import UNDECIDED
from costgrade.studies.grade_result import GradeResult

_NAMES_SHOWN = 5


def find_notices(result: GradeResult, assessments: Mapping[str, Assessment]) -> Iterator[Notice]:
    yield from _far_indicators(result)
    yield from _beyond_the_ends(result)
    yield from _without_a_grade(result)
    yield from _disagreement(result, assessments)


def _far_indicators(result: GradeResult) -> Iterator[Notice]:
    """A majority can outvote one terrible indicator. One that is far better is only listed in the tables."""
    scheme, names = result.scheme, result.scheme.grade_names
    behind = -result.grades_ahead if scheme.best else np.abs(result.grades_ahead)
    rows = np.flatnonzero(behind.max(axis=1) >= GROSS)
    if not rows.size:
        return
    shown = rows[np.argsort(-behind[rows].max(axis=1), kind="stable")[:_NAMES_SHOWN]].tolist()
    cases = []
    for row in shown:
        columns = np.argsort(-behind[row], kind="stable")[: (behind[row] >= GROSS).sum()]
        own = (
            f"{scheme.indicators[j].name} is "
            + (grade if scheme.indicators[j].in_words else f"{number(result.values[row, j], 6)} ({grade})")
            for j in columns
            for grade in [names[result.own_grades[row, j]]]
        )
        cases.append(f"{result.subjects.names[row]} is {result.label(row)}, but {listing(own, 3)}")
    more = f" The same goes for {pluralise(len(rows) - len(shown), 'other subject')}." * (
        len(rows) > len(shown)
    )
    how = "worse than" if scheme.best else "from"
    yield Notice(
        "far-indicator",
        f"An indicator is two or more grades {how} its subject. {'. '.join(cases)}.{more} If such an indicator "
        "must not be outvoted, mark it critical in the scheme"
        + (f", or use {option('rule', 'worst')}." if scheme.best else "."),
        place=result.subjects.place(shown[0], scheme.indicators[behind[shown[0]].argmax()].name),
    )


def _named(result: GradeResult, chosen: Bools) -> str:
    return listing((result.subjects.names[row] for row in np.flatnonzero(chosen)), _NAMES_SHOWN)


def _beyond_the_ends(result: GradeResult) -> Iterator[Notice]:
    """A value past a stated end is often in the wrong unit."""
    beyond = np.zeros(result.values.shape, dtype=bool)
    for j in np.flatnonzero(result.scheme.counting):
        lower, upper = result.scheme.indicators[j].branches[0], result.scheme.indicators[j].branches[-1]
        least, most = lower.start if lower.rising else lower.end, upper.end if upper.rising else upper.start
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
            f"{'; '.join(shown)}{'; and more' if count > len(shown) else ''}. "
            "Each counts as in the grade at that end. Check the units, or add a grade for such values.",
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
    if RULES[result.rule].monotone:
        return
    ours, default = result.assessment.overall.grade, assessments[DEFAULT_RULE].overall.grade
    rows = np.flatnonzero((ours != default) & (ours != UNDECIDED) & (default != UNDECIDED))
    if rows.size:
        names = result.scheme.grade_names
        cases = (f"{result.subjects.names[r]} ({names[ours[r]]} against {names[default[r]]})" for r in rows)
        yield Notice(
            "rules-disagree",
            f"{result.rule} disagrees with the default rule, {DEFAULT_RULE}, on {listing(cases, _NAMES_SHOWN)}. "
            f"Unlike {DEFAULT_RULE}, it can move a grade one way when an indicator moves the other.",
        )
