"""Columns that give the cost away: other costs, parts that sum to it, and ratios of it.

An identity counts when it holds to the precision that the cells show, in nearly every row. An exact law with
coefficients of its own, such as 3 × mass^0.7, is no such identity.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costgrade.core.arrays import Bools, Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.options import option
from costgrade.core.precision import rounding_error, significant_digits
from costgrade.core.text import key, listing, words
from costgrade.cost.dataset import FEWEST_PAST_ROWS
from costgrade.io.formats.units import PER_CENT, is_money, same_unit, unit_in_header, without_year
from costgrade.io.layout.table import Table
from costgrade.io.meaning.drivers import DriverColumn

_MOST_ROWS = 40
_MOST_PARTS_TRIED = 14
_MOST_TOTALS_TRIED = 5
# One row in ten may have been typed over.
_SHARE_HOLDING = 0.9
# An identity must be this unlikely to hold by chance, over all those that were tried.
_BY_CHANCE = 1e-3
# Parts may be in thousands where the cost is in millions, or the other way round.
_PART_SCALES = (1.0, 1e-3, 1e3, 1e-6)
# A calculated column shows itself by having this many more digits than those that it came from.
_MORE_DIGITS = 3
_NOT_AN_AMOUNT = {"index", "factor", "price", "rate", "wage"}


@dataclass(frozen=True)
class _Column:
    """The known values of some past rows, NaN elsewhere."""

    header: str
    values: Floats
    unit: str | None

    @cached_property
    def rounding(self) -> Floats:
        """Small whole numbers are counts, and exact."""
        known = self.values[~np.isnan(self.values)]
        counts = (known % 1 == 0).all() and np.median(np.abs(known)) < 10
        return np.asarray(rounding_error(self.values) * (not counts) + 1e-11 * np.abs(self.values))

    @cached_property
    def digits(self) -> float:
        return float(np.nanmedian(significant_digits(self.values)))

    @cached_property
    def is_money(self) -> bool:
        return is_money(self.unit or "") or any(is_money(word.upper()) for word in self._tokens)

    @cached_property
    def says_derived(self) -> bool:
        """Whether it is headed as money, or as one thing against another."""
        return (
            self.is_money
            or self.unit in ("%", PER_CENT)
            or bool({"cost", "per", "/", "share", "%"} & set(self._tokens))
        )

    @property
    def _tokens(self) -> list[str]:
        return [*words(self.header), *(sign for sign in self.header if not sign.isalnum())]


def leaking_columns(
    table: Table, cost: str, costs: Floats, unit: str | None, columns: Mapping[str, DriverColumn]
) -> dict[str, str]:
    """The headers among `columns` that must not be drivers, each with the reason.

    `costs` are those under the header `cost`, in `unit`, and NaN in the rows to estimate.
    """
    past = np.flatnonzero(~np.isnan(costs))
    rows = past[:: -(-len(past) // _MOST_ROWS)]
    target = _Column(cost, costs[rows], unit)
    numeric = [
        _Column(header, column.numbers[rows], column.unit or unit_in_header(header))
        for header, column in columns.items()
        if column.kind == "number"
        and column.numbers is not None
        and len(np.unique(column.numbers[rows][~column.missing[rows]])) > 2
    ]
    reasons = {each.header: "is another cost" for each in numeric if _is_another_cost(each, target)}
    reasons |= dict(_sums(target, numeric))
    for suspects in _products(target, numeric):
        if not any(each.header in reasons for each in suspects) and (
            derived := _derived(table, target, suspects)
        ):
            others = listing(["the cost", *(f"'{each.header}'" for each in suspects if each is not derived)])
            reasons[derived.header] = f"is calculated from {others}"
    return reasons


def _is_another_cost(column: _Column, cost: _Column) -> bool:
    if "cost" in key(column.header):
        return not {"index", "factor"} & set(words(column.header))
    own, wanted = (without_year(each.unit or "") for each in (column, cost))
    return is_money(own) and same_unit(own, wanted) and not _NOT_AN_AMOUNT & set(words(column.header))


def _sums(cost: _Column, columns: list[_Column]) -> Iterator[tuple[str, str]]:
    """The parts of the cost; and any total that includes it, with that total's other parts."""
    while parts := _parts(cost.values, cost.rounding, columns):
        names = listing(f"'{each.header}'" for each in parts)
        reason = f"is a part of the cost ({names} add up to it)" if len(parts) > 1 else "repeats the cost"
        yield from ((each.header, reason) for each in parts)
        columns = [each for each in columns if not any(each is part for part in parts)]
    totals = [each for each in columns if _nearly_all(each.values > cost.values)]
    for total in sorted(totals, key=lambda each: np.nanmedian(each.values))[:_MOST_TOTALS_TRIED]:
        rest = [each for each in columns if each is not total]
        if parts := _parts(total.values - cost.values, total.rounding + cost.rounding, rest):
            yield total.header, "is a total that includes the cost"
            yield from ((each.header, f"adds up with the cost to '{total.header}'") for each in parts)


