"""The two sheets behind the calculator: the model's numbers, and each step from drivers to a range."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from costgrade.render.blocks import Value
from costgrade.render.excel.book import CELL, HEADING, QUIET, RIGHT_ALIGNED, SECTION, WRAPPED, Book, range_of
from costgrade.render.excel.formulas import IF, Formula, Operand, formula

_LABEL_WIDTH, _WIDTH = 38, 20
_NAME_WIDTH, _STEP_WIDTH = 24, 13


@dataclass(frozen=True)
class Block:
    """References to a table on the Model sheet."""

    labels: list[Formula]
    cells: list[list[Formula]]

    def column(self, index: int) -> list[Formula]:
        return [row[index] for row in self.cells]


class Constants:
    """The Model sheet: labelled numbers, one block under another."""

    def __init__(self, book: Book) -> None:
        self.sheet = book.sheet("Model")
        self.sheet.title("The model's numbers")
        self.sheet.put(1, 0, "The Workings sheet reads these. Changing one changes the estimates.", QUIET)
        self._row, self._columns = 2, 4

    def section(self, title: str, note: str = "") -> None:
        self.sheet.put(self._row + 1, 0, title, SECTION)
        self._row += 2
        if note:
            self.sheet.paragraph(self._row, 0, 5, note, QUIET)
            self._row += 1

    def value(self, label: str, value: float | Formula) -> Formula:
        return self.line(label, [value])[1]

    def line(self, label: str, values: Sequence[Value | Formula]) -> list[Formula]:
        """The label's cell, then those of the values."""
        cells = [self.sheet.put(self._row, 0, label, {**CELL, **WRAPPED})]
        cells += [self.put(self._row, column, value) for column, value in enumerate(values, 1)]
        self._row += 1
        return cells

    def put(self, row: int, column: int, value: Value | Formula) -> Formula:
        return self.sheet.put(row, column, value, {**CELL, **RIGHT_ALIGNED})

    def table(self, headings: Sequence[str], rows: Iterable[tuple[str, Sequence[Value]]]) -> Block:
        self.heading(headings)
        lines = [self.line(label, values) for label, values in rows]
        return Block([line[0] for line in lines], [line[1:] for line in lines])

    def heading(self, headings: Sequence[str]) -> None:
        for column, heading in enumerate(headings):
            self.sheet.put(self._row, column, heading, {**HEADING, **RIGHT_ALIGNED} if column else HEADING)
        self._row += 1
        self._columns = max(self._columns, len(headings) - 1)

    def derived(self, label: str, derive: Callable[..., Formula]) -> tuple[Formula, Formula]:
        """A label, and beside it a formula of that label."""
        name = self.line(label, [])[0]
        return name, self.put(self._row - 1, 1, derive(name))

    def finish(self) -> None:
        self.sheet.arrange([_LABEL_WIDTH, *[_WIDTH] * self._columns])
        self.sheet.worksheet.set_portrait()


class Workings:
    """The Workings sheet: a column for each step, with the calculator's rows on the same row numbers.

    A step is left empty in a row where `needs` is false.
    """

    def __init__(self, book: Book, top: int, names: Formula) -> None:
        self.sheet = book.sheet("Workings")
        self.needs: Formula | None = None
        self._top, self._rows, self._columns = top, len(names.values), 0
        self.sheet.title("Workings")
        note = "Each row takes the same row of the Calculator from its drivers to its range, left to right."
        self.sheet.paragraph(1, 0, 7, note, QUIET)
        self.step("Programme", names & "")

    def step(self, label: str, value: Operand) -> Formula:
        column, side = self._columns, RIGHT_ALIGNED if self._columns else {}
        self._columns += 1
        self.sheet.put(self._top - 1, column, label, {**HEADING, **side})
        shown = formula(value) if self.needs is None else IF(self.needs, value, "")
        return self.sheet.fill(self._top, column, [shown] * self._rows, {**CELL, **side})

    def steps(self, title: str, labels: Iterable[str], values: Iterable[Operand]) -> list[Formula]:
        """Steps of one kind, side by side."""
        pairs = list(zip(labels, values, strict=True))
        return [self.step(f"{title}: {label}", value) for label, value in pairs]

    def finish(self) -> None:
        self.sheet.arrange([_NAME_WIDTH, *[_STEP_WIDTH] * (self._columns - 1)], self._top - 1)


def across(function: Callable[..., Formula], *rows: Sequence[Formula]) -> Formula:
    """A sum over ranges. A model with no driver has empty ones, and the sum is then 0."""
    return function(*map(range_of, rows)) if rows[0] else formula(0)
