"""Rows inside a table that are not data: totals, headings, footnotes and repeated headers."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.notices import Notice
from costgrade.core.text import listing
from costgrade.tables.cells import UNSAVED_FORMULA, Grid, Line, cell_text, is_missing
from costgrade.tables.numbers import read_number

_TOTAL_WORDS = "totals?|totaal|totale|sum|summe|gesamt|итого|合计|总计|小计|合計"
_TOTAL = re.compile(rf"(grand |sub[- ]?|overall )?({_TOTAL_WORDS})( costs?| ?\(.*\))? ?:?", re.IGNORECASE)
_MAYBE_TOTAL = re.compile(rf"\b(sub)?({_TOTAL_WORDS})\b|^all\b", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(notes?|sources?|n\.?b\.?|注) ?\d?[:\uff1a]", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "average|avg|mean|平均": lambda values: values.mean(),
    "median": lambda values: float(np.median(values)),
    "min|minimum": lambda values: values.min(),
    "max|maximum": lambda values: values.max(),
    r"sd|st(andar)?d?\.? ?dev(iation)?": lambda values: values.std(ddof=1),
    "count": len,
}
_MOST_SUMMARY_ROWS = 10


def has_number(line: Line) -> bool:
    return any(cell == UNSAVED_FORMULA or read_number(cell) for cell in line.cells)


def without_clutter(grid: Grid, header: Line, body: Sequence[Line]) -> tuple[list[Line], list[Notice]]:
    width = len(header.filled())
    end = _end_of_data(body, width)
    kept: list[Line] = []
    remarks, totals = list(body[end:]), []
    section = 0
    for line in body[:end]:
        if line.cells == header.cells:
            continue
        if _is_remark(line, width):
            remarks.append(line)
            section = len(kept)
        elif _is_total(line, kept, section):
            totals.append(line)
            section = len(kept)
        else:
            kept.append(line)
    summaries = _summary_rows(kept)
    totals += summaries
    notices = [
        _left_out(code, sorted(lines), what, grid)
        for code, lines, what in (
            ("totals-row", totals, "totals or summaries"),
            ("text-row", remarks, "headings or notes"),
        )
        if lines
    ]
    return kept[: len(kept) - len(summaries)], notices


def _label(line: Line) -> str:
    return cell_text(next(cell for cell in line.cells if cell != ""))


def _end_of_data(body: Sequence[Line], width: int) -> int:
    """Footnotes are the sparse lines of text that follow a blank row at the end."""
    end = len(body)
    for index in range(len(body) - 1, 0, -1):
        line = body[index]
        count = len(line.filled())
        if not (_label(line).endswith(":") and count <= 2) and (has_number(line) or 2 * count > width):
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


def _is_total(line: Line, kept: Sequence[Line], section: int) -> bool:
    """'Total' always is one. 'Total Recall' or 'Fighters total' is one only if it adds up."""
    label = _label(line)
    if _TOTAL.fullmatch(label):
        return True
    return bool(_MAYBE_TOTAL.search(label)) and any(
        _share_matching(line, above, np.sum) > 0.5 for above in (kept[section:], kept)
    )


def _summary_rows(lines: list[Line]) -> list[Line]:
    """The closing rows whose numbers are the statistic that they name or, with no label, the sum."""
    start = len(lines)
    while start > max(3, len(lines) - _MOST_SUMMARY_ROWS) and _statistic(lines[start - 1], lines[0]):
        start -= 1
    for first in range(start, len(lines)):
        if all(
            (statistic := _statistic(line, lines[0]))
            and _share_matching(line, lines[:first], statistic) > 0.5
            for line in lines[first:]
        ):
            return lines[first:]
    return []


def _statistic(line: Line, first_row: Line) -> Callable[[Floats], float] | None:
    label_column = next(column for column, cell in enumerate(first_row.cells) if cell != "")
    if line.cell(label_column) == "" and all(map(read_number, line.filled())):
        return np.sum
    label = _label(line).rstrip(".:")
    return next(
        (apply for name, apply in _STATISTICS.items() if re.fullmatch(name, label, re.IGNORECASE)), None
    )


def _share_matching(line: Line, above: Sequence[Line], statistic: Callable[[Floats], float]) -> float:
    """The share of a line's numbers that equal the statistic of their column, under either decimal mark."""
    matches = []
    for column, cell in enumerate(line.cells):
        if reading := read_number(cell):
            values = np.array(
                [read[:2] for other in above if (read := read_number(other.cell(column)))], float
            )
            matches.append(
                len(values) > 1
                and any(
                    abs(statistic(values[:, mark]) - stated) <= 0.005 * abs(stated)
                    for mark, stated in enumerate(reading[:2])
                )
            )
    return sum(matches) / max(len(matches), 1)


def _left_out(code: str, lines: Sequence[Line], what: str, grid: Grid) -> Notice:
    rows = listing((f"row {line.number} ('{_label(line)[:40]}')" for line in lines), 6)
    return Notice(code, f"Left out as {what}: {rows}.", "note", grid.place(lines[0].number))
