"""The things to be graded."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.core.text import listing
from costgrade.grading.origin import Origin
from costgrade.grading.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Subjects:
    """`values` is (subjects, indicators), NaN where missing.

    From a file, `rows` holds each subject's place and `columns` each indicator's header cell.
    """

    names: tuple[str, ...]
    indicators: tuple[str, ...]
    values: Floats
    origin: Origin = field(default_factory=Origin)
    rows: tuple[Place, ...] = ()
    columns: Mapping[str, Place] = field(default_factory=dict)

    def __post_init__(self) -> None:
        values = np.array(self.values, dtype=float)
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    def __len__(self) -> int:
        return len(self.names)

    def find(self, subject: int | str) -> int:
        """A subject's row, from its row or its name."""
        if not isinstance(subject, str):
            return subject
        if subject not in self.names:
            remedy = f"Choose among {listing(self.names)}."
            raise CostgradeError("unknown-subject", f"No subject is called '{subject}'.", remedy)
        return self.names.index(subject)

    def place(self, row: int, indicator: str) -> Place | None:
        if not self.rows or indicator not in self.columns:
            return None
        header = self.columns[indicator]
        return Place(header.source, header.sheet, self.rows[row].row, header.column)

    def values_for(self, scheme: Scheme) -> Floats:
        """The values in the scheme's order. An indicator that the subjects lack is missing throughout."""
        values = np.full((len(self), len(scheme.indicators)), np.nan)
        for column, indicator in enumerate(scheme.indicators):
            if indicator.name in self.indicators:
                values[:, column] = self.values[:, self.indicators.index(indicator.name)]
        return values

    def with_values(self, subject: int | str, changes: Mapping[str, float | None]) -> "Subjects":
        """A copy with some of one subject's values changed. None makes a value missing."""
        values, row = self.values.copy(), self.find(subject)
        for name, value in changes.items():
            if name not in self.indicators:
                remedy = f"Choose among {listing(self.indicators)}."
                raise CostgradeError("unknown-indicator", f"No indicator is called '{name}'.", remedy)
            if value is not None and math.isinf(value):
                raise CostgradeError("bad-value", f"{name} is {value}.", "Give a finite number.")
            values[row, self.indicators.index(name)] = np.nan if value is None else value
        return replace(self, values=values)
