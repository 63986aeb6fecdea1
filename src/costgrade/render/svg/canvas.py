"""Shapes and text, gathered into one chart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from markupsafe import Markup

from costgrade.render.escaping import as_text
from costgrade.render.svg.colours import BLUE, INK, MUTED, WHITE
from costgrade.render.svg.lettering import SIZE, shorten, text_width, told_apart

FULL, HALF = 720, 350
DASHED = "5 4"

Point: TypeAlias = tuple[float, float]
Shape: TypeAlias = Literal[
    "circle", "square", "triangle", "diamond", "cross", "plus", "line", "dashes", "block"
]
Anchor: TypeAlias = Literal["start", "middle", "end"]

_HALO = {"stroke": WHITE, "stroke_width": "3", "stroke_linejoin": "round", "paint_order": "stroke"}
WIDEST_ENTRY = 420
_OUTLINES: dict[Shape, str] = {
    "circle": "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
    "square": "m-4-4h8v8h-8z",
    "triangle": "m0-5.5l5.5 9.5h-11z",
    "diamond": "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    "cross": "m-4-4l8 8m0-8l-8 8",
    "plus": "m-5 0h10m-5-5v10",
    "line": "m-8 0h16",
    "dashes": "m-8 0h6m4 0h6",
    "block": "m-7-5h14v10h-14z",
}
_SMALL_OUTLINES: dict[Shape, str] = {
    "circle": "h0",
    "square": "m-1.5-1.5h3v3h-3z",
    "triangle": "m0-2l2 3.5h-4z",
    "diamond": "m0-2l2 2-2 2-2-2z",
    "cross": "m-2-2l4 4m0-4l-4 4",
    "plus": "m-2.5 0h5m-2.5-2.5v5",
}


@dataclass(frozen=True)
class Chart:
    """`svg` is a whole image, with a text alternative. `note` says how to read it and what it leaves out."""

    title: str
    svg: Markup
    note: str = ""
    width: int = FULL
    height: int = 0
    description: str = ""

    @property
    def half(self) -> bool:
        return self.width <= HALF


@dataclass(frozen=True)
class Marker:
    shape: Shape = "circle"
    colour: str = BLUE
    hollow: bool = False


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._parts: list[str] = []

    def line(
        self, start: Point, end: Point, colour: str, width: float = 1, dashes: str | None = None
    ) -> None:
        self.curve([start, end], colour, width, dashes)

    def curve(
        self, points: Iterable[Point], colour: str, width: float = 2, dashes: str | None = None
    ) -> None:
        if trace := _trace(points):
            self._add(
                "path", d=trace, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes
            )

    def area(self, points: Iterable[Point], colour: str) -> None:
        if trace := _trace(points):
            self._add("path", d=f"{trace}z", fill=colour)

    def box(self, corner: Point, opposite: Point, colour: str) -> None:
        (left, top), (right, bottom) = corner, opposite
        if _finite((*corner, *opposite)):
            self._add("path", d=f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}z", fill=colour)

    def dots(self, points: Iterable[Point], colour: str, size: float) -> None:
        """Many small points, at a few bytes each."""
        if trace := "".join(f"M{x:.1f} {y:.1f}h0" for x, y in filter(_finite, points)):
            self._add("path", d=trace, stroke=colour, stroke_width=size, stroke_linecap="round")

    def scatter(self, points: Iterable[Point], marker: Marker) -> None:
        """Many small marks of one shape."""
        outline, width = _SMALL_OUTLINES[marker.shape], 3 if marker.shape == "circle" else 1
        if trace := "".join(f"M{x:.1f} {y:.1f}{outline}" for x, y in filter(_finite, points)):
            self._add(
                "path", d=trace, fill="none", stroke=marker.colour, stroke_width=width, stroke_linecap="round"
            )

    def include(self, chart: Chart, at: Point) -> None:
        """Another chart's shapes, with its top left corner `at` a point."""
        shapes = str(chart.svg).partition(">")[2].removesuffix("</svg>")
        self._add("g", shapes, transform=f"translate({at[0]:.1f} {at[1]:.1f})")

    def mark(self, at: Point, marker: Marker, name: str = "") -> None:
        """`name` shows when the pointer rests on it."""
        if _finite(at):
            self._add(
                "path",
                _tip(name),
                d=f"M{at[0]:.1f} {at[1]:.1f}{_OUTLINES[marker.shape]}",
                fill=WHITE if marker.hollow else marker.colour,
                stroke=marker.colour,
                stroke_width=1.5,
            )

    def text(
        self,
        at: Point,
        text: str,
        anchor: Anchor = "start",
        colour: str | None = None,
        *,
        room: float = FULL,
        size: float = SIZE,
        bold: bool = False,
        upright: bool = False,
        halo: bool = False,
    ) -> None:
        """Centred vertically on `at`, and shortened to fit `room`. A `halo` keeps it legible over lines."""
        if not (text and _finite(at)):
            return
        shown = shorten(text, room / (1.12 if bold else 1), size)
        self._add(
            "text",
            as_text(shown) + _tip(text if shown != text else ""),
            x=float(at[0]),
            y=float(at[1] + 0.35 * size),
            text_anchor=None if anchor == "start" else anchor,
            fill=colour,
            font_size=None if size == SIZE else size,
            font_weight="600" if bold else None,
            transform=f"rotate(-90 {at[0]:.1f} {at[1]:.1f})" if upright else None,
            **(_HALO if halo else {}),
        )

    def legend(self, entries: Sequence[tuple[Marker, str]], size: float = SIZE) -> None:
        """Below everything drawn so far."""
        x = 0.0
        self.height += 20
        widest = min(self.width - 50, WIDEST_ENTRY)
        labels = told_apart([label for _, label in entries], widest, size)
        for (marker, _), label in zip(entries, labels, strict=True):
            room = min(text_width(label, size), widest)
            if x and x + 24 + room > self.width:
                x, self.height = 0, self.height + 18
            self.mark((x + 9, self.height - 9), marker)
            self.text((x + 22, self.height - 9), label, colour=MUTED, room=room, size=size)
            x += room + 22 + size

    def chart(self, title: str, description: str, note: str = "") -> Chart:
        """`description` is what the chart shows, for someone who cannot see it."""
        width, height = round(self.width), round(self.height)
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}" role="img" aria-label="{as_text(f"{title}. {description}")}" '
            f'font-family="sans-serif" font-size="{SIZE}" fill="{INK}">{"".join(self._parts)}</svg>'
        )
        return Chart(title, Markup(svg), note, width, height, description)

    def _add(self, tag: str, content: str = "", **attributes: str | float | None) -> None:
        written = "".join(
            f' {name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
            if value is not None
        )
        self._parts.append(f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>")


def _finite(values: Iterable[float]) -> bool:
    return all(map(math.isfinite, values))


def _trace(points: Iterable[Point]) -> str:
    steps = [f"{x:.1f} {y:.1f}" for x, y in filter(_finite, points)]
    return f"M{'L'.join(steps)}" if len(steps) > 1 else ""


def _tip(text: str) -> str:
    return f"<title>{as_text(text)}</title>" if text else ""
