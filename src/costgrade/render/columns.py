"""A table as lines of text that fit a width, with no word or number broken."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len

from costgrade.core.text import strip_controls
from costgrade.render.blocks import Exhibit

_GAP = "  "
_WIDEST_LABEL = 44


@dataclass(frozen=True)
class _Strip:
    """One column: the lines of its heading, then of each cell."""

    cells: list[list[str]]
    width: int
    on_the_left: bool

    def padded(self, text: str) -> str:
        room = " " * (self.width - cell_len(text))
        return text + room if self.on_the_left else room + text


def table_lines(exhibit: Exhibit, width: int) -> Iterator[str]:
    """Text is wrapped only if it must be. Columns that still do not fit go on below, beside the first again."""
    texts = [
        [strip_controls(column.heading), *(strip_controls(column.show(row[index])) for row in exhibit.rows)]
        for index, column in enumerate(exhibit.columns)
    ]
    on_the_left = [column.style == "text" for column in exhibit.columns]
    widths = [max(map(cell_len, column)) for column in texts]
    if _span(widths) > width:
        widths = [min(max(map(cell_len, [*title.split(), *cells])), _WIDEST_LABEL) for title, *cells in texts]
        if on_the_left[-1]:
            widths[-1] = max(width - _span([*widths[:-1], 0]), min(widths[-1], _WIDEST_LABEL // 2))
    first, *others = map(_strip, texts, widths, on_the_left)
    block = [first]
    for strip in others:
        if len(block) > 1 and _span([each.width for each in (*block, strip)]) > width:
            yield from (*_block_lines(block), "")
            block = [first]
        block.append(strip)
    yield from _block_lines(block)


def _span(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * len(widths)


def _strip(texts: list[str], width: int, on_the_left: bool) -> _Strip:
    wrapper = textwrap.TextWrapper(max(width, 1), break_long_words=False, break_on_hyphens=False)
    cells = [[text] if len(text) <= width else wrapper.wrap(text) for text in texts]
    return _Strip(cells, max((cell_len(line) for lines in cells for line in lines), default=0), on_the_left)


def _block_lines(strips: list[_Strip]) -> Iterator[str]:
    for row, cells in enumerate(zip(*(strip.cells for strip in strips), strict=True)):
        # Headings stand on the rule beneath them.
        height = 0 if row else max(map(len, cells))
        for line in zip_longest(*([""] * (height - len(lines)) + lines for lines in cells), fillvalue=""):
            yield "".join(
                _GAP + strip.padded(text) for strip, text in zip(strips, line, strict=True)
            ).rstrip()
        if not row:
            yield _GAP + "─" * (_span([strip.width for strip in strips]) - len(_GAP))
