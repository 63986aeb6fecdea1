"""A plan's worksheets, as rows of cells under known headings."""

import math
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.core.text import listing, words
from costgrade.io.formats.cells import UNSAVED_FORMULA, Amount, Cell, Grid, SheetRow, cell_text
from costgrade.io.formats.numbers import DecimalMark, proven_marks, read_number, read_numbers
from costgrade.io.formats.units import is_currency, is_money
from costgrade.io.layout.totals import without_sums
from costgrade.io.plans.values import POINTS

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_NOTHING = re.compile(r"[-–\u2014]|n/?a", re.IGNORECASE)
_ALSO_CALLED = {
    "min": "low",
    "minimum": "low",
    "most_likely": "likely",
    "max": "high",
    "maximum": "high",
    "note": "notes",
    "start_year": "start",
    "end_year": "end",
    "fiscal_year": "year",
    "fy": "year",
    "qty": "quantity",
}


def heading_key(heading: str) -> str:
    """'Base year', 'base_year' and 'Base year (FY):' are one key."""
    joined = "_".join(words(_BRACKETS.sub("", heading)))
    return _ALSO_CALLED.get(joined, joined)


@dataclass(frozen=True)
class Entry:
    """A cell, or one item of a list in it. `unit` is what its heading has in brackets."""

    cell: Cell
    place: Place
    mark: DecimalMark | None
    unit: str = ""

    @property
    def text(self) -> str:
        return cell_text(self.cell)

    def refusal(self, problem: str, remedy: str, code: str = "bad-plan") -> CostgradeError:
        return CostgradeError(code, problem, remedy, self.place)

    def part(self, text: str) -> "Entry":
        return replace(self, cell=text.strip())

    def split(self, pattern: str) -> list["Entry"]:
        if not isinstance(self.cell, str):
            return [self]
        return [self.part(text) for text in re.split(pattern, self.cell) if text.strip()]

    @property
    def written_unit(self) -> str:
        """A format that only shows the number in thousands says nothing of its unit."""
        reading = read_number(self.cell)
        return (
            reading.unit if reading and not (isinstance(self.cell, Amount) and self.cell.shown_in > 1) else ""
        )

    def value(self, *, money: bool = False) -> float | str:
        """A number if it reads as one. Only `money` may be typed with a scale, which the caller checks."""
        reading = read_number(self.cell)
        if not reading:
            return self.text
        unit = reading.unit
        if (
            isinstance(self.cell, str)
            and unit not in ("", "%")
            and not (is_money if money else is_currency)(unit)
        ):
            problem = f"'{self.text}' has a unit, and units are not converted."
            raise self.refusal(
                problem, "Give the number alone, in the unit in which it is used.", "mixed-units"
            )
        (number,) = read_numbers(
            [self.cell], [reading], lambda: self.mark, lambda _: self.place
        ).values.tolist()
        return float(number / 100 if self.unit == "%" and unit != "%" else number)

    def toml(self) -> object:
        """What it holds, if that is a table or a list as TOML writes them."""
        try:
            return tomllib.loads(f"cell = {self.text}")["cell"] if self.text.startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            return None

    def points(self) -> dict[str, "Entry"]:
        """The three of '800 / 1000 / 2000', if that is what it holds."""
        parts = self.split("/")
        is_date = re.fullmatch(r"\d\d?/\d\d?/\d{4}", self.text)
        if len(parts) != len(POINTS) or is_date or not all(read_number(part.cell) for part in parts):
            return {}
        return dict(zip(POINTS, parts, strict=True))

    def shares(self) -> list[float | str]:
        """Those that sum to 100 are per cents."""
        text = re.sub(r"\s+%", "%", self.text.strip("[]"))
        pattern = next((each for each in (r"[;/\n]", r",?\s+") if re.search(each, text)), ",")
        parts = self.part(text).split(pattern) if isinstance(self.cell, str) else [self]
        values = [part.value() for part in parts]
        numbers = [value for value in values if isinstance(value, float)]
        in_per_cent = len(numbers) == len(values) and math.isclose(sum(numbers), 100, abs_tol=0.101)
        return [number / 100 for number in numbers] if in_per_cent else values

    def assignments(self) -> Iterator[tuple[str, "Entry"]]:
        """Each of 'mass = 900; engine = jet'."""
        for part in self.part(self.text.strip("{}")).split(r"[;\n]|,(?=[^,=:;]+[=:])"):
            found = re.fullmatch(r"(.+?)=(.*)", part.text) or re.fullmatch(r"(.+?):(.*)", part.text)
            if not found:
                raise self.refusal(
                    f"'{part.text}' names no value.", "Write it as name = value; name = value."
                )
            yield found[1].strip(), self.part(found[2].strip().strip('"'))


