"""Notices: a cost that looks like a mistake, and a stated belief that the past programmes contradict."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from costgrade.core.arrays import as_matrix
from costgrade.core.notices import Notice
from costgrade.core.terms import LOGS_COST
from costgrade.core.text import counted, listing, number
from costgrade.methods.bayes.equation import Equation, posterior_equation
from costgrade.methods.method import Beliefs, Problem

_DOUBTED = 0.7
_MOST_NAMED = 3
_CONTRADICTED = 0.025
# The standard deviation of an open mind about one driver's effect, beside that of the costs.
_OPEN_MIND = 3.0


def doubted_rows(problem: Problem, equation: Equation) -> Iterator[Notice]:
    doubted = [row for row in np.argsort(-equation.doubt, kind="stable") if equation.doubt[row] > _DOUBTED]
    for row in doubted[:_MOST_NAMED]:
        costs = np.array([problem.y[row], *equation.line(problem.x[[row]])])
        actual, expected = np.exp(costs) if problem.form in LOGS_COST else costs
        yield Notice(
            "doubted-row",
            f"The cost of {problem.names[row]} is {number(actual)}, where the other programmes suggest about "
            f"{number(expected, 2)}, so it was given little weight. Check its cost and drivers for a slip.",
        )
    if others := [problem.names[row] for row in doubted[_MOST_NAMED:]]:
        yield Notice(
            "doubted-row",
            f"Also far from the equation and given little weight, {counted(len(others), 'programme')}: "
            f"{listing(others)}. Check for a slip, or for a driver that sets them apart.",
        )


def contradicted_beliefs(problem: Problem) -> Iterator[Notice]:
    """Fit again with an open mind about each driver that has a belief, so that only the data can object."""
    beliefs = problem.beliefs
    stated = (beliefs.signs != 0) | np.isfinite(beliefs.exponents)
    if not stated.any():
        return
    cost_spread = problem.y.std() if problem.form in LOGS_COST else 1.0
    wide = _OPEN_MIND * max(cost_spread, 1.0) / problem.x.std(axis=0)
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
