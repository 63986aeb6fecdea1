"""Grades as standards print them: 60-75, [60, 75), ≤15, >2, or <6 or >9."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from costgrade.grading.indicator import EARLIER, LATER, UNSAID, Indicator
from costgrade.io.formats.numbers import read_number

_SIGNS = {"<=": "≤", "=<": "≤", "≦": "≤", "⩽": "≤", ">=": "≥", "≧": "≥", "⩾": "≥", "−": "-", "〜": "~"}
_INFINITY = re.compile(r"([-+]?) ?(∞|inf|infinity)", re.IGNORECASE)
_SYMBOL = r"[^\W\d]\w*"
_ONE_SIDED = re.compile(rf"(?:{_SYMBOL} ?)?([<≤>≥]) ?([^<≤>≥]+)")
_CHAINED = re.compile(rf"([^<≤>≥]+?) ?([<≤>≥]) ?{_SYMBOL} ?([<≤>≥]) ?([^<≤>≥]+)")
_BRACKETED = re.compile(r"([\[(\]])([^\[\]()]+)([\])\[])")
_RANGE_MARK = re.compile(r"\.\.+|[-–\u2014~至]|\bto\b")
_UNION_MARK = re.compile(r"\bor\b|\band\b|[或\u222a;,、 ]")
_LONGEST = 120


class End(NamedTuple):
    """An interval's end as written. `closed` is None where the writing does not say."""

    text: str
    closed: bool | None = None


class Bound(NamedTuple):
    value: float
    closed: bool | None


class Span(NamedTuple):
    low: Bound
    high: Bound


class IntervalError(Exception):
    """The interval of one grade does not join those before it."""

    def __init__(self, grade: int, problem: str) -> None:
        self.grade, self.problem = grade, problem


def infinity(text: str) -> float | None:
    found = _INFINITY.fullmatch(text)
    return None if found is None else -math.inf if found[1] == "-" else math.inf


def read_limit(text: str) -> tuple[str, str] | None:
    """The sign and the number of a text such as ≤15."""
    found = _ONE_SIDED.fullmatch(_tidy(text))
    return (found[1], found[2]) if found and read_number(found[2]) else None


def read_intervals(text: str) -> list[tuple[End, End]] | None:
    """The one or two intervals in a cell, or None if it holds something else."""
    text = _tidy(text)
    if len(text) > _LONGEST:
        return None
    if whole := _interval(text):
        return [whole]
    for mark in _UNION_MARK.finditer(text):
        first, second = _interval(text[: mark.start()].strip(" ,")), _interval(text[mark.end() :].strip())
        if first and second:
            return [first, second]
    return None


