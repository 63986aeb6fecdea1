"""What a page adds to a layout: a first screen, sections and charts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from costgrade.render.svg.canvas import Chart


@dataclass(frozen=True)
class Fact:
    """A figure for the first screen, with what it is above it and a gloss below."""

    label: str
    value: str
    gloss: str = ""


@dataclass(frozen=True)
class Headline:
    """`leads` are the answer, set large, and `facts` say how far to trust it. Warnings come next, then the rest."""

    leads: Sequence[Fact] = ()
    facts: Sequence[Fact] = ()
    chart: Chart | None = None
    sentences: Sequence[str] = ()
    equation: str = ""

    @property
    def stacked(self) -> bool:
        """Whether the leads need a row to themselves."""
        return len(self.leads) != 1 or len(self.leads[0].label) > 44


@dataclass(frozen=True)
class Gallery:
    """A section of charts alone."""

    heading: str
    note: str
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Design:
    """By exhibit key: the heading of the section that it opens, and the charts that go before its table.

    A key that ends in a row number, such as `lifts-2`, finds its heading without it.
    """

    headline: Headline
    headings: Mapping[str, str] = field(default_factory=dict)
    charts: Mapping[str, Sequence[Chart]] = field(default_factory=dict)
    galleries: Sequence[Gallery] = ()
    omitted: Collection[str] = ()
