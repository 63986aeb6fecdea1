"""Rows of text inside a table that are not data: headings, footnotes and repeated headers."""

import re
from collections.abc import Sequence

from costgrade.core.notices import Notice
from costgrade.core.text import listing
from costgrade.io.formats.cells import UNSAVED_FORMULA, Grid, SheetRow, cell_text, is_missing
from costgrade.io.formats.numbers import read_number

_FOOTNOTE = re.compile(r"(notes?|sources?|n\.?b\.?|注) ?\d?[:\uff1a]", re.IGNORECASE)
_ASSUMPTION = re.compile(r"(exchange|fx|inflation|escalation|discount) (rate|factor)s?\b.*", re.IGNORECASE)


def has_number(line: SheetRow) -> bool:
    return any(cell == UNSAVED_FORMULA or read_number(cell) for cell in line.cells)


def without_remarks(
    grid: Grid, header: SheetRow, body: Sequence[SheetRow]
) -> tuple[list[SheetRow], list[Notice]]:
    width = len(header.filled())
    end = _end_of_data(body, width)
    kept, remarks = [], []
    for index, line in enumerate(body):
        if index >= end or _is_remark(line, width):
            remarks.append(line)
        elif any(cell not in ("", header.cell(column)) for column, cell in enumerate(line.cells)):
            kept.append(line)
    return kept, left_out("text-row", remarks, "headings or notes", grid)


def left_out(code: str, lines: Sequence[SheetRow], what: str, grid: Grid) -> list[Notice]:
    if not lines:
        return []
    rows = listing((f"row {line.number} ('{label_of(line)[:40]}')" for line in lines), 6)
    return [Notice(code, f"Left out as {what}: {rows}.", "note", grid.place(lines[0].number))]


def label_of(line: SheetRow) -> str:
    return cell_text(line.cells[0] if line.cells[0] != "" else line.filled()[0])[:200]


def _end_of_data(body: Sequence[SheetRow], width: int) -> int:
    """Footnotes are the sparse lines of text, and stated assumptions, that follow a blank row at the end."""
    end = len(body)
    for index in range(len(body) - 1, 0, -1):
        line = body[index]
        count = len(line.filled())
        labelled = (label_of(line).endswith(":") and count <= 2) or _ASSUMPTION.fullmatch(label_of(line))
        if not labelled and (has_number(line) or 2 * count > width):
            break
        if line.number > body[index - 1].number + 1:
            end = index
    return end


def _is_remark(line: SheetRow, width: int) -> bool:
    label = label_of(line)
    if _FOOTNOTE.match(label):
        return True
    if len(line.cells) - line.cells.count("") == 1:
        return width > 1 and not has_number(line) and not is_missing(label)
    return label.startswith(("# ", "* ")) and not has_number(line)