def _parts(whole: Floats, rounding: Floats, columns: list[_Column]) -> list[_Column]:
    """The fewest columns that add up to `whole`, or none. An empty cell is tried as 0."""
    for scale in _PART_SCALES:
        fitting = [
            each
            for each in columns
            if _nearly_all(~(scale * (np.abs(each.values) - each.rounding) > whole + rounding))
            and scale * np.nanmax(each.values) > 1e-3 * np.nanmedian(whole)
        ]
        if len(fitting) < (1 if scale == 1 else 2):
            continue
        values = scale * np.array([each.values for each in fitting])
        subsets = _subsets(np.nan_to_num(values), np.nan_to_num(whole))
        subsets = subsets[subsets.sum(axis=1) > (scale != 1)]
        slack = rounding + subsets @ np.nan_to_num([scale * each.rounding for each in fitting])
        errors = subsets @ np.nan_to_num(values) - whole
        holds = np.abs(errors) <= slack
        # A law with a small constant term is out by the same amount in every row, which rounding never is.
        offset = (np.ptp(errors, axis=1) <= 1e-3 * np.abs(errors).min(axis=1)) & (errors != 0).all(axis=1)
        offset &= (np.abs(errors) > 1e-3 * slack).all(axis=1)
        testable = holds | ~(np.isnan(whole) | (subsets @ np.isnan(values) > 0))
        found = _beyond_chance(holds, testable, slack / np.abs(whole).clip(1e-300), len(subsets)) & ~offset
        if found.any():
            best = min(subsets[found], key=sum)
            return [each for each, chosen in zip(fitting, best, strict=True) if chosen]
    return []


def _subsets(values: Floats, whole: Floats) -> Floats:
    """Rows of 0 and 1 that pick among the columns (k, n): every choice or, among many, that of least squares."""
    if len(values) <= _MOST_PARTS_TRIED:
        return np.asarray(np.arange(1, 2 ** len(values))[:, None] >> np.arange(len(values)) & 1, dtype=float)
    from scipy.optimize import nnls

    return np.asarray(nnls(values.T, whole, maxiter=100 * len(values))[0][None] > 0.5, dtype=float)


def _products(cost: _Column, columns: list[_Column]) -> Iterator[list[_Column]]:
    """Each column that is a multiple of the cost, and each pair whose product or quotient is."""
    columns = [each for each in columns if np.nanmin(each.values) > 0]
    if not columns:
        return
    logs = np.log([each.values for each in columns])
    slacks = np.array([_log_slack(each) for each in columns])
    log_cost, cost_slack = np.log(cost.values), _log_slack(cost)
    tried = 3 * len(columns) ** 2
    derived = np.array([each.says_derived for each in columns])
    # A partner must do more than make up for rounding.
    varies = np.nanstd(logs, axis=1) > 2 * np.nanmedian(slacks, axis=1)
    for index, column in enumerate(columns):
        if column.says_derived or column.digits >= cost.digits + 2 * _MORE_DIGITS:
            errors, slack = logs[[index]] - log_cost, slacks[[index]] + cost_slack
            if _is_constant(errors, slack, np.array([True]), tried)[0]:
                yield [column]
        named = derived | derived[index]
        for sign in (1, -1):
            errors, slack = logs[index] + sign * logs - log_cost, slacks[index] + slacks + cost_slack
            for other in np.flatnonzero(_is_constant(errors, slack, named, tried) & varies & varies[index]):
                if other > index or (sign < 0 and other != index):
                    yield [column, columns[other]]


