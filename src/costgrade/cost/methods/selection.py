"""What the methods that choose drivers by t tests have in common."""

from enum import IntEnum

import numpy as np
from scipy.special import stdtrit

from costgrade.core.arrays import Floats, Ints
from costgrade.core.notices import Notice
from costgrade.core.text import pluralise
from costgrade.cost.methods.method import Problem
from costgrade.cost.methods.workings import Selection, Step

# As shares of the starting sum of squares: less than this is left of a dependent column, or of an exact fit.
DEPENDENT = 1e-10
EXACT = 1e-20


class Stop(IntEnum):
    NONE_PASSES = 0
    NO_FREEDOM = 1
    NO_CANDIDATES = 2
    EXACT_FIT = 3


_REASONS = {
    Stop.NONE_PASSES: "no remaining driver passes the test",
    Stop.NO_FREEDOM: "another driver would leave no degree of freedom",
    Stop.NO_CANDIDATES: "no independent driver remains",
    Stop.EXACT_FIT: "nothing is left to explain",
}


def critical_t(alpha: float, df: Ints | int) -> Floats:
    """The two-sided threshold."""
    return np.asarray(stdtrit(df, 1 - alpha / 2))


def t_from_share(signed_share: Floats, df: Ints | int) -> Floats:
    """t from the share of the residual sum of squares that a column removes, signed as its slope."""
    share = np.abs(signed_share)
    return np.asarray(np.sign(signed_share) * np.sqrt(df * share / np.maximum(1 - share, 1e-16)))


def first_largest(shares: Floats) -> Ints:
    """Along the last axis, with near ties going to the earlier column rather than to rounding."""
    return np.asarray(np.argmax(shares >= shares.max(axis=-1, keepdims=True) - 1e-12, axis=-1))


def labelled(problem: Problem, t_values: Floats) -> dict[str, float]:
    """NaN marks a column that was not a candidate."""
    return {term.label: float(t) for term, t in zip(problem.terms, t_values, strict=True) if not np.isnan(t)}


def conclude(steps: list[Step], stop: Stop, chosen: int) -> tuple[Selection, tuple[Notice, ...]]:
    notices = []
    if stop == Stop.NO_FREEDOM:
        message = (
            f"Selection stopped at {pluralise(chosen, 'driver')} because {_REASONS[stop]}. An equation with so few "
            "rows to spare fits them by luck; use a stricter test or fewer candidates."
        )
        notices.append(Notice("no-degrees-of-freedom", message))
    return Selection(tuple(steps), _REASONS[stop]), tuple(notices)
