"""Array types."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.str_]

DEFAULT_SEED = 0
_ELEMENTS_AT_ONCE = 2**19

# Arrays as a saved model holds them.
Vector: TypeAlias = list[float]
Matrix: TypeAlias = list[list[float]]


def as_matrix(rows: Matrix, width: int) -> Floats:
    """Keeps its two axes even with no rows or no columns, and refuses any other width."""
    return np.array(rows, dtype=float).reshape(len(rows), width)


def chunks(count: int, elements_each: int) -> Iterator[slice]:
    """Cut a batch into pieces that stay in the processor's cache, and so bound the memory too."""
    step = max(1, _ELEMENTS_AT_ONCE // max(elements_each, 1))
    return (slice(start, start + step) for start in range(0, count, step))
