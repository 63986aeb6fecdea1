"""How grades agree with those that are known."""

import msgspec
import numpy as np

from costgrade.core.arrays import Ints
from costgrade.grading.rule import UNDECIDED

GROSS = 2
"""So many grades out is a gross error."""


class Agreement(msgspec.Struct, frozen=True):
    """Counts of the `subjects` with a known grade. One with no single grade is `ungraded`, and is never exact.

    `table` has a row for each known grade and a column for each grade given. `kappa` is Cohen's, with linear weights.
    """

    subjects: int
    exact: int
    gross: int
    ungraded: int
    kappa: float | None
    table: list[list[int]]


def grades_out(given: Ints, known: Ints) -> Ints:
    """The distance to the nearer end of each `known` pair of grades, or 0 between them."""
    return np.asarray(np.abs(given - np.clip(given, known[:, 0], known[:, 1])))


def agreement(given: Ints, known: Ints, grades: int) -> Agreement:
    told = known[:, 0] != UNDECIDED
    both = told & (given != UNDECIDED)
    given, known = given[both], known[both]
    out, table = grades_out(given, known), np.zeros((grades, grades), dtype=int)
    np.add.at(table, (np.clip(given, known[:, 0], known[:, 1]), given), 1)
    apart = np.abs(np.subtract.outer(range(grades), range(grades)))
    by_chance = (np.outer(table.sum(axis=1), table.sum(axis=0)) * apart).sum() / max(len(given), 1)
    return Agreement(
        subjects=int(told.sum()),
        exact=int((out == 0).sum()),
        gross=int((out >= GROSS).sum()),
        ungraded=int(told.sum() - both.sum()),
        kappa=float(1 - out.sum() / by_chance) if by_chance else None,
        table=table.tolist(),
    )
