"""A rule applied to many subjects: at every level of the hierarchy, and allowing for missing values."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.grading import hopfield, ordinal
from costgrade.grading.rule import UNDECIDED, P, Rule, Verdicts
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Ratings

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

    def flipped(self, grades: int) -> "Standing":
        """For the grades in the opposite order."""
        ranks = (_flip(each, grades) for each in (self.grade, self.highest, self.lowest))
        grade, lowest, highest = ranks
        return Standing(
            grade, lowest, highest, grades + 1 - self.highest_score, grades + 1 - self.lowest_score
        )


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


class _Case(NamedTuple):
    """One way of filling the gaps."""

    values: Floats
    evidence: Floats


def missing_values(scheme: Scheme, values: Floats) -> Bools:
    """The gaps that matter: an indicator of weight 0 has none, unless it is critical."""
    return np.isnan(values) & scheme.counting


def stand_ins(scheme: Scheme, position: float) -> Floats:
    """For each indicator, a value that sets a gap at one position of the grade scale."""
    return np.array([indicator.stand_in(position) for indicator in scheme.indicators])


def evidence_of(
    scheme: Scheme, values: Floats, ratings: Ratings | None, rule: Rule[P], parameters: P, seed: int
) -> Floats:
    """For `values` with no gaps. Where raters gave scores, it is the mean of the evidence of each score.

    So their spread counts, and yet one rater's better score never does harm. An own grade is that of the mean score.
    """
    evidence = rule.evidence(scheme, values, parameters, seed)
    if ratings is None or rule is hopfield.RULE:
        return evidence
    scores = np.where(np.isnan(ratings.scores), values[ratings.subject], ratings.scores)
    pooled = ratings.mean(rule.evidence(scheme, scores, parameters, seed))
    return np.where(np.isnan(pooled) | rule.critical(scheme)[:, None], evidence, pooled)


def trial_weights(scheme: Scheme, change: float, seed: int) -> Floats:
    """Overall weights (trials, indicators) after moving every weight, at every level, by up to `change`."""
    factors = np.random.default_rng(seed).uniform(1 - change, 1 + change, (len(scheme.nodes), WEIGHT_TRIALS))
    # Draws go to nodes in the order of their names, so that the order of the scheme's rows changes nothing.
    ranks = np.argsort(np.argsort([node.key for node in scheme.nodes]))
    moved = scheme.among_siblings(scheme.local_weights * factors[ranks].T)
    return scheme.down_paths(moved)[:, scheme.leaves]


def assess(
    scheme: Scheme,
    values: Floats,
    rule: Rule[P],
    parameters: P,
    seed: int,
    trials: Floats | None = None,
    ratings: Ratings | None = None,
) -> Assessment:
    """Grade `values` (subjects, indicators). Stability needs `trials`, from `trial_weights`."""
    grades, ascending = len(scheme.grades), scheme.ascending
    # The two extremes bound a monotone rule exactly. Any other is tried with the gaps in each grade in turn.
    positions = [0.5, grades + 0.5] if rule.monotone else list(range(1, grades + 1))
    gaps = np.asarray(missing_values(scheme, values).any(axis=1))
    fillings = [stand_ins(ascending, position) for position in positions]
    size = min(max(_BLOCK // (values.shape[1] * grades), 32), 512)
    found: Assessment | None = None
    for start in range(0, len(values), size):
        block, rated = values[start : start + size], ratings and ratings.of(start, start + size)
        cases: list[_Case] = []
        for filling in fillings if gaps[start : start + size].any() else fillings[:1]:
            whole = np.where(np.isnan(block), filling, block)
            # Only gaps that matter vary, so that a subject without any has the same drops in every case.
            if cases:
                whole = np.where(gaps[start : start + size, None], whole, cases[0].values)
            cases.append(_Case(whole, evidence_of(ascending, whole, rated, rule, parameters, seed)))
        part = _assess_cases(ascending, cases, rule, parameters, trials)
        found = found or _room_for(part, len(values))
        _put(_flipped(part, grades) if scheme.best_first else part, found, start)
    assert found, "there is at least one subject"
    return found


def _assess_cases(
    scheme: Scheme, cases: list[_Case], rule: Rule[P], parameters: P, trials: Floats | None
) -> Assessment:
    critical, last = rule.critical(scheme), len(scheme.grades) - 1
    limits = [np.where(critical, scheme.own_grades(case.values), last) for case in cases if critical.any()]

    def decide(case: int, members: list[int] | slice) -> Verdicts:
        evidence, weights, binding = (
            cases[case].evidence[:, members],
            scheme.weights[members],
            critical[members],
        )
        found = rule.decide(evidence, weights / weights.sum(), parameters)
        if not binding.any():
            return found
        if rule.monotone:
            return ordinal.verdicts(np.minimum(found.support, evidence[:, binding].min(axis=1)))
        return _limited(found, limits[case][:, members].min(axis=1))

    verdicts = [decide(case, slice(None)) for case in range(len(cases))]
    overall = _standing(np.array([v.grade for v in verdicts]), np.array([v.score for v in verdicts]))
    shape = (len(cases), len(overall.grade), len(scheme.group_nodes))
    grades, scores = np.full(shape, UNDECIDED), np.full(shape, np.nan)
    for column, group in enumerate(scheme.group_nodes):
        members = list(group.members)
        for case in range(len(cases) if scheme.weights[members].any() else 0):
            found = decide(case, members)
            grades[case, :, column], scores[case, :, column] = found.grade, found.score
    stability = np.full(len(overall.grade), np.nan)
    if rule.pick and trials is not None:
        # A trial moves a monotone rule's support by no more than the weight that it moves.
        most = np.abs(trials - scheme.weights).sum(axis=1).max() / 2 + 1e-9 if rule.monotone else np.inf
        close = ~(np.min([each.margin for each in verdicts], axis=0) > most)
        picks = [rule.pick(case.evidence[close].transpose(2, 0, 1).copy() @ trials.T) for case in cases]
        for pick, limit in zip(picks, limits, strict=False):
            np.minimum(pick, limit[close].min(axis=1, keepdims=True), out=pick)
        stability[:] = 1
        stability[close] = np.all([pick == overall.grade[close, None] for pick in picks], axis=0).mean(axis=1)
        stability[overall.grade == UNDECIDED] = np.nan
    return Assessment(overall, verdicts[0], _standing(grades, scores), stability)


def _limited(found: Verdicts, limit: Ints) -> Verdicts:
    """No grade past the `limit`. That settles a tie if none of the tied grades is under it."""
    held = found.leaders.argmax(axis=1) >= limit
    ranks = np.arange(found.leaders.shape[1])
    leaders = np.where(held[:, None], ranks == limit[:, None], found.leaders)
    return replace(found, grade=np.where(held, limit, found.grade), leaders=leaders)


def _flip(ranks: Ints, grades: int) -> Ints:
    return np.where(ranks == UNDECIDED, UNDECIDED, grades - 1 - ranks)


def _flipped(found: Assessment, grades: int) -> Assessment:
    old = found.verdicts
    leaders, support, shares = old.leaders[:, ::-1], old.support[:, ::-1], old.shares[:, ::-1]
    verdicts = Verdicts(
        _flip(old.grade, grades), leaders, support, shares, grades + 1 - old.score, old.margin
    )
    return Assessment(found.overall.flipped(grades), verdicts, found.profile.flipped(grades), found.stability)


def _standing(grades: Ints, scores: Floats) -> Standing:
    """The bounds over the first axis, which holds the ways of filling the gaps."""
    highest = grades.max(axis=0)
    lowest = np.where(grades == UNDECIDED, highest, grades).min(axis=0)
    settled = np.where((grades == highest).all(axis=0), highest, UNDECIDED)
    return Standing(settled, lowest, highest, np.fmin.reduce(scores), np.fmax.reduce(scores))


Arrays = TypeVar("Arrays", bound=Assessment | Standing | Verdicts)


def _room_for(part: Arrays, count: int) -> Arrays:
    """Empty arrays like those of `part`, for `count` subjects. Joining the parts would hold everything twice."""
    made: dict[str, Any] = {}
    each: Any
    for name, each in vars(part).items():
        is_array = isinstance(each, np.ndarray)
        made[name] = np.empty((count, *each.shape[1:]), each.dtype) if is_array else _room_for(each, count)
    return replace(part, **made)


def _put(part: Arrays, whole: Arrays, start: int) -> None:
    each: Any
    for name, each in vars(part).items():
        if isinstance(each, np.ndarray):
            getattr(whole, name)[start : start + len(each)] = each
        else:
            _put(each, getattr(whole, name), start)