def _log_slack(column: _Column) -> Floats:
    return np.asarray(-np.log1p(-np.minimum(column.rounding / column.values, 0.9)))


def _is_constant(errors: Floats, slack: Floats, any_factor: Bools, tried: int) -> Bools:
    """Whether each row of log `errors` (m, n) is one constant: a power of ten, unless `any_factor` will do."""
    known = ~np.isnan(errors)
    constant = _likeliest_constant(errors, slack)
    nearest_power = np.log(10) * np.rint(constant / np.log(10))
    found = np.zeros(len(errors), dtype=bool)
    for value, allowed, spare in ((nearest_power, True, 1), (constant, any_factor, 2)):
        holds = np.abs(errors - value[:, None]) <= spare * slack
        found |= allowed & _beyond_chance(holds, known, spare * slack, tried * spare**6)
    return found


def _likeliest_constant(errors: Floats, slack: Floats) -> Floats:
    """The median of each row's known values."""
    ranked = np.sort(errors, axis=1)
    return np.asarray(ranked[np.arange(len(errors)), np.count_nonzero(~np.isnan(slack), axis=1) // 2])


def _beyond_chance(holds: Bools, testable: Bools, relative_slack: Floats, tried: int) -> Bools:
    """For each of m identities, from the rows (m, n) in which it holds and those that can show whether it does."""
    count = holds.sum(axis=1)
    # By chance, a row comes within a given share of the cost about three times as often as that share.
    log_chance = np.log(np.where(holds, np.minimum(3 * relative_slack, 1), 1)).sum(axis=1)
    return np.asarray(
        (count >= np.maximum(FEWEST_PAST_ROWS, _SHARE_HOLDING * testable.sum(axis=1)))
        & (log_chance < np.log(_BY_CHANCE / tried))
    )


def _derived(table: Table, cost: _Column, suspects: list[_Column]) -> _Column | None:
    """Which column of an identity was calculated from the others. None if it is the cost, by an exact law."""
    if len(suspects) == 1:
        return suspects[0]
    named = [each for each in suspects if each.says_derived]
    longest, second, _ = sorted([cost, *suspects], key=lambda each: -each.digits)
    if longest.digits >= second.digits + _MORE_DIGITS:
        return None if longest is cost else longest
    if cost.digits >= sum(each.digits for each in suspects) - 1:  # a product that was never rounded
        return None
    in_money = [each for each in named if each.is_money]
    if len(in_money or named) == 1:
        return (in_money or named)[0]
    # A rounded column is the only one that the others give to its last digit.
    coarsest, finer, _ = sorted([cost, *suspects], key=lambda each: -np.nanmedian(_log_slack(each)))
    if np.nanmedian(_log_slack(coarsest)) > 4 * np.nanmedian(_log_slack(finer)):
        return None if coarsest is cost else coarsest
    first, other = (each.header for each in suspects)
    raise CostgradeError(
        "derived-column",
        f"The cost is the product or quotient of '{first}' and '{other}', to the digits shown. If one of them was "
        "calculated from the cost it gives the answer away, and the table does not show which.",
        f"Leave it out with {option('ignore')}. If both are known beforehand, choose them with {option('drivers')}.",
        table.place(header=other),
    )


def _nearly_all(holds: Bools) -> bool:
    return bool(holds.mean() >= _SHARE_HOLDING)
