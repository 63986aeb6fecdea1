"""A header and its rows, each cell traceable to its place in the file."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import key, listing
from costgrade.io.formats.cells import DAY_ZERO, UNSAVED_FORMULA, Cell, cell_text
from costgrade.io.formats.numbers import (
    DecimalMark,
    NumberColumn,
    Reading,
    proven_marks,
    read_number,
    read_numbers,
)
from costgrade.io.layout.headers import says_identifier, says_name


@dataclass(frozen=True)
class TableColumn:
    """`position` counts from 1. `unit` is from a units row, and `merged` lists sheet rows merged with the one above."""

    position: int
    cells: Sequence[Cell]
    unit: str = ""
    merged: frozenset[int] = frozenset()
    hidden: bool = False
    computed_from: frozenset[str] = frozenset()
    categorical: bool = False

    @cached_property
    def readings(self) -> list[Reading | None]:
        return [read_number(cell) for cell in self.cells]


@dataclass(frozen=True)
class Table:
    """Rows count from 0 below the header. `default_mark` is the decimal mark that the file's format implies."""

    origin: Place
    columns: Mapping[str, TableColumn]
    header_row: int
    row_numbers: Sequence[int]
    fingerprint: Fingerprint
    default_mark: DecimalMark | None = None
    titles: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    sheet_names: tuple[str, ...] = ()
    day_zero: datetime.date = DAY_ZERO
    whole: "Table | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def place(self, row: int | None = None, header: str | None = None) -> Place:
        """A cell; with no row, the column's header; with no header, the row; with neither, the sheet."""
        if row is None and header is None:
            return self.origin
        return Place(
            self.origin.source,
            self.origin.sheet,
            self.header_row if row is None else self.row_numbers[row],
            None if header is None else self.columns[header].position,
        )

    def holds(self, place: Place) -> bool:
        return (place.source, place.sheet) == (self.origin.source, self.origin.sheet)

    def find(self, name: str) -> str | None:
        """The header that means `name`, whatever its case, spacing, underscores and Unicode form."""
        name = str(name)  # a data frame's columns may be numbered
        if name in self.columns:
            return name
        for loosen in (key, lambda text: key(text).replace("_", "")):
            matches = [header for header in self.columns if loosen(header) == loosen(name)]
            if len(matches) > 1:
                raise CostgradeError(
                    "duplicate-header",
                    f"'{name}' could mean the columns {listing(map(repr, matches))}.",
                    "Rename one of them.",
                    self.place(header=matches[1]),
                )
            if matches:
                return matches[0]
        return None

    def require(self, name: str) -> str:
        header = self.find(name)
        if header is None:
            known = f"The columns are {listing(self.headers, 30)}."
            raise CostgradeError("unknown-column", f"There is no column '{name}'.", known, self.origin)
        return header

    def cells(self, header: str) -> Sequence[Cell]:
        """A column's values, refused if one of them was never calculated."""
        cells = self.columns[header].cells
        if UNSAVED_FORMULA in cells:
            raise CostgradeError(
                "unsaved-formula",
                "This cell holds a formula with no stored value.",
                "Open the workbook in Excel or LibreOffice and save it, so that the value is stored.",
                self.place(cells.index(UNSAVED_FORMULA), header),
            )
        return cells

    def texts(self, header: str) -> list[str]:
        return [cell_text(cell) for cell in self.columns[header].cells]

    def numbers(self, header: str) -> NumberColumn:
        return read_numbers(
            self.cells(header),
            self.columns[header].readings,
            lambda: (self.whole or self).usual_mark(header),
            lambda row: self.place(row, header),
        )

    def usual_mark(self, header: str) -> DecimalMark | None:
        """The decimal mark shown by this column, else by the other columns, unless the format says otherwise."""
        own = proven_marks(self.columns[header].readings)
        if len(own) == 1:
            return next(iter(own))
        if self.default_mark:
            return self.default_mark if self.default_mark in self._marks or not self._marks else None
        return next(iter(self._marks)) if len(self._marks) == 1 else None

    @cached_property
    def _marks(self) -> set[DecimalMark]:
        return {
            mark
            for header, column in self.columns.items()
            if not (says_identifier(header) or says_name(header))
            and 2 * sum(map(bool, column.readings)) > sum(cell != "" for cell in column.cells)
            for mark in proven_marks(column.readings)
        }

    def take(self, rows: Sequence[int]) -> "Table":
        """Some of the rows, still in their places, and still read by the whole file's conventions."""
        if list(rows) == list(range(len(self))):
            return self
        columns = {
            header: replace(column, cells=[column.cells[row] for row in rows])
            for header, column in self.columns.items()
        }
        numbers = [self.row_numbers[row] for row in rows]
        return replace(self, columns=columns, row_numbers=numbers, whole=self.whole or self)
