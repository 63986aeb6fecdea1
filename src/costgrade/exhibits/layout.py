"""A result laid out for reading, before any medium is chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from costgrade.core.notices import Notice
from costgrade.core.text import number

Style: TypeAlias = Literal["text", "number", "exact", "count", "percent"]
Value: TypeAlias = str | float | None


@dataclass(frozen=True)
class Column:
    """`number` shows four digits and `exact` all of them. `percent` takes a share: 0.8 shows as 80.0%."""

    heading: str
    style: Style = "text"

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
            case "count":
                return f"{value:,.0f}"
            case "exact":
                return f"{value:.15g}"
            case _:
                return number(value)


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
