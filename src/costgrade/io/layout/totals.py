"""Rows that summarise the others: totals, averages and the like."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, SupportsFloat

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.notices import Notice
from costgrade.io.formats.cells import Grid, SheetRow, cell_text
from costgrade.io.formats.numbers import read_number
from costgrade.io.layout.clutter import label_of, left_out

_SUM_WORDS = r"totals?|totaal|totale|sum|\w*summe|gesamt\w*|итого|合计|总计|小计|合計"
_MEAN_WORDS = r"averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|среднее|平均值?"
_TOTAL = re.compile(rf"(grand |sub[- ]?|overall )?({_SUM_WORDS})( ?\(.*\))? ?:?", re.IGNORECASE)
_SUM_LABEL = re.compile(rf".*\b(?:sub)?(?:{_SUM_WORDS})\b.*", re.IGNORECASE)
_STATISTIC = re.compile(r"correl(ation)?\b.*|(\w+ )?(percentile|quartile)( \w+)?", re.IGNORECASE)
# Each check reads every row above, so after this many that fail only the closing rows are checked.
_MOST_FALSE_LEADS = 10
_FEWEST_ABOVE_UNCLAIMED = 4


class _Summary(NamedTuple):
    """A row is this summary if more than `share` of its numbers equal one of the statistics of their columns."""

    statistics: Sequence[Callable[[Floats], SupportsFloat]]
    share: float
    tolerance: float = 0.005


def _variation(values: Floats, ddof: int) -> float:
    return float(values.std(ddof=ddof) / values.mean())


_SUM = _Summary([np.sum], 0.7)
_UNCLAIMED_SUM = _Summary([np.sum], 0.99, 1e-9)
_SUMMARIES = {
    "mean": (_MEAN_WORDS, _Summary([np.mean], 0.0)),
    "either": (
        rf".*\b(?:sub)?(?:{_SUM_WORDS}|{_MEAN_WORDS})\b.*|all\b.*|overall",
        _Summary([np.sum, np.mean], 0.5),
    ),
    "median": ("median", _Summary([np.median], 0.0)),
    "least": ("min|minimum|low|lowest", _Summary([np.min], 0.7)),
    "most": ("max|maximum|high|highest", _Summary([np.max], 0.7)),
    "spread": (
        r"sd|st(?:andar)?d?\.? ?dev(?:iation)?(?:\.?[ps])?",
        _Summary([np.std, partial(np.std, ddof=1)], 0.0),
    ),
    "variation": (
        r"c\.?v|coeff.* variation",
        _Summary([partial(_variation, ddof=ddof) for ddof in (0, 1)], 0.5, 0.02),
    ),
    "range": ("range", _Summary([np.ptp], 0.7)),
    "count": ("count|n", _Summary([len], 0.5)),
}
_SUMMARY_LABEL = re.compile(
    "|".join(f"(?P<{name}>{label})" for name, (label, _) in _SUMMARIES.items()), re.IGNORECASE
)


def without_totals(
    grid: Grid, body: Sequence[SheetRow], costs: Sequence[int], *, to_estimate: bool
) -> tuple[list[SheetRow], list[Notice]]:
    """'Total' is always a total. 'Fighters total', 'Average' or 'Total Recall' is one only if its numbers agree.

    `costs` are the columns headed as costs. Among rows `to_estimate` with none, an average is a design like any other.
    """
    summaries = not to_estimate or any(read_number(line.cell(cost)) for cost in costs for line in body)

    def certain(line: SheetRow, above: Sequence[SheetRow]) -> bool:
        return _TOTAL.fullmatch(label_of(line)) is not None or (
            summaries
            and (
                _is_statistic(line, grid, costs)
                or (line is body[0] and _numbers_the_columns(body))
                or (line is body[-1] and _is_exact_sum(line, above))
            )
        )

    return _sift(grid, body, certain, _claimed_summary if summaries else lambda line, first_row: None)


def without_sums(grid: Grid, body: Sequence[SheetRow]) -> tuple[list[SheetRow], list[Notice]]:
    """For rows that are indicators: those are often called 'Range' or 'Mean time', and may all have the same cuts."""

    def certain(line: SheetRow, above: Sequence[SheetRow]) -> bool:
        return _TOTAL.fullmatch(label_of(line)) is not None and len(_number_columns(line)) < 2

    def claimed(line: SheetRow, first_row: SheetRow) -> _Summary | None:
        return _SUM if _SUM_LABEL.fullmatch(label_of(line)) or _is_unlabelled(line, first_row) else None

    return _sift(grid, body, certain, claimed)


def _sift(
    grid: Grid,
    body: Sequence[SheetRow],
    certain: Callable[[SheetRow, Sequence[SheetRow]], bool],
    claimed: Callable[[SheetRow, SheetRow], _Summary | None],
) -> tuple[list[SheetRow], list[Notice]]:
    """Leave out the rows that are `certain`, and those whose numbers bear out the summary `claimed` for them."""
    kept: list[SheetRow] = []
    totals: list[SheetRow] = []
    section = false_leads = 0
    for index, line in enumerate(body):
        is_total = certain(line, kept)
        worth_checking = false_leads < _MOST_FALSE_LEADS or index >= len(body) - _MOST_FALSE_LEADS
        if not is_total and len(kept) > 1 and worth_checking and (summary := claimed(line, kept[0])):
            is_total = any(_agrees(line, above, summary) for above in (kept[section:], kept))
            false_leads += not is_total
        if is_total:
            totals.append(line)
            section = len(kept)
        else:
            kept.append(line)
    return kept, left_out("totals-row", totals, "totals or summaries", grid)


def _is_statistic(line: SheetRow, grid: Grid, costs: Sequence[int]) -> bool:
    """By a label that no programme has, or by its formulas. One with no cost may be a typical design to estimate."""
    if _STATISTIC.fullmatch(label_of(line)):
        return True
    if line.number not in grid.formulas.summarising or (
        costs and all(line.cell(cost) == "" for cost in costs)
    ):
        return False
    columns = _number_columns(line)
    return len(columns) > 1 and 2 * grid.formulas.by_row[line.number] > len(columns)


def _numbers_the_columns(body: Sequence[SheetRow]) -> bool:
    """A first row of 1, 2, 3, with a number even over the names."""
    texts = [cell_text(cell).strip("()") for cell in body[0].filled()]
    over_text = len(body) > 1 and len(_number_columns(body[1])) < len(body[1].filled())
    return over_text and len(texts) > 2 and texts == [str(count + 1) for count in range(len(texts))]


def _claimed_summary(line: SheetRow, first_row: SheetRow) -> _Summary | None:
    if found := _SUMMARY_LABEL.fullmatch(label_of(line).rstrip(".:")):
        return _SUMMARIES[str(found.lastgroup)][1]
    return _SUM if _is_unlabelled(line, first_row) else None


def _is_unlabelled(line: SheetRow, first_row: SheetRow) -> bool:
    label_column = next(column for column, cell in enumerate(first_row.cells) if cell != "")
    return line.cell(label_column) == "" and all(map(read_number, line.filled()))


def _is_exact_sum(line: SheetRow, above: Sequence[SheetRow]) -> bool:
    """Under any label, in any language. Small scores add up by chance, and a row with a gap may be one to estimate."""
    if len(above) < _FEWEST_ABOVE_UNCLAIMED:
        return False
    columns, usual = _number_columns(line), _number_columns(above[0])
    return (
        len(columns) > 1
        and any(len(cell_text(line.cell(column))) > 2 for column in columns)
        and all(abs(_value(line, column)) >= abs(_value(above[0], column)) for column in usual)
        and _agrees(line, above, _UNCLAIMED_SUM)
    )


def _number_columns(line: SheetRow) -> list[int]:
    return [column for column, cell in enumerate(line.cells) if read_number(cell)]


def _value(line: SheetRow, column: int) -> float:
    return float(np.fmax(*_readings(line, column)))


def _readings(line: SheetRow, column: int) -> tuple[float, float]:
    """The cell's value under each decimal mark."""
    read = read_number(line.cell(column))
    return read[:2] if read else (np.nan, np.nan)


def _agrees(line: SheetRow, above: Sequence[SheetRow], summary: _Summary) -> bool:
    """A formula may cover every row above, or leave out those that are still to be estimated."""
    columns = _number_columns(line)
    if not columns or len(above) < 2:
        return False
    values = np.array([[_readings(other, column) for column in columns] for other in above], float)
    filled = ~np.isnan(values).all(axis=2)
    complete = filled.all(axis=1)
    matches = sum(
        any(
            _matches(values[rows, position, mark], stated, summary)
            for rows in (filled[:, position], complete)
            for mark, stated in enumerate(_readings(line, column))
        )
        for position, column in enumerate(columns)
    )
    return matches > summary.share * len(columns)


def _matches(values: Floats, stated: float, summary: _Summary) -> bool:
    if len(values) < 2:
        return False
    with np.errstate(all="ignore"):
        found = [float(statistic(values)) for statistic in summary.statistics]
    return bool(np.isclose(found, stated, rtol=summary.tolerance, atol=0).any())
