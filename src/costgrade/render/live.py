"""Exhibits whose worksheet has formulas and charts. The terminal and pages show them as any other."""

from collections.abc import Sequence
from dataclasses import dataclass

from costgrade.programme.learning import Curve
from costgrade.programme.learning_fit import Lots
from costgrade.render.blocks import Exhibit


@dataclass(frozen=True, kw_only=True)
class LiveCurve(Exhibit):
    """Lot costs that follow the typed slope, first-unit cost and units."""

    curve: Curve
    lots: Lots
    names: Sequence[str]
