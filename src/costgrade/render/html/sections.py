"""A view's blocks, in the sections of a page."""

from dataclasses import dataclass, field, replace

from costgrade.render.blocks import Exhibit, Figure, Section, View
from costgrade.render.html.tables import PageTable, table_of
from costgrade.render.svg.canvas import Chart

_LONGEST_IN_PLACE = 60


@dataclass(frozen=True)
class PagePart:
    """Charts side by side, or a titled table and its note."""

    title: str = ""
    charts: list[Chart] = field(default_factory=list)
    table: PageTable | None = None
    note: str = ""
    verbatim: bool = False


def arrange(view: View) -> tuple[list[tuple[Section, list[PagePart]]], list[PagePart]]:
    """The sections that have anything in them, and the long tables that go to an appendix."""
    sections: list[tuple[Section, list[PagePart]]] = [(Section("Details"), [])]
    appendix = []
    for block in view.blocks:
        parts = sections[-1][1]
        match block:
            case Section():
                sections.append((block, []))
            case Figure() if parts and parts[-1].charts:
                parts[-1].charts.append(block.draw())
            case Figure():
                parts.append(PagePart(charts=[block.draw()]))
            case Exhibit() if "page" in block.media:
                part = PagePart(block.title, [], table_of(block), block.note, block.verbatim)
                if part.table and part.table.rows > _LONGEST_IN_PLACE:
                    appendix.append(part)
                    note = f"This table has {len(block.rows):,} rows, and is in the appendix. {block.note}"
                    part = replace(part, table=None, note=note)
                parts.append(part)
    return [section for section in sections if section[1]], appendix
