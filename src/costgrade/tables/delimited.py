"""Text files, in the formats that Excel saves."""

import csv
import io
import re
from collections.abc import Iterable

from costgrade.core.errors import CostgradeError
from costgrade.core.files import Upload
from costgrade.core.place import Place
from costgrade.tables.cells import MOST_LINES, Cell, Grid, Line, check_size, trimmed

_DELIMITERS = ",;\t"
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "mac_roman", "cp850"]
_ENCODINGS += ["cp1251", "gb18030", "cp932", "cp949"]
_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_LENGTH = 8_000


def read_text_grid(file: Upload) -> Grid:
    origin = Place(file.name)
    text = _decode(file)
    if hint := _HINT.match(text):  # Excel hides this line, so rows are counted from the next
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return Grid(origin, _lines(reader, origin), delimiter)
    except csv.Error as error:
        raise CostgradeError(
            "unreadable-table", f"This is not a table ({error}).", "Save it as CSV or XLSX.", origin
        ) from error


def _decode(file: Upload) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(file.content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise CostgradeError(
            "unreadable-table",
            "This is neither text nor a workbook.",
            "Save it as CSV or XLSX.",
            Place(file.name),
        )
    return str(match).lstrip("\ufeff")


def _delimiter(text: str) -> str:
    sample = text[:_SAMPLE_LENGTH]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in sample]
    if len(present) < 2:
        return "".join(present) or "\t"
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample, delimiters=present)
    return (dialect and dialect.delimiter) or present[-1]


def _lines(rows: Iterable[list[str]], origin: Place) -> list[Line]:
    lines: list[Line] = []
    for number, row in enumerate(rows, 1):
        if any(row):
            cells: list[Cell] = [trimmed(text) for text in row]
            filled = len(cells) - cells.count("")
            check_size(len(lines), filled, origin, MOST_LINES)
            if filled:
                lines.append(Line(number, cells))
    return lines
