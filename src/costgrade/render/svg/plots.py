"""Canvases with axes."""

from collections.abc import Sequence
from itertools import pairwise

from costgrade.render.svg.canvas import DASHED, FULL, Canvas, Point
from costgrade.render.svg.colours import BAND, GREY, GRID, INK, MUTED
from costgrade.render.svg.lettering import SIZE, text_width, told_apart
from costgrade.render.svg.scales import Axis

_WIDEST_LABEL = 250


class Frame(Canvas):
    """A box with values across it."""

    def __init__(self, width: float, x: Axis, top: float, bottom: float) -> None:
        super().__init__(width, bottom + (42 if x.title else 24))
        self.x, self.top, self.bottom = x, top, bottom
        self._taken: list[tuple[float, float, float]] = []

    def draw_x_axis(self, *, grid: bool = True) -> None:
        length = self.x.end - self.x.start
        choices = (self.x.ticks(most) for most in range(int(length / 52), 1, -1))
        for value, label in next(filter(self._apart, choices), self.x.ticks(2)[:1]):
            at, half = self.x(value), text_width(label, 11) / 2
            self.line((at, self.top if grid else self.bottom), (at, self.bottom + 4), GRID if grid else GREY)
            centre = min(max(at, half), self.width - half)
            self.text((centre, self.bottom + 13), label, "middle", MUTED, size=11)
        self.line((self.x.start, self.bottom), (self.x.end, self.bottom), GREY)
        self.text((self.x.start + length / 2, self.bottom + 32), self.x.caption, "middle", MUTED, room=length)

    def _apart(self, ticks: Sequence[tuple[float, str]]) -> bool:
        return all(
            self.x(right) - self.x(left) > max(text_width(first, 11), text_width(second, 11)) + 14
            for (left, first), (right, second) in pairwise(ticks)
        )

    def rule(self, value: float, label: str, colour: str = INK) -> None:
        """A dashed line down the box, named above it."""
        at, half = self.x(value), min(text_width(label) * 0.57, self.width / 2)
        self.line((at, self.top - 3), (at, self.bottom), colour, 1.5, DASHED)
        self.text((min(max(at, half), self.width - half), self.top - 12), label, "middle", colour, bold=True)

    def keep_clear(self, at: Point, width: float = 10) -> None:
        self._taken.append((at[0] - width / 2, at[0] + width / 2, at[1]))

    def label(self, at: Point, text: str, colour: str = INK, room: float = 130) -> bool:
        """Name a point, on whichever side is free. False if none is."""
        width = min(text_width(text, 11), room)
        for across, down in ((8, 0), (-8, 0), (5, -12), (-5, -12), (5, 12), (-5, 12)):
            x, y = at[0] + across, at[1] + down
            left, right = (x, x + width) if across > 0 else (x - width, x)
            inside = self.x.start <= left and right <= self.width and self.top <= y <= self.bottom - 6
            if inside and not any(a < right and left < b and abs(y - c) < 11 for a, b, c in self._taken):
                self._taken.append((left, right, y))
                self.text(
                    (x, y), text, "start" if across > 0 else "end", colour, room=room, size=11, halo=True
                )
                return True
        return False


class Plot(Frame):
    """Values across and up."""

    def __init__(self, x: Axis, y: Axis, width: float = FULL, height: float = 220, top: float = 10) -> None:
        self.y = y.placed(top + height, top)
        ticks = y.ticks(int(height / 36))
        left = max((text_width(label, 11) for _, label in ticks), default=0) + (28 if y.title else 8)
        super().__init__(width, x.placed(left, width - 12), top, top + height)
        for value, label in ticks:
            self.line((left, self.y(value)), (self.x.end, self.y(value)), GRID)
            self.text((left - 6, self.y(value)), label, "end", MUTED, size=11)
        self.text((8, top + height / 2), y.caption, "middle", MUTED, room=height + 2 * top, upright=True)
        self.draw_x_axis(grid=False)

    def at(self, x: float, y: float) -> Point:
        return self.x(x), self.y(y)


class RowPlot(Frame):
    """A named row for each thing, and values across. `right` is room for text after the rows."""

    def __init__(
        self,
        names: Sequence[str],
        x: Axis,
        *,
        pitch: float = 22,
        top: float = 4,
        right: float = 12,
        striped: bool = False,
        indents: Sequence[int] = (),
    ) -> None:
        """With `indents` the names are an outline, set from the left."""
        steps = [12 * min(indent, 4) for indent in indents] or [0] * len(names)
        widths = [
            text_width(name) * (1.12 if indents else 1) + step
            for name, step in zip(names, steps, strict=True)
        ]
        room = min(max(widths, default=0), _WIDEST_LABEL)
        super().__init__(FULL, x.placed(room + 14, FULL - right), top, top + pitch * len(names))
        self.pitch, size = pitch, min(SIZE, pitch - 2)
        names = told_apart(names, room, size)
        for row, (name, step) in enumerate(zip(names, steps, strict=True)):
            if striped and row % 2 == 0:
                self.box((0, self.y(row) - pitch / 2), (FULL, self.y(row) + pitch / 2), BAND)
            if indents:
                self.text(
                    (step + 2, self.y(row)), name, room=room - step, size=size, bold=not step and any(steps)
                )
            else:
                self.text((room + 4, self.y(row)), name, "end", room=room, size=size)

    def y(self, row: float) -> float:
        return self.top + self.pitch * (row + 0.5)

    def at(self, x: float, row: float) -> Point:
        return self.x(x), self.y(row)

    def bar(self, row: int, start: float, end: float, colour: str, thickness: float = 0.62) -> None:
        half = self.pitch * thickness / 2
        self.box((self.x(start), self.y(row) - half), (self.x(end), self.y(row) + half), colour)
