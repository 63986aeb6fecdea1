"""Two-valued terms that split the past programmes in the same way, and so can only be judged together."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats, Ints
from costgrade.cost.methods.method import Problem

_SAME = 1e-9


@dataclass(frozen=True)
class AliasedTerms:
    """For each term (p,), the first term of its set, and 1 or -1 as it runs with that one or against it."""

    leader: Ints
    direction: Floats

    @property
    def leaders(self) -> Ints:
        return np.unique(self.leader)

    @property
    def basis(self) -> Floats:
        """(p, sets): each set's one effect, shared equally among its terms."""
        member = self.leader[:, None] == self.leaders
        return np.asarray(member * self.direction[:, None] / member.sum(axis=0))

    def split_covariance(self, slopes: Floats, drivers: list[str]) -> Floats:
        """A covariance (p, p) that widens the range only for a row in which twins part company."""
        names = np.array(drivers, dtype=str)
        rivals = (self.leader[:, None] == self.leader) & (names[:, None] != names)
        apart = np.diag(rivals.sum(axis=1)) - rivals
        return np.asarray(apart * np.outer(slopes, slopes))


def find_twins(problem: Problem, z: Floats, spreads: Floats) -> AliasedTerms:
    """Sizes are twins only in one ratio, as with a change of units. A term with a stated belief has none."""
    correlations = z.T @ z / len(z)
    size, beliefs = problem.size_like, problem.beliefs
    unstated = (beliefs.signs == 0) & np.isnan(beliefs.exponents)
    sizes = np.outer(size, size) & (correlations > 0) & np.isclose(spreads[:, None], spreads)
    alike = (np.abs(correlations) > 1 - _SAME) & np.outer(unstated, unstated)
    alike &= sizes | np.outer(~size, ~size)
    np.fill_diagonal(alike, True)
    leader = np.array([row.argmax() for row in alike], dtype=np.intp)
    return AliasedTerms(leader, np.sign(correlations[np.arange(len(leader)), leader]))
