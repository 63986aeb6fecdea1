"""Least squares by QR on scaled columns."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats, Ints
from costgrade.core.errors import CannotFitError
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.text import listing, pluralise
from costgrade.cost.methods.method import Problem
from costgrade.cost.methods.scaling import standard_scaler
from costgrade.cost.terms import Level

# The share of a column's length that must be its own for it to count as independent.
_INDEPENDENT = 1e-9
_ROWS_A_COEFFICIENT = 3
_MOST_SUGGESTED = 5


@dataclass(frozen=True)
class Solution:
    """root' root is (X'X)⁻¹, the coefficients' covariance for a unit error variance."""

    coefficients: Floats
    root: Floats
    residuals: Floats
    leverage: Floats


def solve(x: Floats, y: Floats) -> Solution:
    """Regress y (n,) on independent columns x (n, p), with no intercept of its own."""
    lengths = np.linalg.norm(x, axis=0)
    q, r = np.linalg.qr(x / lengths)
    coefficients = np.linalg.solve(r, q.T @ y) / lengths
    return Solution(coefficients, np.linalg.inv(r).T / lengths, y - x @ coefficients, (q**2).sum(axis=1))


def solve_centred(x: Floats, y: Floats) -> tuple[float, Solution]:
    """The intercept, and the solution for the slopes. Centring first keeps digits that a column of ones loses."""
    solution = solve(x - x.mean(axis=0), y - y.mean())
    return float(y.mean() - x.mean(axis=0) @ solution.coefficients), solution


def independent_columns(problem: Problem, *, fixed: int, spare: int, method: str) -> Ints:
    """The columns for a method that fits them all, each category's commonest level being the reference.

    Refuses when they and `fixed` other coefficients leave fewer than `spare` rows over.
    """
    references: dict[str, int] = {}
    for column in np.argsort(-problem.x.sum(axis=0), kind="stable"):
        if isinstance(term := problem.terms[column], Level):
            references.setdefault(term.driver, int(column))
    candidates = [column for column in range(len(problem.terms)) if column not in references.values()]
    if len(candidates) + fixed + spare > len(problem.y):
        raise _too_many_drivers(problem, len(candidates), fixed + spare, method)
    return np.array(_independent(problem.x, candidates), dtype=np.intp)


def _independent(x: Floats, candidates: list[int]) -> list[int]:
    z = standard_scaler(x)(x) / np.sqrt(len(x))
    while True:
        own = np.abs(np.diag(np.linalg.qr(z[:, candidates], mode="r")))
        if (own > _INDEPENDENT).all():
            return candidates
        # Only the first is certain: QR fills its place with an arbitrary direction, which taints the rest.
        candidates = np.delete(candidates, np.argmax(own <= _INDEPENDENT)).tolist()


def _too_many_drivers(problem: Problem, columns: int, other_rows: int, method: str) -> CannotFitError:
    rows = len(problem.y)
    return CannotFitError(
        "too-few-rows",
        f"{method} needs {columns + other_rows} past programmes for {pluralise(columns, 'driver column')}, "
        f"and there are {rows}.",
        _remedy(problem, rows - other_rows),
    )


def _remedy(problem: Problem, room: int) -> str:
    suggested = _suggested_drivers(problem, min(room, _MOST_SUGGESTED))
    fewer = f", or try {option('drivers', suggested)}" if suggested else ""
    return f"Use a method that copes with few rows (bayes, gram-schmidt, pls or ridge){fewer}."


def _suggested_drivers(problem: Problem, room: int) -> list[str]:
    """Numeric drivers that each cut the leave-one-out error by a tenth, as many as the rows support."""
    numeric = [column for column, term in enumerate(problem.terms) if not isinstance(term, Level)]
    x, rows = problem.x[:, numeric], len(problem.y)
    # Each candidate is kept orthogonal to those chosen, so that all can be tried at once.
    z, residuals, leverage = standard_scaler(x)(x) / np.sqrt(rows), problem.y - problem.y.mean(), 1 / rows
    chosen: list[int] = []
    best = np.inf
    while len(chosen) < min(room, len(numeric), max(1, rows // _ROWS_A_COEFFICIENT - 1)):
        lengths = np.linalg.norm(z, axis=0)
        units = z / np.where(lengths > _INDEPENDENT, lengths, np.nan)
        trials = residuals[:, None] - units * (residuals @ units)
        held_out = trials / np.maximum(1 - leverage - units**2, _INDEPENDENT)
        errors = np.nan_to_num(np.linalg.norm(held_out, axis=0), nan=np.inf)
        if errors[column := int(errors.argmin())] >= 0.9 * best:
            break
        best, residuals, unit = errors[column], trials[:, column], units[:, [column]]
        z, leverage = z - unit @ (unit.T @ z), leverage + unit**2
        chosen.append(numeric[column])
    return [problem.terms[column].driver for column in chosen]


def column_notices(problem: Problem, used: Ints, coefficients: int) -> tuple[Notice, ...]:
    """Name what `independent_columns` left out beyond the reference levels, and say if it kept too much."""
    notices = []
    left_out = [term for column, term in enumerate(problem.terms) if column not in used]
    drivers = [term.driver for term in left_out]
    if labels := [t.label for t in left_out if not isinstance(t, Level) or drivers.count(t.driver) > 1]:
        notices.append(Notice("collinearity", f"Left out, as fixed by the other drivers: {listing(labels)}."))
    rows = len(problem.y)
    if len(used) > 1 and rows < _ROWS_A_COEFFICIENT * coefficients:
        message = (
            f"{rows} past programmes cannot support {coefficients} coefficients; about {_ROWS_A_COEFFICIENT} "
            f"programmes to each is the least that is usually asked. {_remedy(problem, len(used) - 1)}"
        )
        notices.append(Notice("too-many-drivers", message))
    return tuple(notices)
