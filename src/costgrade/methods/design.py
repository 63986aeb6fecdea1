"""From drivers to terms, for the whole training set or afresh inside each of its resamples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.core.dataset import Dataset
from costgrade.core.errors import CannotFitError
from costgrade.core.terms import (
    LOGS_COST,
    LOGS_DRIVERS,
    Form,
    Level,
    Logged,
    Plain,
    Term,
    shifted_log,
    term_values,
)
from costgrade.methods.method import Batch
from costgrade.methods.scaling import centred_response, standard_scaler

MOST_TERMS = 1000
# Two columns whose correlation is this near to 1 are one quantity in two units, give or take rounding.
_COPY_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Design:
    """The usable terms of a dataset, x (n, p), and its cost on the form's scale, y (n,).

    `constant` names the drivers left out for not varying; `copies` maps each one left out to its original.
    """

    dataset: Dataset
    form: Form
    terms: tuple[Term, ...]
    x: Floats
    y: Floats
    constant: tuple[str, ...]
    copies: dict[str, str]

    @property
    def size_like(self) -> Bools:
        """Logged, and not a flag in other units (0 or one other value)."""
        return np.array(
            [
                isinstance(term, Logged) and (term.shift == 0 or not _two_valued(column))
                for term, column in zip(self.terms, self.x.T, strict=True)
            ],
            dtype=bool,
        )

    def resample(self, train: Ints, test: Ints, seed: int) -> tuple[Batch, Floats]:
        """Training sets (b, n) and their new rows (b, m), transformed by what each training set holds."""
        x, new = self.x.take(train, axis=0), self.x.take(test, axis=0)
        for column, values in self._columns_reaching_zero():
            x[..., column], new[..., column] = _relog(values[train], values[test])
        for columns in self._level_columns():
            seen = x[..., columns].any(axis=1, keepdims=True)
            unseen = ~(new[..., columns] * seen).any(axis=2, keepdims=True)
            new[..., columns] = np.where(unseen, seen / seen.sum(axis=2, keepdims=True), new[..., columns])
        return Batch(x, self.y[train], seed), new

    def _columns_reaching_zero(self) -> Iterator[tuple[int, Floats]]:
        """Only for these can a resample call for another transform than the whole set's."""
        for column, term in enumerate(self.terms):
            if _may_log(self.dataset, term.driver, self.form):
                values = self.dataset.rows.numbers[term.driver]
                if values.min() <= 0:
                    yield column, values

    def _level_columns(self) -> Iterator[list[int]]:
        for driver in self.dataset.rows.categories:
            if columns := [column for column, term in enumerate(self.terms) if term.driver == driver]:
                yield columns


def make_design(dataset: Dataset, form: Form) -> Design:
    terms = [term for driver in dataset.drivers for term in _terms_of(dataset, driver, form)]
    if len(terms) > MOST_TERMS:
        raise CannotFitError(
            "too-many-terms",
            f"The drivers and their category levels make {len(terms):,} columns; the limit is {MOST_TERMS:,}.",
            "Name fewer drivers with --drivers, or merge rare levels.",
        )
    x = term_values(terms, dataset.rows)
    y = np.log(dataset.cost) if form in LOGS_COST else dataset.cost
    z = standard_scaler(x)(x)
    varies = np.count_nonzero(z, axis=0) > 0
    originals = _originals(z, terms)
    kept = [column for column in _content_order(z, y, terms) if varies[column] and column not in originals]
    return Design(
        dataset,
        form,
        tuple(terms[column] for column in kept),
        np.ascontiguousarray(x[:, kept]),
        y,
        constant=tuple(term.driver for term, varying in zip(terms, varies, strict=True) if not varying),
        copies={terms[copy].driver: terms[original].driver for copy, original in originals.items()},
    )


def _may_log(dataset: Dataset, driver: str, form: Form) -> bool:
    return form in LOGS_DRIVERS and dataset.drivers[driver] == "number"


def _terms_of(dataset: Dataset, driver: str, form: Form) -> list[Term]:
    if dataset.drivers[driver] == "category":
        levels = np.unique(dataset.rows.categories[driver]).tolist()
        return [Level(driver, level, levels) for level in levels]
    if _may_log(dataset, driver, form):
        logged, shift, stand_in = _log_rule(dataset.rows.numbers[driver])
        if logged.item():
            return [Logged(driver, shift.item(), stand_in.item())]
    return [Plain(driver)]


def _log_rule(values: Floats) -> tuple[Bools, Floats, Floats]:
    """Whether to log each set of values (..., n), the shift that makes room for a zero, and the stand-in."""
    low = values.min(axis=-1, keepdims=True)
    is_flag = ((values == 0) | (values == 1)).all(axis=-1, keepdims=True)
    logged = np.logical_and(low >= 0, ~is_flag)
    half_smallest = np.where(values > 0, values, np.inf).min(axis=-1, keepdims=True) / 2
    stand_in = np.where(logged, half_smallest, 1.0)
    return logged, np.where(low == 0, stand_in, 0.0), stand_in


def _relog(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    logged, shift, stand_in = _log_rule(train)
    return (
        np.where(logged, shifted_log(train, shift, stand_in), train),
        np.where(logged, shifted_log(test, shift, stand_in), test),
    )


def _two_valued(column: Floats) -> bool:
    return bool(((column == column.min()) | (column == column.max())).all())


def _originals(z: Floats, terms: list[Term]) -> dict[int, int]:
    """Each numeric column that repeats an earlier one, and that earlier one.

    Two-valued columns often agree by chance in a small table, so none of them counts as a copy.
    """
    candidates = [column for column in range(len(terms)) if not _two_valued(z[:, column])]
    alike = np.abs(z[:, candidates].T @ z[:, candidates]) / len(z) > 1 - _COPY_TOLERANCE
    originals: dict[int, int] = {}
    for later, earlier in zip(*np.nonzero(np.tril(alike, -1)), strict=True):
        if candidates[earlier] not in originals:
            originals.setdefault(candidates[later], candidates[earlier])
    return originals


def _content_order(z: Floats, y: Floats, terms: list[Term]) -> list[int]:
    """An order that no change of units or of column order disturbs, so that ties always fall the same way.

    It looks at no cost beyond this training set's. Names settle only columns with the same content.
    """
    _, deviations = centred_response(y)
    strength = np.round(np.abs(deviations @ z) / (np.linalg.norm(deviations) * np.sqrt(len(z)) or 1.0), 9)
    skew = np.round((z * z * z).mean(axis=0), 9)
    return sorted(range(len(terms)), key=lambda j: (-strength[j], -skew[j], terms[j].label))
