"""Array types."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.str_]

DEFAULT_SEED = 0

# Arrays as a saved model holds them.
Vector: TypeAlias = list[float]
Matrix: TypeAlias = list[list[float]]


def as_matrix(rows: Matrix, width: int) -> Floats:
    """Keeps its two axes even with no rows or no columns, and refuses any other width."""
    return np.array(rows, dtype=float).reshape(len(rows), width)
