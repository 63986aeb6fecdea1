"""A chart as an SVG file that needs no page around it."""

from collections.abc import Iterator

from costgrade.render.svg.canvas import Canvas, Chart
from costgrade.render.svg.colours import MUTED, WHITE
from costgrade.render.svg.lettering import text_width

_MARGIN = 16


def svg_file(chart: Chart, source: str) -> bytes:
    """On white, under its title, and over its note and the `source` that it came from."""
    page, y = Canvas(chart.width + 2 * _MARGIN, 0), float(_MARGIN)
    titles = list(_wrapped(chart.title, chart.width / 1.12, 14))
    remarks = [line for text in (chart.note, source) for line in _wrapped(text, chart.width, 10)]
    page.height = 2 * _MARGIN + 19 * len(titles) + chart.height + 14 * len(remarks) + 14
    page.box((0, 0), (page.width, page.height), WHITE)
    for line in titles:
        page.text((_MARGIN, y + 8), line, room=chart.width, size=14, bold=True)
        y += 19
    page.include(chart, (_MARGIN, y + 6))
    for count, line in enumerate(remarks):
        page.text(
            (_MARGIN, y + chart.height + 21 + 14 * count), line, colour=MUTED, room=chart.width, size=10
        )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{page.chart(chart.title, chart.description).svg}\n'.encode()
    )


def _wrapped(text: str, width: float, size: float) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and text_width(f"{line} {word}", size) > width:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
    if line:
        yield line
