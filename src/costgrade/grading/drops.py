"""A scheme's clouds drop by drop, for drawing."""

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.grading import clouds
from costgrade.grading.indicator import Indicator
from costgrade.grading.max_certainty import CertaintyParameters, grade_clouds


def grade_drops(
    indicator: Indicator, shape: CertaintyParameters, drops: int, seed: int
) -> list[clouds.Drops]:
    """Each grade's drops, in the indicator's own units."""
    random = np.random.default_rng(seed)
    drawn = [clouds.forward(cloud, drops, random) for cloud in grade_clouds(indicator, shape)]
    return [clouds.Drops(indicator.from_axis(each.values), each.certainty) for each in drawn]


def certainty_by_grade(
    indicator: Indicator, value: float, shape: CertaintyParameters, drops: int, random: np.random.Generator
) -> Floats:
    """One value's certainty in each grade's cloud: (grades, drops)."""
    point = float(indicator.to_axis(np.array([value]))[0])
    return np.array(
        [clouds.certainty_drops(cloud, point, drops, random) for cloud in grade_clouds(indicator, shape)]
    )
