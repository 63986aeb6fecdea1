"""The past rows as independent observations: a mean for each programme, and contrasts among its own rows."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.cost.methods.bayes import noise


@dataclass(frozen=True)
class Contrasts:
    """Helmert's transform within each programme. It gives one observation for each row, in the rows' own order.

    A programme's first row stands for its mean. Each later one stands for its difference from those before it.
    """

    groups: Ints
    order: Ints

    @classmethod
    def of(cls, groups: Ints, y: Floats) -> "Contrasts":
        """A programme's most unusual cost comes last, so that it disturbs one contrast alone."""
        sizes = np.bincount(groups)
        middle = y[np.lexsort([y, groups])][sizes.cumsum() - sizes + (sizes - 1) // 2]
        return cls(groups, np.lexsort([y, np.abs(y - middle[groups]), groups]))

    @property
    def sizes(self) -> Ints:
        """The number of rows in each row's programme."""
        return np.bincount(self.groups)[self.groups]

    @property
    def is_mean(self) -> Bools:
        return np.asarray(self._earlier() == 0)

    def __call__(self, values: Floats) -> Floats:
        """Transform values (n, k)."""
        if self.groups.max() + 1 == len(values):
            return values
        earlier, position = self._earlier(), np.argsort(self.order)
        sums = np.vstack([np.zeros(values.shape[1]), values[self.order].cumsum(axis=0)])
        start = position - earlier
        count = np.maximum(earlier, 1)[:, None]
        contrasts = (values - (sums[position] - sums[start]) / count) * np.sqrt(count / (count + 1))
        means = (sums[start + self.sizes] - sums[start]) / self.sizes[:, None]
        return np.asarray(np.where(earlier[:, None] == 0, means, contrasts))

    def _earlier(self) -> Ints:
        sizes = np.bincount(self.groups)
        return np.asarray(np.argsort(self.order) - (sizes.cumsum() - sizes)[self.groups])


@dataclass(frozen=True)
class Observations:
    """Standardised terms z (n, p) and centred costs y, after `Contrasts`.

    `within` is the ordinary variance among one programme's rows, and `gap_variance` (n,) what inferred drivers add.
    """

    z: Floats
    y: Floats
    is_mean: Bools
    sizes: Ints
    within: float
    gap_variance: Floats

    def error_sds(self, log_noise: Floats) -> Floats:
        """(3, s, n): for each kind of error and each of s noise levels, which are those of a row by itself."""
        total = np.exp(2 * log_noise)[:, None]
        within = np.minimum(self.within, total)
        variance = np.where(self.is_mean, total - within * (1 - 1 / self.sizes), within)
        return np.asarray(np.sqrt(noise.error_sds(np.log(variance) / 2) ** 2 + self.gap_variance))
