"""What a sheet's formulas say about its rows and columns. They are never run."""

import html
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from costgrade.core.place import column_letters

_FORMULA = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?f\b[^>]*>([^<]*)')
_REFERENCE = re.compile(r"(?<![\w!:$])\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?(?![\w(!])")
_NAMED_COLUMN = re.compile(r"#This Row\],\[([^\]]+)\]")
_STATISTIC = re.compile(
    r"\b(SUM|SUBTOTAL|AGGREGATE|AVERAGE|GEOMEAN|MEDIAN|MIN|MAX|COUNT|STDEV|VAR|CORREL|RSQ|PERCENTILE|QUARTILE)[\w.]*\("
)


@dataclass(frozen=True)
class Formulas:
    """Rows go by their numbers, and columns by their letters.

    `sources` holds the columns that a column's formulas take from their own row; in an Excel table, their headers.
    `summarising` holds the rows with a statistic of other rows of the same column.
    """

    by_row: Counter[int] = field(default_factory=Counter)
    by_column: Counter[str] = field(default_factory=Counter)
    sources: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    summarising: set[int] = field(default_factory=set)

    def computed_from(self, column: int, names: dict[int, str], rows: int) -> frozenset[str]:
        """The headers of the columns from which most of this one is calculated."""
        letters = column_letters(column + 1)
        if 2 * self.by_column[letters] < rows:
            return frozenset()
        sources = self.sources[letters]
        return frozenset(
            name for at, name in names.items() if {column_letters(at + 1), f"[{name}]"} & sources
        )


def read_formulas(xml: bytes) -> Formulas:
    """Of a formula filled down or across, only the first cell may hold the text."""
    formulas = Formulas()
    for found in _FORMULA.finditer(xml):
        letters, row, text = found[1].decode(), int(found[2]), html.unescape(found[3].decode())
        formulas.by_row[row] += 1
        formulas.by_column[letters] += 1
        formulas.sources[letters].update(f"[{name}]" for name in _NAMED_COLUMN.findall(text))
        for left, top, right, bottom in _REFERENCE.findall(text):
            if not right and int(top) == row:
                formulas.sources[letters].add(left)
            elif left == right == letters and not int(top) <= row <= int(bottom) and _STATISTIC.search(text):
                formulas.summarising.add(row)
    return formulas
