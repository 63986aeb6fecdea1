"""Normal clouds: fuzzy quantities whose vagueness is itself uncertain.

>>> from costgrade.grading import clouds
>>> good = clouds.from_interval(75, 90)
>>> round(float(clouds.mean_certainty(good, 80)), 2)
0.92
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from costgrade.core.arrays import DEFAULT_SEED, Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.grading import quadrature

DIVISOR = 2.355
"""An interval's width in entropies at which neighbouring clouds cross with certainty one half."""
HE_RATIO = 0.1
DROPS = 2000


@dataclass(frozen=True)
class Cloud:
    """Expectation (the centre), entropy (the vagueness) and hyper-entropy (the doubt about that)."""

    ex: float
    en: float
    he: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, astuple(self))) or min(self.en, self.he) < 0:
            raise CostgradeError(
                "bad-cloud",
                f"({self.ex}, {self.en}, {self.he}) is not a cloud.",
                "Give three finite numbers, with En and He not below 0.",
            )


@dataclass(frozen=True)
class Drops:
    """Values drawn from a cloud, and the certainty that each belongs to it."""

    values: Floats
    certainty: Floats


WORDS = {
    "very low": Cloud(0.0, 0.103, 0.013),
    "low": Cloud(0.309, 0.064, 0.008),
    "medium": Cloud(0.5, 0.039, 0.005),
    "high": Cloud(0.691, 0.064, 0.008),
    "very high": Cloud(1.0, 0.103, 0.013),
}
"""Five words for importance, as clouds on a scale from 0 to 1."""


def forward(cloud: Cloud, drops: int = DROPS, seed: int | np.random.Generator = DEFAULT_SEED) -> Drops:
    """The forward generator: each drop has a spread of its own, drawn around En.

    Args:
        cloud: The cloud.
        drops: How many to draw.
        seed: That of the random draws, or a NumPy generator.

    Returns:
        The drops' `values`, and the `certainty` of each.

    Example:
        >>> round(float(clouds.forward(clouds.Cloud(80, 5, 0.5)).values.mean()))
        80
    """
    random = np.random.default_rng(seed)
    spread = random.normal(cloud.en, cloud.he, drops)
    standard = random.standard_normal(drops)
    return Drops(cloud.ex + spread * standard, np.exp(-0.5 * standard**2))


def backward(values: ArrayLike) -> tuple[Cloud, tuple[Notice, ...]]:
    """The backward generator: the cloud that a sample suggests.

    Args:
        values: Two or more finite numbers, such as raters' scores.

    Returns:
        The cloud, and a notice if the sample cannot show any He.

    Example:
        >>> cloud, notices = clouds.backward([70, 80, 80, 90])
        >>> cloud.ex, round(cloud.en, 2), round(cloud.he, 2)
        (80.0, 6.27, 5.23)
    """
    sample = np.asarray(values, dtype=float).ravel()
    if len(sample) < 2 or not np.isfinite(sample).all():
        raise CostgradeError("bad-sample", "A cloud needs two or more values, all of them finite.")
    ex = float(sample.mean())
    en = math.sqrt(math.pi / 2) * float(np.abs(sample - ex).mean())
    excess = float(sample.var(ddof=1)) - en**2
    if excess >= 0:
        return Cloud(ex, en, math.sqrt(excess)), ()
    message = "The sample's variance is below En squared, as is common with few values, so He is taken as 0."
    return Cloud(ex, en, 0.0), (Notice("no-hyper-entropy", message, "note"),)


def from_interval(
    start: float,
    end: float,
    *,
    divisor: float = DIVISOR,
    he_ratio: float = HE_RATIO,
    he: float | None = None,
) -> Cloud:
    """The cloud of an interval.

    Args:
        start: One end.
        end: The other.
        divisor: The interval's width over En.
        he_ratio: He over En.
        he: A constant He, in place of `he_ratio`.

    Returns:
        A cloud centred on the interval.

    Example:
        >>> clouds.from_interval(60, 90, divisor=6)
        Cloud(ex=75.0, en=5.0, he=0.5)
    """
    if not divisor > 0:
        raise CostgradeError("bad-cloud", f"The divisor is {divisor}.", "Give one above 0.")
    en = abs(end - start) / divisor
    return Cloud((start + end) / 2, en, he_ratio * en if he is None else he)


