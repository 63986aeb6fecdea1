"""Grade boundaries from observed values."""

import numpy as np

from costgrade.core.arrays import Floats


def equal_count_cuts(values: Floats, grades: int) -> Floats:
    """Rising cuts that split the values into groups as nearly equal as repeated values allow.

    Each cut lies midway between two neighbouring values. There must be `grades` different values or more.
    """
    distinct, counts = np.unique(values, return_counts=True)
    below = counts.cumsum()[:-1]
    gaps: list[int] = []
    for cut in range(1, grades):
        # Leave a gap for each cut still to come.
        first, last = gaps[-1] + 1 if gaps else 0, len(distinct) - grades + cut
        gaps.append(first + int(np.abs(below[first:last] - cut * len(values) / grades).argmin()))
    return np.asarray((distinct[gaps] + distinct[np.array(gaps) + 1]) / 2)


def group_means(values: Floats, cuts: Floats) -> Floats:
    """The mean of the values between each pair of rising `cuts`, and beyond the first and the last."""
    groups = np.searchsorted(cuts, values)
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))
