"""What a sheet's formulas say about its rows and columns. They are never run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from costgrade.core.place import column_letters, column_number
from costgrade.core.text import key

_RANGE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?")
_TABLE_COLUMN = re.compile(r"\[((?:'.|[^\[\]'])+)\]")  # an apostrophe escapes the character after it
_LONGEST = 8_192  # Excel's own limit on a formula
_WIDEST = 500  # no table is wider
_STATISTIC = re.compile(
    r"\b(SUM|SUBTOTAL|AGGREGATE|AVERAGE|GEOMEAN|MEDIAN|MIN|MAX|COUNT|STDEV|VAR|CORREL|RSQ|PERCENTILE|QUARTILE)[\w.]*\("
)


@dataclass(frozen=True)
class Formulas:
    """Rows count from 1, and columns from 0.

    `sources` holds the columns that a column's formulas take from their own row; in an Excel table, their headers.
    `summarising` holds the rows with a statistic of other rows of the same column.
    """

    by_row: Counter[int] = field(default_factory=Counter)
    by_column: Counter[int] = field(default_factory=Counter)
    sources: defaultdict[int, set[int | str]] = field(default_factory=lambda: defaultdict(set))
    summarising: set[int] = field(default_factory=set)
    _seen: set[tuple[int, str]] = field(default_factory=set)

    def add(self, text: str, rows: range, columns: range, sheet: str | None) -> None:
        """Note a formula on `sheet` that fills `rows` and `columns`: several of them, if it is an array.

        `text` has no leading =. Of a formula filled down or across, only the first cell may hold any.
        """
        self.by_row[rows[0]] += len(columns)
        # Tokenising is slow, and a formula filled down says the same in each row.
        pattern = (columns[0], text.replace(str(rows[0]), "\0"))
        is_statistic = _STATISTIC.search(text) is not None
        references = _references(text, sheet) if is_statistic or pattern not in self._seen else []
        self._seen.add(pattern)
        for column in columns[:_WIDEST]:
            self.by_column[column] += len(rows)
            for reference in references:
                self.sources[column].update(_in_same_rows(reference, rows, "ANCHORARRAY" in text))
                if is_statistic and _is_other_rows(reference, rows[0], column):
                    self.summarising.add(rows[0])

    def computed_from(self, column: int, names: dict[int, str], rows: int) -> frozenset[str]:
        """The headers, among `names`, of the columns from which most of this one's `rows` are calculated."""
        if 2 * self.by_column[column] < rows:
            return frozenset()
        return frozenset(name for at, name in names.items() if {at, key(name)} & self.sources[column])


def _references(text: str, sheet: str | None) -> list[str]:
    """The cells, ranges and table columns that a formula takes from its own sheet."""
    from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

    try:
        tokens = Tokenizer(f"={text[:_LONGEST]}").items
    except (TokenizerError, IndexError):  # its stored value can still be read
        return []
    own = (f"{sheet}!", "'{}'!".format((sheet or "").replace("'", "''")), "!")
    ranges = (token.value for token in tokens if token.subtype == "RANGE")
    return [
        next((each.removeprefix(start) for start in own if each.startswith(start)), each) for each in ranges
    ]


def _in_same_rows(reference: str, rows: range, spills: bool) -> Iterable[int | str]:
    """The columns that a reference reads row by row. A spilled range is given by its first cell."""
    if found := _RANGE.fullmatch(reference):
        top, bottom = int(found[2]), int(found[4] or found[2])
        if top == rows[0] and (bottom == rows[-1] or spills):
            return range((column_number(found[1]) - 1), (column_number(found[3] or found[1]) - 1) + 1)[
                :_WIDEST
            ]
    elif "#This Row" in reference or len(rows) > 1:
        return [key(re.sub("'(.)", r"\1", name)) for name in _TABLE_COLUMN.findall(reference)]
    return ()


def _is_other_rows(reference: str, row: int, column: int) -> bool:
    found = _RANGE.fullmatch(reference)
    if not found or not found[1] == found[3] == column_letters(column + 1):
        return False
    return not int(found[2]) <= row <= int(found[4])
