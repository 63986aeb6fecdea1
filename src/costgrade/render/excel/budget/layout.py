"""The breakdown as rows of a sheet, with subtotals."""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import groupby
from typing import TypeAlias

from costgrade.programme.elements import Programme
from costgrade.render.excel.book import BOLD, CELL, RIGHT_ALIGNED, WRAPPED, Look, Sheet, text_width
from costgrade.render.excel.formulas import Formula, formula
from costgrade.render.excel.tables import decimals_format

Rows: TypeAlias = Sequence[tuple[int, Look]]
"""The row number and the emphasis of each line of the outline, and then of the total."""

_GROUP: Look = {**BOLD, "bg_color": "#F3F5F8"}
_TOTAL: Look = {**BOLD, "bg_color": "#DCE9F5", "top": 1}


def money_look(decimals: int) -> Look:
    shown = decimals_format(decimals)
    return {**CELL, **RIGHT_ALIGNED, "num_format": f'{shown};-{shown};"-"'}


def label_width(programme: Programme) -> float:
    return min(max(24, *(text_width(line.label) + 2 * line.depth + 3 for line in programme.outline)), 60)


def outline_rows(sheet: Sheet, programme: Programme, top: int) -> Rows:
    """Write the names down the first column."""
    rows = []
    for row, line in enumerate(programme.outline, top):
        rows.append((row, _GROUP if line.is_group else {}))
        look = {**CELL, **WRAPPED, **rows[-1][1], "align": "left", "indent": min(line.depth, 15)}
        sheet.put(row, 0, line.label, look)
    sheet.put(top + len(rows), 0, "Total", {**CELL, **_TOTAL})
    return [*rows, (top + len(rows), _TOTAL)]


def element_cells(
    sheet: Sheet, programme: Programme, rows: Rows, column: int, values: Mapping[str, Formula], look: Look
) -> dict[str, Formula]:
    places = zip(programme.outline, rows, strict=False)
    return {
        line.name: sheet.put(row, column, values[line.name], look)
        for line, (row, _) in places
        if not line.is_group
    }


def subtotalled(
    sheet: Sheet, programme: Programme, rows: Rows, column: int, values: Mapping[str, Formula], look: Look
) -> Formula:
    """Write each element's value, and each group's sum. Returns the total."""
    return add_up(
        sheet, programme, rows, column, element_cells(sheet, programme, rows, column, values, look), look
    )


def add_up(
    sheet: Sheet, programme: Programme, rows: Rows, column: int, cells: Mapping[str, Formula], look: Look
) -> Formula:
    """Write the groups' sums of the elements' `cells`, and return the total."""
    under: dict[tuple[int, ...], list[Formula]] = {}
    for line, (row, emphasis) in reversed(list(zip(programme.outline, rows, strict=False))):
        cell = (
            sheet.put(row, column, sum_of(under[line.numbers]), {**look, **emphasis})
            if line.is_group
            else cells[line.name]
        )
        under.setdefault(line.numbers[:-1], []).append(cell)
    return sheet.put(rows[-1][0], column, sum_of(under[()]), {**look, **rows[-1][1]})


def sum_of(cells: Iterable[Formula]) -> Formula:
    """Of cells in one column. Neighbours become a range."""

    def row_of(cell: Formula) -> int:
        return int(re.findall(r"\d+", cell.text)[-1])

    parts = []
    for _, found in groupby(enumerate(sorted(cells, key=row_of)), lambda pair: row_of(pair[1]) - pair[0]):
        first, *rest = (cell for _, cell in found)
        value = math.fsum(cell.at(0) for cell in (first, *rest))
        parts.append(
            Formula(f"SUM({first.text}:{rest[-1].text.partition('!')[2]})", [value]) if rest else first
        )
    return reduce(operator.add, parts) if parts else formula(0)