class Sheet:
    """One of the plan's worksheets. `notices` gathers what was left out of it."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.notices: list[Notice] = []
        self.left_out: dict[str, Place] = {}
        marks = proven_marks(read_number(cell) for line in grid.lines for cell in line.cells)
        self._mark = next(iter(marks)) if len(marks) == 1 else None

    def entry(self, line: SheetRow, column: int, heading: str = "") -> Entry | None:
        cell, place = line.cell(column), self.grid.place(line.number, column)
        if cell == UNSAVED_FORMULA:
            remedy = "Open the workbook in Excel or LibreOffice and save it, so that the value is stored."
            raise CostgradeError(
                "unsaved-formula", "This cell holds a formula with no stored value.", remedy, place
            )
        if cell == "" or (isinstance(cell, str) and _NOTHING.fullmatch(cell)):
            return None
        unit = _BRACKETS.search(heading)
        return Entry(cell, place, self._mark, unit[1].strip() if unit else "")

    def rows(
        self, keys: Collection[str], also: Mapping[str, str], own: re.Pattern[str] | None = None
    ) -> Iterator[dict[str, Entry]]:
        """The filled cells of each row under the headings, by key.

        `also` has other names for keys. A heading that matches `own` is kept as it is written.
        """

        def key_of(cell: Cell) -> str:
            text = cell_text(cell)
            return text if own and own.fullmatch(text) else also.get(heading_key(text), heading_key(text))

        def known(key: str) -> bool:
            return key in keys or bool(own and own.fullmatch(key))

        lines = self.grid.lines
        if not lines:
            return
        first = next(iter(keys))
        found = (
            at
            for at, line in enumerate(lines[:50])
            if first in (named := set(map(key_of, line.cells))) and sum(map(known, named)) > 1
        )
        if (start := next(found, None)) is None:
            remedy = f"Add a row of headings, such as {listing(list(keys)[:5])}."
            raise CostgradeError(
                "bad-plan", f"There is no column headed '{first}' beside others.", remedy, self.grid.origin
            )
        header = lines[start]
        body, totals = without_sums(
            self.grid, [line for line in lines[start + 1 :] if line.cells != header.cells]
        )
        self.notices += totals
        columns: dict[str, int] = {}
        for column in range(max(len(line.cells) for line in lines[start:])):
            key, place = key_of(header.cell(column)), self.grid.place(header.number, column)
            if key in columns:
                raise CostgradeError(
                    "duplicate-header", f"Two columns are headed '{key}'.", "Remove one.", place
                )
            if known(key):
                columns[key] = column
            elif any(line.cell(column) != "" for line in body):
                self._leave_out(
                    cell_text(header.cell(column)),
                    [each for each in keys if each not in map(key_of, header.cells)],
                    place,
                )
        if hidden := [str(line.number) for line in body if line.number in self.grid.hidden_rows]:
            message = f"Hidden rows of '{self.grid.origin.sheet}' count like the others: {listing(hidden)}."
            self.notices.append(Notice("hidden-rows", message, place=self.grid.place(int(hidden[0]))))
        for line in body:
            entries = {
                key: self.entry(line, column, cell_text(header.cell(column)))
                for key, column in columns.items()
            }
            if row := {key: entry for key, entry in entries.items() if entry}:
                yield row

    def _leave_out(self, heading: str, absent: list[str], place: Place) -> None:
        if close := get_close_matches(heading_key(heading), absent, 1, 0.75):
            remedy = f"Did you mean '{close[0]}'? If not, rename the column."
            raise CostgradeError("bad-plan", f"There is no key '{heading}'.", remedy, place)
        self.left_out[heading] = place
        column = f"The column '{heading}'" if heading else "A column with no heading"
        message = f"{column} of '{self.grid.origin.sheet}' is not one of a plan's, so it is left out."
        self.notices.append(Notice("unknown-column", message, place=place))
