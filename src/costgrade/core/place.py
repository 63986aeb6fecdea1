"""Where in the user's input something is."""

import msgspec


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file, a worksheet, and a row and column counted from 1 as a spreadsheet shows them."""

    source: str
    sheet: str | None = None
    row: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        parts = [self.source]
        if self.sheet:
            parts.append(f"sheet '{self.sheet}'")
        if self.row and self.column:
            parts.append(f"cell {column_letters(self.column)}{self.row}")
        elif self.row:
            parts.append(f"row {self.row}")
        elif self.column:
            parts.append(f"column {column_letters(self.column)}")
        return ", ".join(parts)


def column_letters(column: int) -> str:
    """1 is A, 27 is AA."""
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    """A is 1, AA is 27."""
    return sum(
        (ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()))
    )
