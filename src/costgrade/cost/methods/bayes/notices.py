"""Notices: a cost that looks like a mistake, and a belief that the past programmes contradict."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from costgrade.core.arrays import Floats, as_matrix
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.text import listing, number, pluralise
from costgrade.cost.methods.bayes.equation import PosteriorEquation, posterior_equation
from costgrade.cost.methods.bayes.prior import presumed_signs
from costgrade.cost.methods.method import Beliefs, Problem
from costgrade.cost.methods.related import group_means
from costgrade.cost.methods.scaling import standard_scaler
from costgrade.cost.terms import LOGS_COST

_DOUBTED = 0.7
_MOST_NAMED = 3
_CONTRADICTED = 0.025
# The standard deviation of an open mind about one driver's effect, beside that of the costs.
_VAGUE_PRIOR_SD = 3.0
# A presumed direction is questioned on weaker evidence than a stated one: this chance of error is shared among
# the drivers. The effect must also be this share of the costs' spread.
_DISAGREES, _MATERIAL = 0.2, 0.1
_BARELY = 0.02


def doubted_rows(problem: Problem, equation: PosteriorEquation) -> Iterator[Notice]:
    doubted = [
        row
        for row in np.argsort(-equation.outlier_probability, kind="stable")
        if equation.outlier_probability[row] > _DOUBTED
    ]
    for row in doubted[:_MOST_NAMED]:
        costs = np.array([problem.y[row], *equation.line(problem.x[[row]])])
        actual, expected = np.exp(costs) if problem.form in LOGS_COST else costs
        yield Notice(
            "doubted-row",
            f"The cost of {problem.names[row]} is {number(actual)}, where the other programmes suggest about "
            f"{number(expected, 2)}. It has little weight in the equation, but the range allows for another like it. "
            f"If it is a slip, correct it or leave the row out with {option('exclude')}.",
        )
    if others := [problem.names[row] for row in doubted[_MOST_NAMED:]]:
        yield Notice(
            "doubted-row",
            f"Also far from the equation, and allowed for in the range, {pluralise(len(others), 'programme')}: "
            f"{listing(others)}. Check for a slip, or for a driver that sets them apart.",
        )


def contradicted_beliefs(problem: Problem) -> Iterator[Notice]:
    """Fit again with an open mind about each driver that has a belief, so that only the data can object."""
    beliefs = problem.beliefs
    stated = (beliefs.signs != 0) | np.isfinite(beliefs.exponents)
    if not stated.any():
        return
    cost_spread = problem.y.std() if problem.form in LOGS_COST else 1.0
    wide = _VAGUE_PRIOR_SD * max(cost_spread, 1.0) / problem.x.std(axis=0)
    open_mind = Beliefs(np.zeros(len(stated)), np.where(stated, 0.0, np.nan), np.where(stated, wide, np.nan))
    free = posterior_equation(replace(problem, beliefs=open_mind))
    sds, df = np.linalg.norm(as_matrix(free.spread.root, len(stated)), axis=0), free.spread.df
    for column in np.flatnonzero(stated):
        driver, slope = problem.terms[column].driver, free.line.slopes[column]
        sign, exponent = beliefs.signs[column], beliefs.exponents[column]
        found = f"{'an exponent' if problem.size_like[column] else 'a slope'} of about {number(slope, 2)}"
        if sign * slope < 0 and _implausible(slope, sds[column], df):
            yield Notice(
                "contradicted-sign",
                f"You stated that {driver} {'raises' if sign > 0 else 'lowers'} cost, but the past programmes "
                f"alone give it {found}. The estimate keeps to your sign; check that it is right.",
            )
        elif _implausible(slope - exponent, math.hypot(sds[column], beliefs.exponent_sds[column]), df):
            yield Notice(
                "contradicted-prior",
                f"You stated a prior exponent of {number(exponent)} for {driver}, but the past programmes alone "
                f"give it {found}. The estimate weighs both; check the prior, or widen it.",
            )


def _implausible(gap: float, sd: float, df: float) -> bool:
    return bool(abs(gap) / stdtrit(df, 1 - _CONTRADICTED) > sd)


def contradicted_defaults(problem: Problem, slopes: Floats, stray: Floats) -> Iterator[Notice]:
    """Where the past programmes alone point against the direction that is presumed of a driver.

    `slopes` are the fitted ones, and `stray` each row's chance of being a stray value. The data's own slopes come
    from least squares on the means of the other programmes, barely shrunk.
    """
    presumed, ordinary = presumed_signs(problem), group_means(stray, problem.groups) < 0.5
    x, y = (group_means(values, problem.groups)[ordinary] for values in (problem.x, problem.y))
    if not presumed.any() or len(y) < 3:
        return
    scaler = standard_scaler(x)
    z, y = scaler(x), y - y.mean()
    inverse = np.linalg.inv(z.T @ z + _BARELY * np.eye(z.shape[1]))
    alone = inverse @ z.T @ y
    df = len(y) - 1 - np.sum(z @ inverse * z)
    if df < 1:
        return
    errors = np.sqrt(np.diag(inverse) * np.sum((y - z @ alone) ** 2) / df)
    needed = stdtrit(df, 1 - _DISAGREES / np.count_nonzero(presumed)) * errors
    for column in np.flatnonzero(-presumed * alone > np.maximum(needed, _MATERIAL * y.std())):
        driver, exponent = problem.terms[column].driver, alone[column] / scaler.width[0, column]
        usual, found, sign = ("raise", "lower", "-") if presumed[column] > 0 else ("lower", "raise", "+")
        yield Notice(
            "contradicted-default",
            f"By default {driver} is presumed to {usual} cost, but the past programmes alone give it an exponent of "
            f"about {number(exponent, 2)}; the equation has {number(slopes[column], 2)}. If it does {found} cost, "
            f"say so with {option('signs', {driver: sign})}.",
            "warning" if slopes[column] / exponent < 0.5 else "note",
        )
