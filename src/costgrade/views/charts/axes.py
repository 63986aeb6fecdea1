"""Axes that label their ticks in a way of their own."""

from dataclasses import replace

from costgrade.render.svg.scales import Axis

_SHORT = 10


class YearAxis(Axis):
    """With no thousands separator."""

    def ticks(self, most: int) -> list[tuple[float, str]]:
        return [(value, f"{value:g}") for value, _ in super().ticks(most)]


class CostAxis(Axis):
    """A short logarithmic axis would have only a tick or two, so it takes even ones."""

    def ticks(self, most: int) -> list[tuple[float, str]]:
        return Axis.ticks(replace(self, log=self.log and self.high > _SHORT * self.low), most)
