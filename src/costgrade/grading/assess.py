"""A rule applied to many subjects: at every level of the hierarchy, and allowing for missing values."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.grading.rule import UNDECIDED, P, Rule, Verdicts
from costgrade.grading.scheme import Scheme

WEIGHT_TRIALS = 1000
_BLOCK = 40_000
"""How many numbers of evidence are worked on at once: few enough to stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Standing:
    """Grades, counted from 0, and scores, with the bounds that missing values leave.

    `grade` is `UNDECIDED` where the bounds differ. With nothing missing the bounds coincide.
    """

    grade: Ints
    lowest: Ints
    highest: Ints
    lowest_score: Floats
    highest_score: Floats


@dataclass(frozen=True, eq=False)
class Assessment:
    """Arrays with a row for each subject.

    `verdicts` takes missing values at their worst. `profile` has a column for each of the scheme's
    `group_nodes`. `stability` is the share of trial weights that leave the grade as it is.
    """

    overall: Standing
    verdicts: Verdicts
    profile: Standing
    stability: Floats


def missing_values(scheme: Scheme, values: Floats) -> Bools:
    """The gaps that matter: an indicator of weight 0 has none."""
    return np.isnan(values) & (scheme.weights > 0)


def filled(scheme: Scheme, values: Floats, position: float) -> Floats:
    """The values with every gap set at one position of the grade scale."""
    stand_ins = [indicator.value_at(np.array([position]))[0] for indicator in scheme.indicators]
    return np.where(np.isnan(values), stand_ins, values)


def trial_weights(scheme: Scheme, change: float, seed: int) -> Floats:
    """Overall weights (trials, indicators) after moving every weight, at every level, by up to `change`."""
    factors = np.random.default_rng(seed).uniform(1 - change, 1 + change, (len(scheme.nodes), WEIGHT_TRIALS))
    # Draws go to nodes in the order of their names, so that the order of the scheme's rows changes nothing.
    ranks = np.argsort(np.argsort([node.key for node in scheme.nodes]))
    moved = scheme.among_siblings(scheme.local_weights * factors[ranks].T)
    return scheme.down_paths(moved)[:, scheme.leaves]


def assess(
    scheme: Scheme, values: Floats, rule: Rule[P], parameters: P, seed: int, trials: Floats | None = None
) -> Assessment:
    """Grade `values` (subjects, indicators). Stability needs `trials`, from `trial_weights`."""
    grades = len(scheme.grades)
    # The two extremes bound a monotone rule exactly. Any other is tried with the gaps in each grade in turn.
    positions = [0.5, grades + 0.5] if rule.monotone else list(range(1, grades + 1))
    gaps = np.asarray(missing_values(scheme, values).any(axis=1))
    first, *others = (filled(scheme, np.full(values.shape[1], np.nan), position) for position in positions)
    size = min(max(_BLOCK // (values.shape[1] * grades), 32), 512)
    parts = []
    for start in range(0, len(values), size):
        block, gapped = values[start : start + size], gaps[start : start + size]
        cases = [rule.evidence(scheme, np.where(np.isnan(block), first, block), parameters, seed)]
        for stand_ins in others if gapped.any() else ():
            cases.append(cases[0].copy())
            completed = np.where(np.isnan(block), stand_ins, block)[gapped]
            cases[-1][gapped] = rule.evidence(scheme, completed, parameters, seed)
        parts.append(_assess_cases(scheme, cases, rule, parameters, trials))
    return _joined(parts)


def _assess_cases(
    scheme: Scheme, cases: list[Floats], rule: Rule[P], parameters: P, trials: Floats | None
) -> Assessment:
    verdicts = [rule.decide(case, scheme.weights, parameters) for case in cases]
    overall = _standing(np.array([v.grade for v in verdicts]), np.array([v.score for v in verdicts]))
    shape = (len(cases), len(cases[0]), len(scheme.group_nodes))
    grades, scores = np.full(shape, UNDECIDED), np.full(shape, np.nan)
    for column, group in enumerate(scheme.group_nodes):
        members = list(group.members)
        weights = scheme.weights[members]
        for index, case in enumerate(cases if weights.any() else ()):
            found = rule.decide(case[:, members], weights / weights.sum(), parameters)
            grades[index, :, column], scores[index, :, column] = found.grade, found.score
    stability = np.full(len(cases[0]), np.nan)
    if rule.pick and trials is not None:
        kept = [
            rule.pick(case.transpose(2, 0, 1).copy() @ trials.T) == overall.grade[:, None] for case in cases
        ]
        stability = np.where(overall.grade == UNDECIDED, np.nan, np.all(kept, axis=0).mean(axis=1))
    return Assessment(overall, verdicts[0], _standing(grades, scores), stability)


def _standing(grades: Ints, scores: Floats) -> Standing:
    """The bounds over the first axis, which holds the ways of filling the gaps."""
    highest = grades.max(axis=0)
    lowest = np.where(grades == UNDECIDED, highest, grades).min(axis=0)
    settled = np.where((grades == highest).all(axis=0), highest, UNDECIDED)
    return Standing(settled, lowest, highest, np.fmin.reduce(scores), np.fmax.reduce(scores))


Arrays = TypeVar("Arrays", Assessment, Standing, Verdicts)


def _joined(parts: Sequence[Arrays]) -> Arrays:
    joined: dict[str, Any] = {}
    for field in fields(parts[0]):
        pieces = [getattr(part, field.name) for part in parts]
        joined[field.name] = np.concatenate(pieces) if isinstance(pieces[0], np.ndarray) else _joined(pieces)
    return type(parts[0])(**joined)
