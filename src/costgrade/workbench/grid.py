"""A page of a table as it was understood, with its problem cells marked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from costgrade.core.notices import Notice
from costgrade.core.place import Place, column_letters
from costgrade.io.formats.cells import shown_text
from costgrade.io.layout.table import Table
from costgrade.workbench.corrections import correction_at, correction_entry
from costgrade.workbench.form import Form, key
from costgrade.workbench.wording import on_the_page

ROWS_TO_A_PAGE, COLUMNS_TO_A_PAGE = 50, 25


@dataclass(frozen=True)
class Paging:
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
    slot: str
    rows: Sequence[int]
    headers: Sequence[str]
    row_page: Paging
    column_page: Paging
    marks: Mapping[tuple[int | None, int | None], Notice]

    @property
    def faults(self) -> list[Notice]:
        """Each cell that stops the result or could not be read, on any page, in the sheet's order."""
        cells = sorted(at for at in self.marks if at[0] and at[1])
        return [self.marks[at] for at in cells if self.marks[at].code in ("error", "unreadable-cell")]

    def letters(self, header: str) -> str:
        return column_letters(self.table.columns[header].position)

    def text(self, row: int, header: str) -> str:
        return shown_text(self.table.columns[header].cells[row])

    def entry(self, row: int, header: str) -> str:
        """The one that corrects this cell."""
        return correction_entry(self.slot, correction_at(self.table, self.table.place(row, header)))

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
        if notice.place and table.holds(notice.place)
    ]
    placed.sort(key=lambda pair: pair[1].severity != "warning")
    marks = {(place.row, place.column): notice for place, notice in reversed(placed)}
    first = next((place for place, notice in placed if notice.code == "error"), table.origin)
    rows, headers = range(len(table)) if rows is None else rows, table.headers
    at_row = next((i for i, row in enumerate(rows) if table.row_numbers[row] == first.row), 0)
    at_column = next((i for i, name in enumerate(headers) if table.columns[name].position == first.column), 0)
    down = _page(form, key(slot, "page", "rows"), len(rows), ROWS_TO_A_PAGE, at_row)
    across = _page(form, key(slot, "page", "columns"), len(headers), COLUMNS_TO_A_PAGE, at_column)
    return PageGrid(
        table, slot, rows[down.start : down.stop], headers[across.start : across.stop], down, across, marks
    )


def error_mark(message: str, place: Place | None) -> Notice:
    return Notice("error", message, place=place)


def _page(form: Form, name: str, count: int, size: int, opening: int) -> Paging:
    asked = form.text(name)[:9]
    at = min(int(asked) if asked.isdecimal() else opening, max(count - 1, 0))
    return Paging(name, at - at % size, size, count)
