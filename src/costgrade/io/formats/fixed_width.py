"""Text laid out in columns with spaces, as in Excel's .prn files."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from costgrade.io.formats.numbers import read_number


def split_fixed_width(text: str) -> list[list[str]]:
    lines = text.splitlines()
    if "  " not in text:
        return [line.split() for line in lines]
    top = _header_index(lines)
    header, body = lines[top], lines[top + 1 :]
    starts = [word.start() for word in re.finditer(r"\S+", header)]
    used = {column for line in body[:200] for column, cell in enumerate(_split(line, starts)) if cell}
    # Words one space apart are one heading, unless there are values under both.
    kept = starts[:1]
    for column, start in enumerate(starts[1:], 1):
        under_previous = any(earlier in used for earlier in range(starts.index(kept[-1]), column))
        if header[start - 2] == " " or (column in used and under_previous):
            kept.append(start)
    return [*([line] for line in lines[:top]), *(_split(line, kept) for line in lines[top:])]


def _header_index(lines: Sequence[str]) -> int:
    """The last line of several words above the first line that has numbers spaced into columns."""
    header = None
    for index, line in enumerate(lines[:200]):
        words = line.split()
        if not any(map(read_number, words)):
            header = index if len(words) > 1 else header
        elif header is not None and "  " in line.strip():
            break
    return header or 0


def _split(line: str, starts: Sequence[int]) -> list[str]:
    """A word belongs under the last heading that starts before its end, whichever way the two are aligned."""
    cuts = [start for start in starts[1:] if re.fullmatch(r"\d[^\W\d]", line[start - 1 : start + 1])]
    spans: dict[int, tuple[int, int]] = {}
    for left, right in pairwise([0, *cuts, len(line)]):  # a number touches the text to its right
        for word in re.compile(r"\S+").finditer(line, left, right):
            column = max(bisect_right(starts, word.end() - 1) - 1, 0)
            spans[column] = (spans.get(column, word.span())[0], word.end())
    return [line[slice(*spans.get(column, (0, 0)))] for column in range(len(starts))]
