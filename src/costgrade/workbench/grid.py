"""A page of a table as it was understood, with its problem cells marked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from costgrade.core.notices import Notice
from costgrade.core.place import Place, column_letters
from costgrade.io.formats.cells import cell_text
from costgrade.io.layout.table import Table
from costgrade.workbench.form import Form, key
from costgrade.workbench.wording import on_the_page

ROWS_TO_A_PAGE, COLUMNS_TO_A_PAGE = 50, 25
_LONGEST_CELL = 60


@dataclass(frozen=True)
class Page:
    """Positions `start` up to `stop` of `count`, and the entry that moves them."""

    name: str
    start: int
    size: int
    count: int

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.count)


@dataclass(frozen=True)
class PageGrid:
    """`rows` and `headers` are those on the page. `marks` are by sheet row and column; None means all of them."""

    table: Table
    rows: Sequence[int]
    headers: Sequence[str]
    row_page: Page
    column_page: Page
    marks: Mapping[tuple[int | None, int | None], Notice]

    def letters(self, header: str) -> str:
        return column_letters(self.table.columns[header].position)

    def text(self, row: int, header: str) -> str:
        text = cell_text(self.table.columns[header].cells[row])
        return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"

    def mark(self, row: int | None, header: str | None) -> Notice | None:
        """Of a cell, a header or a whole row."""
        place = self.table.place(row, header)
        return self.marks.get((place.row, place.column))


def grid_of(
    table: Table, form: Form, slot: str, notices: Iterable[Notice], rows: Sequence[int] | None = None
) -> PageGrid:
    """It opens at the first notice's cell, until the user turns the page. `rows` narrows it to some rows."""
    placed = [
        (notice.place, notice.worded(on_the_page))
        for notice in notices
        if notice.place and is_in(table, notice.place)
    ]
    marks = {(place.row, place.column): notice for place, notice in reversed(placed)}
    first = next((place for place, notice in placed if notice.code == "error"), table.origin)
    rows, headers = range(len(table)) if rows is None else rows, table.headers
    at_row = next((i for i, row in enumerate(rows) if table.row_numbers[row] == first.row), 0)
    at_column = next((i for i, name in enumerate(headers) if table.columns[name].position == first.column), 0)
    down = _page(form, key(slot, "page", "rows"), len(rows), ROWS_TO_A_PAGE, at_row)
    across = _page(form, key(slot, "page", "columns"), len(headers), COLUMNS_TO_A_PAGE, at_column)
    return PageGrid(
        table, rows[down.start : down.stop], headers[across.start : across.stop], down, across, marks
    )


def is_in(table: Table, place: Place) -> bool:
    return (place.source, place.sheet) == (table.origin.source, table.origin.sheet)


def error_mark(message: str, place: Place | None) -> Notice:
    return Notice("error", message, place=place)


def _page(form: Form, name: str, count: int, size: int, opening: int) -> Page:
    asked = form.text(name)[:9]
    at = min(int(asked) if asked.isdecimal() else opening, max(count - 1, 0))
    return Page(name, at - at % size, size, count)