def _tidy(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return re.sub("|".join(_SIGNS), lambda found: _SIGNS[found[0]], text)


def _is_number(text: str) -> bool:
    # To the reader of numbers, 5- is minus five.
    return infinity(text) is not None or (read_number(text) is not None and not text.endswith("-"))


def _interval(text: str) -> tuple[End, End] | None:
    candidates: list[tuple[End, End]] = []
    if found := _BRACKETED.fullmatch(text):
        inside = found[2]
        mark = next((mark for mark in (";", ", ", "~") if mark in inside), ",")
        if inside.count(mark) == 1:
            first, second = map(str.strip, inside.split(mark))
            candidates.append((End(first, found[1] == "["), End(second, found[3] == "]")))
    elif found := _CHAINED.fullmatch(text):
        candidates.append((End(found[1], found[2] in "≤≥"), End(found[4], found[3] in "≤≥")))
    elif limit := read_limit(text):
        candidates.append((End(limit[1], limit[0] in "≤≥"), End("-inf" if limit[0] in "<≤" else "inf")))
    for split in _RANGE_MARK.finditer(text):
        candidates.append((_end(text[: split.start()]), _end(text[split.end() :])))
    return next((pair for pair in candidates if all(_is_number(end.text) for end in pair)), None)


def _end(text: str) -> End:
    """Either end of a range may carry a sign, as in >10-20."""
    limit = read_limit(text)
    return End(limit[1], limit[0] in "≤≥") if limit else End(text.strip())


def spans_of(cell: Sequence[tuple[End, End]], number: Callable[[str], float]) -> list[Span]:
    pairs = ([Bound(number(end.text), end.closed) for end in pair] for pair in cell)
    return [Span(*sorted(pair, key=lambda bound: bound.value)) for pair in pairs]


def join_intervals(cells: Sequence[Sequence[Span]], best_last: bool) -> Indicator:
    """An unnamed indicator from each grade's intervals, which are empty for a skipped grade.

    The grades grow outwards from one end of the scale. The best end is tried first, so it wins a repeated limit.
    """
    faults = {}
    for backwards in (best_last, not best_last):
        try:
            found = _grow(cells[::-1] if backwards else cells)
        except IntervalError as fault:
            faults[backwards] = fault
        else:
            return (found.flipped() if backwards else found).directed(False)
    # Blame the cell that stopped the reading that got further; of two that clash, the one on the right.
    forward, backward = faults[False], faults[True]
    if backward.grade <= forward.grade or forward.grade + backward.grade == len(cells):
        raise forward
    raise IntervalError(len(cells) - 1 - backward.grade, backward.problem)


def _grow(cells: Sequence[Sequence[Span]]) -> Indicator:
    if len(cells[0]) != 1:
        raise IntervalError(0, "is not one interval, as the grade at one end of the scale must be")
    covers = [cells[0][0]]
    for grade, cell in enumerate(cells[1:], 1):
        cover = covers[-1]
        for span in () if cell == cells[grade - 1] else cell:
            cover, before = _extended(cover, span, grade)
            # Where the two intervals settle a shared end between them, earlier grades learn of it.
            covers = [Span(*(before.get((i, end.value), end) for i, end in enumerate(old))) for old in covers]
        covers.append(cover)
    lows, highs = zip(*covers, strict=True)
    moved = [side for side in (lows, highs) if side[0].value != side[-1].value]
    if not moved:
        raise IntervalError(len(cells) - 1, "adds no values to the other grades")
    if len(moved) == 1:
        return _branch((highs if moved[0] is lows else lows)[0].value, moved[0])
    middle = (lows[0].value + highs[0].value) / 2
    lower = _branch(middle, lows)
    return Indicator("", lower.cuts, lower.start, lower.end, sides=lower.sides, upper=_branch(middle, highs))


def _extended(cover: Span, span: Span, grade: int) -> tuple[Span, dict[tuple[int, float], Bound]]:
    """The values covered with one more interval, and what that settles about the end that it joins."""
    low, high = span.low.value, span.high.value
    if low == cover.high.value:
        return Span(cover.low, span.high), {(1, low): _shared(cover.high, span.low)}
    if high == cover.low.value:
        return Span(span.low, cover.high), {(0, high): _shared(cover.low, span.high)}
    if low > cover.high.value or high < cover.low.value:
        ends = (cover.high.value, low) if low > cover.high.value else (high, cover.low.value)
        raise IntervalError(grade, f"leaves a gap from {ends[0]:g} to {ends[1]:g}")
    # A limit, as in ≤15, ≤20, ≤30, takes in the grades before it. So does a band around them.
    if low == -math.inf and cover.high.value <= high < math.inf:
        return Span(cover.low, span.high), {}
    if high == math.inf and -math.inf < low <= cover.low.value:
        return Span(span.low, cover.high), {}
    if low < cover.low.value and high > cover.high.value:
        return span, {}
    ends = max(low, cover.low.value), min(high, cover.high.value)
    raise IntervalError(grade, f"overlaps another grade from {ends[0]:g} to {ends[1]:g}")


def _shared(inner: Bound, outer: Bound) -> Bound:
    """An end that both intervals claim, or neither, is left unsaid."""
    if inner.closed is None:
        return Bound(inner.value, None if outer.closed is None else not outer.closed)
    return Bound(inner.value, None if inner.closed == outer.closed else inner.closed)


def _branch(start: float, bounds: Sequence[Bound]) -> Indicator:
    *cuts, end = bounds
    sides = tuple(UNSAID if cut.closed is None else EARLIER if cut.closed else LATER for cut in cuts)
    first, last = (value if math.isfinite(value) else None for value in (start, end.value))
    return Indicator("", tuple(cut.value for cut in cuts), first, last, sides=sides if any(sides) else ())