def weighted(clouds: Sequence[Cloud], weights: ArrayLike) -> Cloud:
    """The weighted mean of Ex, of En and of He.

    Args:
        clouds: One or more clouds.
        weights: A relative weight for each.

    Returns:
        The weighted cloud.

    Example:
        >>> clouds.weighted([clouds.Cloud(0, 1, 0), clouds.Cloud(4, 5, 1)], [3, 1])
        Cloud(ex=1.0, en=2.0, he=0.25)
    """
    shares = np.asarray(weights, dtype=float)
    if shares.shape != (len(clouds),) or not (np.all(shares >= 0) and 0 < shares.sum() < math.inf):
        raise CostgradeError(
            "bad-weight", "Each cloud needs one weight of 0 or more, and some weight must be above 0."
        )
    return Cloud(*np.average([astuple(cloud) for cloud in clouds], axis=0, weights=shares).tolist())


def average(clouds: Sequence[Cloud]) -> Cloud:
    """The plain mean of Ex, of En and of He.

    Args:
        clouds: One or more clouds.

    Returns:
        The average cloud.

    Example:
        >>> clouds.average([clouds.Cloud(0, 1, 0), clouds.Cloud(4, 5, 1)])
        Cloud(ex=2.0, en=3.0, he=0.5)
    """
    return weighted(clouds, np.ones(len(clouds)))


def mean_certainty(cloud: Cloud, values: ArrayLike) -> Floats:
    """The certainty of each value in the cloud, averaged over all drops by quadrature.

    Args:
        cloud: A cloud whose He is at most a third of its En.
        values: A number or an array.

    Returns:
        Certainties from 0 to 1, in the shape of `values`.

    Example:
        >>> clouds.mean_certainty(clouds.from_interval(75, 90), [75, 82.5]).round(2).tolist()
        [0.49, 1.0]
    """
    if not 0 <= cloud.he <= quadrature.MOST_HE_RATIO * cloud.en or cloud.en == 0:
        raise CostgradeError(
            "bad-cloud", "Quadrature needs En above 0 and He at most a third of En.", "Use drops instead."
        )
    return quadrature.mean_certainty(np.asarray(values, dtype=float) - cloud.ex, cloud.en, cloud.he)


def certainty_drops(
    cloud: Cloud, value: float, drops: int = DROPS, seed: int | np.random.Generator = DEFAULT_SEED
) -> Floats:
    """The certainty of one value in the cloud, drop by drop.

    Args:
        cloud: The cloud.
        value: The value.
        drops: How many to draw.
        seed: That of the random draws, or a NumPy generator.

    Returns:
        A certainty for each drop.

    Example:
        >>> round(float(clouds.certainty_drops(clouds.from_interval(75, 90), 80).mean()), 2)
        0.92
    """
    spread = np.random.default_rng(seed).normal(cloud.en, cloud.he, drops)
    return np.exp(-0.5 * ((value - cloud.ex) / spread) ** 2)


def distance(first: Cloud, second: Cloud) -> float:
    """What `drop_distance` comes close to with many drops, in closed form. He plays no part.

    Args:
        first: One cloud.
        second: The other.

    Returns:
        The distance, in the clouds' own unit.

    Example:
        >>> clouds.distance(clouds.Cloud(0.5, 0.1, 0.01), clouds.Cloud(0.75, 0.1, 0.01))
        0.25
    """
    shift, stretch = abs(first.ex - second.ex), abs(first.en - second.en)
    if stretch <= 1e-9 * shift:
        return shift
    ratio = shift / stretch
    return stretch * math.sqrt(2 / math.pi) * math.exp(-0.5 * ratio**2) + shift * math.erf(ratio / 2**0.5)


def drop_distance(first: Cloud, second: Cloud, drops: int = DROPS, seed: int = DEFAULT_SEED) -> float:
    """The mean distance between the two clouds' drops, sorted and paired.

    Args:
        first: One cloud.
        second: The other.
        drops: How many to draw from each.
        seed: That of the random draws.

    Returns:
        The distance, in the clouds' own unit.

    Example:
        >>> round(clouds.drop_distance(clouds.Cloud(5, 0.1, 0.01), clouds.Cloud(7, 0.1, 0.01)), 1)
        2.0
    """
    random = np.random.default_rng(seed)
    ours, theirs = (np.sort(forward(cloud, drops, random).values) for cloud in (first, second))
    return float(np.abs(ours - theirs).mean())


def similarity(first: Cloud, second: Cloud, scale: float = 1.0) -> float:
    """How alike two clouds are.

    Args:
        first: One cloud.
        second: The other.
        scale: The length of the scale that they lie on.

    Returns:
        1 for clouds that coincide, falling to 0 for clouds the whole `scale` apart.

    Example:
        >>> clouds.similarity(clouds.Cloud(50, 5, 0.5), clouds.Cloud(75, 5, 0.5), scale=100)
        0.75
    """
    return max(1 - distance(first, second) / scale, 0.0)
