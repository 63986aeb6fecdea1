"""Find the table on a sheet: its header, and the rows and columns that belong to it."""

import re
from collections.abc import Sequence

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import column_letters
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import listing
from costgrade.tables.cells import Cell, Grid, Line, cell_text, check_size, is_missing, key
from costgrade.tables.clutter import has_number, without_clutter
from costgrade.tables.numbers import read_number
from costgrade.tables.table import Column, Table
from costgrade.tables.units import is_unit

_LINES_SEARCHED = 200


def build_table(grid: Grid, fingerprint: Fingerprint, *, from_python: bool = False) -> Table:
    """A table made in Python has its header first, and no titles or units row."""
    if not grid.lines:
        raise CostgradeError(
            "empty-table", "There is nothing here.", "Check that it is the right table.", grid.origin
        )
    start = 0 if from_python else _header_index(grid)
    header, body = grid.lines[start], grid.lines[start + 1 :]
    names = _names(header)
    units: dict[int, str] = {}
    if not from_python:
        if start and grid.lines[start - 1].number == header.number - 1:
            names = _with_upper_header(names, grid.lines[start - 1], body)
        if body and _is_second_header(names, body, grid):
            names, units = _with_lower_header(names, body[0], grid)
            body = body[1:]
    body, notices = without_clutter(grid, header, body)
    if grid.delimiter:
        _check_overflow(grid, header, body)
    check_size(len(body), len(names), grid.origin)
    names, unheaded = _with_unheaded(names, body, grid)
    _check_distinct(names, header, grid)
    columns = {
        name: Column(
            column + 1,
            [line.cell(column) for line in body],
            units.get(column, ""),
            frozenset(number for number, merged_column in grid.merged if merged_column == column),
        )
        for column, name in sorted(names.items())
    }
    numbers = [line.number for line in body]
    if hidden := [number for number in numbers if number in grid.hidden_rows]:
        message = f"Hidden rows are read like the others: {listing(map(str, hidden))}. Delete any that do not belong."
        notices.append(Notice("hidden-rows", message, "warning", grid.place(hidden[0])))
    point = from_python or grid.delimiter == ","
    return Table(
        grid.origin,
        columns,
        header.number,
        numbers,
        fingerprint,
        "." if point else None,
        (*notices, *unheaded),
    )


def _names(line: Line) -> dict[int, str]:
    return {column: " ".join(cell_text(cell).split()) for column, cell in enumerate(line.cells) if cell != ""}


def _header_index(grid: Grid) -> int:
    """The widest line of text above the first full row of data."""
    lines = grid.lines[:_LINES_SEARCHED]
    widths = [0 if _is_preamble(line) else len(line.filled()) for line in lines]
    numeric = [has_number(line) for line in lines]
    widest = max(widths)
    full = [index for index, width in enumerate(widths) if 2 * width > widest]
    if not any(numeric[index] for index in full):
        return next((index for index in full if widths[index] >= max(widest - 1, min(widest, 2))), 0)
    best = None
    for index in range(len(lines)):
        if numeric[index] and index in full:
            if best is not None and 3 * widths[best] >= 2 * widths[index] - 1 and best in full:
                return best
            if _heads_numbers(lines[index], lines[index + 1 :]) or (widths[index] == widest and best is None):
                break
        elif not numeric[index] and (best is None or _beats(index, best, lines, widths)):
            best = index
    if best is not None and widest == 2 and _heads_numbers(lines[best], lines[best + 1 :]):
        return best
    if _heads_numbers(lines[index], lines[index + 1 :]):
        return index
    raise CostgradeError(
        "no-header",
        "There is no row of column names above the numbers.",
        "Add one, with a name for every column.",
        grid.place(lines[next(index for index in full if numeric[index])].number),
    )


def _is_preamble(line: Line) -> bool:
    """'Prepared by:' beside a name, or a comment that its commas have split."""
    filled = line.filled()
    first = cell_text(filled[0])
    return (first.endswith(":") and len(filled) == 2 and not cell_text(filled[1]).endswith(":")) or bool(
        re.match(r"# (?!of )\w+ \w|[\w ]+: \w", first) and len(filled) > 1 and len(first) > 12
    )


def _beats(index: int, best: int, lines: Sequence[Line], widths: Sequence[int]) -> bool:
    """Of two equally wide lines the first wins, unless a blank row parts them."""
    parted = lines[index].number - lines[best].number > index - best
    return widths[index] > widths[best] or (widths[index] == widths[best] and parted)


