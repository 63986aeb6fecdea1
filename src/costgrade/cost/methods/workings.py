"""How a fit came about. Workings are shown to the user, and never saved with the model."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Step:
    """One pass of a selection. `t_values` are by term label; `action` is entered, removed or rejected."""

    term: str
    action: str
    t: float
    critical_t: float
    df: int
    t_values: dict[str, float]
    orthogonal_coefficient: float | None = None


@dataclass(frozen=True)
class Selection:
    steps: tuple[Step, ...]
    stopped_because: str


@dataclass(frozen=True)
class Tuning:
    """The inner held-out root mean squared error at each value tried, and the value taken."""

    parameter: str
    values: list[float]
    errors: list[float]
    chosen: float


@dataclass(frozen=True)
class Clustering:
    """The programmes of each cluster, its centre first."""

    clusters: list[list[str]]
    tuning: Tuning | None


@dataclass(frozen=True)
class Training:
    """The mean squared error on standardised cost at each epoch."""

    errors: list[float]


@dataclass(frozen=True)
class Posterior:
    """Each term's share of the explained variation, and each programme's chance of being a stray value."""

    importance: dict[str, float]
    outlier_probability: list[float]


Workings: TypeAlias = Selection | Tuning | Clustering | Training | Posterior
