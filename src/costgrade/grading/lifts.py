"""What holds each subject back under the ordinal rule, and what would lift it by one grade."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.grading import quadrature
from costgrade.grading.assess import Assessment
from costgrade.grading.ordinal import MAJORITY, OrdinalParameters, positions
from costgrade.grading.rule import UNDECIDED
from costgrade.grading.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Lifts:
    """Arrays of (subjects, indicators), for the indicators that fall short of the subject's next grade.

    `gain` is the support that an indicator would add on reaching the middle of that grade, and is 0 for
    the rest. `alone` is the value at which it lifts the subject by itself, or NaN if none does.
    `together` marks the fewest that lift the subject when all of them reach that middle.
    """

    gain: Floats
    alone: Floats
    together: Bools

    def ranked(self, row: int) -> Ints:
        """The indicators that hold one subject back, the greatest gain first."""
        return np.argsort(-self.gain[row], kind="stable")[: np.count_nonzero(self.gain[row])]


def find_lifts(
    scheme: Scheme, values: Floats, assessment: Assessment, parameters: OrdinalParameters
) -> Lifts:
    """Missing values stay at their worst, so a lift holds whatever they turn out to be."""
    grades, blur = len(scheme.grades), parameters.blur
    grade = assessment.overall.grade
    can_rise = (grade != UNDECIDED) & (grade < grades - 1)
    following = np.where(can_rise, grade + 1, 1)
    support = assessment.verdicts.support[np.arange(len(grade)), following]
    past_cut = positions(scheme, values) - (following[:, None] + 0.5)
    short = (past_cut < 0) & (scheme.weights > 0) & can_rise[:, None]

    rows, columns = np.nonzero(short)
    weights, reach = scheme.weights[columns], quadrature.share_below(past_cut[short], *blur)
    gain = np.zeros(values.shape)
    gain[short] = weights * (quadrature.share_below(np.array([0.5]), *blur) - reach)

    needed = reach + (0.5 - support[rows]) / weights
    at_best = quadrature.share_below(np.arange(grades, 0.0, -1), *blur)[following[rows]]
    enough = needed <= at_best
    rows, columns = rows[enough], columns[enough]
    alone = np.full(values.shape, np.nan)
    alone[rows, columns] = following[rows] + 0.5 + quadrature.offset_below(needed[enough], *blur, grades - 1)
    for column, indicator in enumerate(scheme.indicators):
        alone[:, column] = indicator.value_at(alone[:, column])
    return Lifts(gain, alone, _fewest(gain, MAJORITY - support))


def _fewest(gain: Floats, shortfall: Floats) -> Bools:
    order = np.argsort(-gain, axis=1, kind="stable")
    reached = np.take_along_axis(gain, order, axis=1).cumsum(axis=1) >= shortfall[:, None]
    count = np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, 0)
    return np.asarray((np.argsort(order, axis=1) < count[:, None]) & (gain > 0))