def _holds_numbers(column: int, lines: Sequence[Line]) -> bool:
    cells = [cell for line in lines[:_LINES_SEARCHED] if not is_missing(cell_text(cell := line.cell(column)))]
    return 2 * sum(read_number(cell) is not None for cell in cells) > len(cells)


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and not is_missing(cell) and not read_number(cell)


def _heads_numbers(line: Line, below: Sequence[Line]) -> bool:
    return any(_is_word(cell) and _holds_numbers(column, below) for column, cell in enumerate(line.cells))


def _with_upper_header(names: dict[int, str], upper: Line, body: Sequence[Line]) -> dict[int, str]:
    """In a header of two rows, the upper one fills the gaps and tells repeated names apart."""
    above = _names(upper)
    if len(above) < 2 or has_number(upper):
        return names
    repeated = {name for name in names.values() if list(names.values()).count(name) > 1}
    joined = {column: name for column, name in above.items() if any(line.cell(column) != "" for line in body)}
    for column, name in names.items():
        group = above.get(max((left for left in above if left <= column), default=-1), "")
        joined[column] = f"{group} {name}".strip() if name in repeated else name
    return joined


def _is_second_header(names: dict[int, str], body: Sequence[Line], grid: Grid) -> bool:
    line = body[0]
    if has_number(line) or not _heads_numbers(line, body[1:]):
        return False
    first = min(names)
    label = key(cell_text(line.cell(first)))
    unlabelled = re.fullmatch(r"\W*(units?|text|name|单位)?\W*", label) or (line.number, first) in grid.merged
    return bool(unlabelled) or 2 * sum(is_unit(cell_text(cell)) for cell in line.cells) >= len(line.filled())


def _with_lower_header(
    names: dict[int, str], lower: Line, grid: Grid
) -> tuple[dict[int, str], dict[int, str]]:
    """The lower row holds units or, under a heading that spans columns, the rest of their names."""
    below = {
        column: name for column, name in _names(lower).items() if (lower.number, column) not in grid.merged
    }
    joined = dict(names)
    for column in below.keys() - names.keys():
        left = max((left for left in names if left < column), default=None)
        if left is not None:
            joined[column] = f"{names[left]} {below[column]}"
            joined[left] = f"{names[left]} {below.get(left, '')}".strip()
    units = {column: text.strip("()[]") for column, text in below.items() if not is_missing(text)}
    return joined, {column: unit for column, unit in units.items() if joined.get(column) == names.get(column)}


def _check_overflow(grid: Grid, header: Line, body: Sequence[Line]) -> None:
    """An unquoted delimiter inside a value shifts the rest of its row into the wrong columns."""
    width = len(header.cells)
    longer = [line for line in body if len(line.cells) > width]
    for line in longer:
        joined = ",".join(map(cell_text, line.cells))
        split_number = grid.delimiter == "," and re.search(r"(?<![\w.])[1-9]\d{0,2},\d{3}(?!\d)", joined)
        if any(line.cells[width:]) or (split_number and 2 * len(longer) <= len(body)):
            raise CostgradeError(
                "ragged-row",
                f"This row has {len(line.cells)} cells, but the header has {width}.",
                f"Put quotes around any value that contains {grid.delimiter!r}, or add the missing header.",
                grid.place(line.number),
            )


def _with_unheaded(
    names: dict[int, str], body: Sequence[Line], grid: Grid
) -> tuple[dict[int, str], list[Notice]]:
    """A column with no header is kept only at the left edge, where it labels the rows."""
    width = max((len(line.cells) for line in body), default=0)
    used = [
        column
        for column in range(width)
        if column not in names and any(line.cell(column) != "" for line in body)
    ]
    left = [column for column in used if column < min(names, default=0)]
    if left and 2 * sum(line.cell(left[-1]) != "" for line in body) >= len(body):
        names = {left[-1]: f"column {column_letters(left[-1] + 1)}", **names}
    return names, [
        Notice(
            "no-header",
            f"Column {column_letters(column + 1)} has no header, so it is left out. Give it one to use it.",
            "warning",
            grid.place(None, column),
        )
        for column in used
        if column not in names
    ]


def _check_distinct(names: dict[int, str], header: Line, grid: Grid) -> None:
    seen: dict[str, int] = {}
    for column, name in sorted(names.items()):
        first = seen.setdefault(key(name) if len(name) > 2 else name, column)  # d and D are different symbols
        if first != column:
            raise CostgradeError(
                "duplicate-header",
                f"Columns {column_letters(first + 1)} and {column_letters(column + 1)} are both headed '{name}'.",
                "Rename or delete one of them.",
                grid.place(header.number, column),
            )
