"""Rows inside a table that are not data: totals, headings, footnotes and repeated headers."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.notices import Notice
from costgrade.core.text import listing
from costgrade.tables.cells import UNSAVED_FORMULA, Grid, Line, cell_text, is_missing
from costgrade.tables.numbers import read_number

_TOTAL_WORDS = "totals?|totaal|totale|sum|summe|gesamt|итого|合计|总计|小计|合計"
_TOTAL = re.compile(rf"(grand |sub[- ]?|overall )?({_TOTAL_WORDS})( ?\(.*\))? ?:?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(notes?|sources?|n\.?b\.?|注) ?\d?[:\uff1a]", re.IGNORECASE)
_MOST_FALSE_LEADS = (
    10  # each check reads every row above, so only the closing rows are checked after this many
)


class _Summary(NamedTuple):
    """A row is this summary if more than `share` of its numbers equal the statistic of their columns."""

    statistic: Callable[[Floats], float]
    share: float


_UNLABELLED_SUM = _Summary(np.sum, 0.7)
_SUMMARIES = {
    "sum": (rf".*\b(?:sub)?(?:{_TOTAL_WORDS})\b.*|all\b.*", _Summary(np.sum, 0.5)),
    "mean": ("average|avg|mean|平均", _Summary(np.mean, 0.0)),
    "median": ("median", _Summary(lambda values: float(np.median(values)), 0.0)),
    "least": ("min|minimum", _Summary(np.min, 0.7)),
    "most": ("max|maximum", _Summary(np.max, 0.7)),
    "spread": (r"sd|st(?:andar)?d?\.? ?dev(?:iation)?", _Summary(lambda values: values.std(ddof=1), 0.0)),
    "count": ("count", _Summary(len, 0.5)),
}
_SUMMARY_LABEL = re.compile(
    "|".join(f"(?P<{name}>{label})" for name, (label, _) in _SUMMARIES.items()), re.IGNORECASE
)


def has_number(line: Line) -> bool:
    return any(cell == UNSAVED_FORMULA or read_number(cell) for cell in line.cells)


def without_remarks(grid: Grid, header: Line, body: Sequence[Line]) -> tuple[list[Line], list[Notice]]:
    width = len(header.filled())
    end = _end_of_data(body, width)
    kept, remarks = [], []
    for index, line in enumerate(body):
        if index >= end or _is_remark(line, width):
            remarks.append(line)
        elif any(cell not in ("", header.cell(column)) for column, cell in enumerate(line.cells)):
            kept.append(line)
    return kept, left_out("text-row", remarks, "headings or notes", grid)


def without_totals(grid: Grid, body: Sequence[Line], *, summaries: bool) -> tuple[list[Line], list[Notice]]:
    """'Total' is always a total. 'Fighters total', 'Average' or 'Total Recall' is one only if its numbers agree."""
    kept: list[Line] = []
    totals: list[Line] = []
    section = false_leads = 0
    for index, line in enumerate(body):
        is_total = _TOTAL.fullmatch(_label(line)) is not None
        worth_checking = summaries and (
            false_leads < _MOST_FALSE_LEADS or index >= len(body) - _MOST_FALSE_LEADS
        )
        if not is_total and len(kept) > 1 and worth_checking and (summary := _claimed_summary(line, kept[0])):
            is_total = any(_agrees(line, above, summary) for above in (kept[section:], kept))
            false_leads += not is_total
        if is_total:
            totals.append(line)
            section = len(kept)
        else:
            kept.append(line)
    return kept, left_out("totals-row", totals, "totals or summaries", grid)


def left_out(code: str, lines: Sequence[Line], what: str, grid: Grid) -> list[Notice]:
    if not lines:
        return []
    rows = listing((f"row {line.number} ('{_label(line)[:40]}')" for line in lines), 6)
    return [Notice(code, f"Left out as {what}: {rows}.", "note", grid.place(lines[0].number))]


def _label(line: Line) -> str:
    return cell_text(line.cells[0] if line.cells[0] != "" else line.filled()[0])[:200]


def _end_of_data(body: Sequence[Line], width: int) -> int:
    """Footnotes are the sparse lines of text that follow a blank row at the end."""
    end = len(body)
    for index in range(len(body) - 1, 0, -1):
        line = body[index]
        count = len(line.filled())
        labelled = _label(line).endswith(":") and count <= 2 and not _TOTAL.fullmatch(_label(line))
        if not labelled and (has_number(line) or 2 * count > width):
            break
        if line.number > body[index - 1].number + 1:
            end = index
    return end


def _is_remark(line: Line, width: int) -> bool:
    label = _label(line)
    if _FOOTNOTE.match(label):
        return True
    if len(line.cells) - line.cells.count("") == 1:
        return width > 1 and not has_number(line) and not is_missing(label)
    return label.startswith(("# ", "* ")) and not has_number(line)


def _claimed_summary(line: Line, first_row: Line) -> _Summary | None:
    if found := _SUMMARY_LABEL.fullmatch(_label(line).rstrip(".:")):
        return _SUMMARIES[str(found.lastgroup)][1]
    label_column = next(column for column, cell in enumerate(first_row.cells) if cell != "")
    unlabelled = line.cell(label_column) == "" and all(map(read_number, line.filled()))
    return _UNLABELLED_SUM if unlabelled else None


def _agrees(line: Line, above: Sequence[Line], summary: _Summary) -> bool:
    matches = []
    for column, cell in enumerate(line.cells):
        if stated := read_number(cell):
            values = np.array(
                [read[:2] for other in above if (read := read_number(other.cell(column)))], float
            )
            with np.errstate(all="ignore"):
                found = (
                    [summary.statistic(under_mark) for under_mark in values.T] if len(values) > 1 else np.nan
                )
            matches.append(bool(np.isclose(found, stated[:2], rtol=0.005, atol=0).any()))
    return sum(matches) > summary.share * len(matches)
