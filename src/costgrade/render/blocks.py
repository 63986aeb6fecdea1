"""A result laid out for reading, before any medium is chosen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from costgrade.core.notices import Notice
from costgrade.core.text import number

Style: TypeAlias = Literal["text", "number", "decimal", "exact", "count", "percent"]
Value: TypeAlias = str | float | None


@dataclass(frozen=True)
class Column:
    """`number` shows four digits, `decimal` three places and `exact` every digit.

    `percent` takes a share: 0.8 shows as 80.0%.
    A `timing` differs from run to run, so files that must be reproducible leave it out.
    """

    heading: str
    style: Style = "text"
    timing: bool = False

    def show(self, value: Value) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        if not math.isfinite(value):
            return "n/a"
        match self.style:
            case "percent" if abs(value) < 100:
                return f"{round(value, 3) + 0.0:.1%}"
            case "percent":
                return f"{number(100 * value, 3)}%"
            case "decimal":
                return f"{round(value, 3) + 0.0:,.3f}"
            case "count":
                return f"{value:,.0f}"
            case "exact":
                return f"{value:.15g}"
            case _:
                return number(value, trim=False)


@dataclass(frozen=True)
class Exhibit:
    """A titled table with a sentence on how to read it, or the sentence alone.

    `detail` marks one that the terminal shows only on request. `key` lets a page put a chart beside it.
    """

    key: str
    title: str
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[Value]] = ()
    note: str = ""
    detail: bool = False


@dataclass(frozen=True)
class Layout:
    """What to read first (`summary`, a sentence a line), what to worry about, and then the evidence."""

    title: str
    summary: Sequence[str]
    notices: Sequence[Notice]
    exhibits: Sequence[Exhibit]


def from_columns(
    key: str,
    title: str,
    columns: Sequence[tuple[Column, Iterable[Value] | None]],
    note: str = "",
    detail: bool = False,
) -> Exhibit:
    """An exhibit from each column's values. A column that has none, or only None, is left out."""
    listed = [(column, list(values)) for column, values in columns if values is not None]
    kept = [(column, values) for column, values in listed if any(value is not None for value in values)]
    rows = list(zip(*(values for _, values in kept), strict=True))
    return Exhibit(key, title, [column for column, _ in kept], rows, note, detail)
