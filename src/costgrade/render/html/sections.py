"""A layout's exhibits and a design's charts, in the order of the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design
from costgrade.render.html.tables import Table, table_of
from costgrade.render.svg.canvas import Chart

_LONGEST_IN_PLACE = 60
_VERBATIM = frozenset({"equation", "parameters"})


@dataclass(frozen=True)
class Block:
    """Charts, then a titled table and its note. A `verbatim` note is something to copy."""

    title: str = ""
    charts: Sequence[Chart] = ()
    table: Table | None = None
    note: str = ""
    verbatim: bool = False


@dataclass(frozen=True)
class Section:
    heading: str
    introduction: str = ""
    blocks: list[Block] = field(default_factory=list)


def arrange(layout: Layout, design: Design) -> tuple[list[Section], list[Block]]:
    """The sections, and the long tables that go to an appendix so that they do not bury the argument."""
    sections: list[Section] = []
    appendix: list[Block] = []
    for exhibit in layout.exhibits:
        if exhibit.key in design.omitted:
            continue
        heading = design.headings.get(exhibit.key.rstrip("-0123456789"))
        if not sections or (heading and heading != sections[-1].heading):
            sections.append(Section(heading or "Details"))
        table, charts = table_of(exhibit), design.charts.get(exhibit.key, ())
        block = Block(exhibit.title, charts, table, exhibit.note, exhibit.key in _VERBATIM)
        if table and table.rows > _LONGEST_IN_PLACE:
            appendix.append(replace(block, charts=()))
            note = f"This table has {len(exhibit.rows):,} rows, and is in the appendix. {exhibit.note}"
            block = replace(block, table=None, note=note)
        sections[-1].blocks.append(block)
    sections += [Section(each.heading, each.note, [Block(charts=each.charts)]) for each in design.galleries]
    return sections, appendix
