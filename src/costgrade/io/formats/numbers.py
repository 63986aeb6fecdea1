"""Numbers as people write them, read by one convention to a column."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.io.formats.cells import Amount, Cell, cell_text
from costgrade.io.formats.units import CURRENCY, MEASURE, SCALE, is_currency

DecimalMark: TypeAlias = Literal[".", ","]

_PLAIN = re.compile(r"-?(?:(?P<groupable>[1-9][0-9]{0,2}\.[0-9]{3})|[0-9]+(?P<fraction>\.[0-9]+)?)")
# 2B, with no currency, is a variant and not two billion.
_WRITTEN = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>(?:{SCALE})?(?:{CURRENCY}))? ?(?P<inside>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf"(?P<after>[-)]?) ?"
    rf"(?P<unit>%|(?:{SCALE})? ?(?:{CURRENCY})|(?(currency)|(?!B$))(?:{SCALE})|{MEASURE})?(?P<last>\)?)"
)
_WITH_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"
)  # lakhs too
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
_LOOKALIKES = str.maketrans("−–’", "--'")
_BARE_DIGITS = str.maketrans("", "", ".,' ")


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma: NaN where it cannot be."""

    point: float
    comma: float
    unit: str = ""

    @property
    def mark(self) -> DecimalMark | None:
        """The decimal mark that this cell proves."""
        return "." if math.isnan(self.comma) else "," if math.isnan(self.point) else None


@dataclass(frozen=True)
class NumberColumn:
    """`values` is NaN where there is no number, and `unreadable` has the text of such cells, unless blank.

    `unit` is the currency sign or unit that the cells carry.
    """

    values: Floats
    unreadable: dict[int, str] = field(default_factory=dict)
    unit: str | None = None


def read_number(cell: Cell) -> Reading | None:
    if isinstance(cell, str):
        return _read_text(cell) if cell else None
    if isinstance(cell, Amount):
        return Reading(cell.value, cell.value, cell.sign)
    if isinstance(cell, int | float) and abs(cell) < 1e300:
        return Reading(cell, cell)
    return None


def _read_text(text: str) -> Reading | None:
    if len(text) > 60:
        return None
    if plain := _PLAIN.fullmatch(text):  # most cells, so worth a short cut
        point = float(text)
        if plain["groupable"]:
            return Reading(point, float(text.replace(".", "")))
        return Reading(point, math.nan if plain["fraction"] else point)
    if re.search(
        r"\d[²³¹⁰-⁹]|[²³¹⁰-⁹]\d", text
    ):  # a power or a footnote mark, which normalising would make a digit
        return None
    found = _WRITTEN.fullmatch(
        unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).lstrip("'=").strip('"')
    )
    if not found:
        return None
    signs = "".join(found.group("before", "inside", "after", "last"))
    if signs not in ("", "+", "-", "()"):
        return None
    unit = (found["currency"] or "") + (found["unit"] or "").replace(" ", "")
    power = int((found["exponent"] or "e0")[1:]) - 2 * (unit == "%")
    sign = "-" if signs in ("-", "()") else ""

    def value(pattern: re.Pattern[str], mark: str) -> float:
        if not pattern.fullmatch(found["digits"]):
            return math.nan
        whole, _, fraction = found["digits"].partition(mark)
        if found["exponent"] and not (whole or "0").isdigit():
            return math.nan
        return float(f"{sign}0{whole.translate(_BARE_DIGITS)}.{fraction}e{power}")

    point, comma = value(_WITH_POINT, "."), value(_WITH_COMMA, ",")
    if found["currency"] in ("$", "US$", "£") and abs(point) > abs(comma):  # nobody means $1.20 by $1,200
        comma = math.nan
    return Reading(point, comma, unit) if abs(point) < 1e300 or abs(comma) < 1e300 else None


def proven_marks(readings: Iterable[Reading | None]) -> dict[DecimalMark, int]:
    """Each decimal mark that some cell proves, with the first such row."""
    marks: dict[DecimalMark, int] = {}
    for row, reading in enumerate(readings):
        if reading and (mark := reading.mark):
            marks.setdefault(mark, row)
    return marks


def read_numbers(
    cells: Sequence[Cell],
    readings: Sequence[Reading | None],
    usual_mark: Callable[[], DecimalMark | None],
    place: Callable[[int], Place],
) -> NumberColumn:
    """`usual_mark` is asked only when the column's own cells can be read in two ways."""
    marks = proven_marks(readings)
    if len(marks) > 1:
        counts = Counter(reading.mark for reading in readings if reading)
        first, second = (marks[mark] for mark in sorted(marks, key=lambda mark: -counts[mark]))
        raise CostgradeError(
            "mixed-numbers",
            f"'{cells[second]}' and '{cells[first]}' in row {place(first).row} use different decimal marks.",
            "Write the whole column in one way.",
            place(second),
        )
    mark = next(iter(marks), None)
    doubts = ((row, read) for row, read in enumerate(readings) if read and read.point != read.comma)
    if mark is None and (doubt := next(doubts, None)) and (mark := usual_mark()) is None:
        row, reading = doubt
        small, large = sorted(reading[:2], key=abs)
        raise CostgradeError(
            "ambiguous-number",
            f"'{cells[row]}' could be {large:g} or {small:g}, and nothing in the file says which.",
            "Remove the thousands separators or, if these are decimals, add a zero to the end of this one.",
            place(row),
        )
    values = [math.nan if not read else read.comma if mark == "," else read.point for read in readings]
    unreadable = {row: cell_text(cell) for row, cell in enumerate(cells) if not readings[row] and cell != ""}
    return NumberColumn(np.array(values, dtype=float), unreadable, _shared_unit(cells, readings, place))


def _shared_unit(
    cells: Sequence[Cell], readings: Sequence[Reading | None], place: Callable[[int], Place]
) -> str | None:
    first_rows: dict[str, int] = {}
    for row, reading in enumerate(readings):
        if reading:
            first_rows.setdefault(reading.unit, row)
    units = [unit for unit in first_rows if unit]
    # A cell typed below formatted ones often lacks their format, which is no sign of another unit.
    typed = len(units) == 1 and (units[0] == "%" or not isinstance(cells[first_rows[units[0]]], Amount))
    if typed and "" in first_rows and (doubt := _doubtful_rows(units[0], readings)):
        first_rows[""] = doubt[0]
        units.append("")
    if len(units) > 1:
        # The rarer of the two is the likelier slip.
        counts = Counter(reading.unit for reading in readings if reading)
        units = sorted(units[:2], key=lambda unit: -counts[unit])
        first, second = (first_rows[unit] for unit in units)
        currencies = all(map(is_currency, units[:2]))
        raise CostgradeError(
            "mixed-currencies" if currencies else "mixed-units",
            f"This cell {_in_unit(units[1])}, but row {place(first).row} {_in_unit(units[0])}.",
            f"Convert the whole column to one {'currency' if currencies else 'unit'}.",
            place(second),
        )
    return units[0] if units else None


def _in_unit(unit: str) -> str:
    return f"is in {unit}" if unit else "has no unit"


def _doubtful_rows(unit: str, readings: Sequence[Reading | None]) -> list[int]:
    """Bare numbers that may be in another unit: 15 beside 12% or $1.2M, but not beside $12."""
    if is_currency(unit):
        return []
    bare = [(row, read) for row, read in enumerate(readings) if read and not read.unit]
    if unit == "%":
        return [row for row, read in bare if abs(read.point) > 1 or abs(read.comma) > 1]
    return [row for row, _ in bare]
