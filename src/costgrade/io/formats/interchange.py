"""DIF and SYLK, the two old interchange formats in Excel's Save As list."""

import re
from collections.abc import Iterator

from costgrade.core.place import Place
from costgrade.core.text import trimmed
from costgrade.io.formats.cells import MOST_LINES, Cell, Grid, SheetRow, check_size

_DIF_START = re.compile(r"TABLE\s+0,1\s")
_SYLK_START = re.compile(r"ID;P[^;\r\n]*(;[NE])*\s+[A-Z]{1,2};")
_NUMBER = re.compile(r"-?\d*\.?\d+([eE][-+]?\d+)?")


def read_interchange_grid(text: str, origin: Place) -> Grid | None:
    """None if the text is in neither format."""
    reader = _dif_cells if _DIF_START.match(text) else _sylk_cells if _SYLK_START.match(text) else None
    if reader is None:
        return None
    rows: dict[int, list[Cell]] = {}
    for number, column, cell in reader(text):
        if cell != "" and column > 0:
            check_size(len(rows), column, origin, MOST_LINES)
            cells = rows.setdefault(number, [])
            cells.extend([""] * (column - len(cells)))
            cells[column - 1] = cell
    return Grid(origin, [SheetRow(number, rows[number]) for number in sorted(rows)])


def _value(text: str) -> Cell:
    if text.startswith('"'):
        return trimmed(text[1:].removesuffix('"').replace('""', '"'))
    return float(text) if _NUMBER.fullmatch(text) else trimmed(text)


def _dif_cells(text: str) -> Iterator[tuple[int, int, Cell]]:
    """Each cell is two lines: 'type,number', then a string or the number's validity."""
    lines = text.splitlines()
    start = lines.index("DATA") + 3 if "DATA" in lines else len(lines)
    number = column = 0
    for first, second in zip(lines[start::2], lines[start + 1 :: 2], strict=False):
        kind, _, digits = first.partition(",")
        if kind == "-1":
            number, column = number + 1, 0
        else:
            column += 1
            yield (
                number,
                column,
                _value(digits if second == "V" else "#VALUE!" if second == "ERROR" else second),
            )


def _sylk_cells(text: str) -> Iterator[tuple[int, int, Cell]]:
    """Cell and format records move a cursor with their X and Y fields; a cell's K field is its value."""
    cursor = {"X": 1, "Y": 1}
    for line in text.splitlines():
        record, *fields = (field.replace(";;", ";") for field in re.findall(r"(?:;;|[^;])+", line) or [""])
        if record in ("C", "F"):
            cursor |= {field[0]: int(field[1:]) for field in fields if re.fullmatch(r"[XY][0-9]{1,7}", field)}
            for field in fields:
                if record == "C" and field.startswith("K"):
                    yield cursor["Y"], cursor["X"], _value(field[1:])
