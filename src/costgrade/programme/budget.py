"""From the total at a confidence to money for each element and each year."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.programme.elements import Element, Programme, enclosing
from costgrade.programme.prices import Prices
from costgrade.programme.simulation import Outcomes

WINDOW = 0.025
"""The outcomes near a percentile are those within this share of all outcomes, on either side of it."""


@dataclass(frozen=True)
class Year:
    """The allocated budget in both kinds of money, and the point estimate. Money that cannot be known is None."""

    year: int
    constant: float | None
    then_year: float | None
    likely_constant: float | None
    likely_then_year: float | None


def allocate(outcomes: Outcomes, totals: Floats, confidence: float, budget: float) -> dict[str, float]:
    """Each element's mean over the outcomes whose total is near `budget`, the total at `confidence`.

    What those means leave over is shared as the elements vary with the total there, so a fixed cost gets none.
    """
    reach = min(WINDOW, confidence / 2, (1 - confidence) / 2)
    ends = [
        math.floor((confidence - reach) * (totals.size - 1)),
        math.ceil((confidence + reach) * (totals.size - 1)),
    ]
    low, high = np.sort(totals)[ends]
    near = np.flatnonzero((totals >= low) & (totals <= high))
    # Where only events vary, the budget is one of a few totals, and its own outcomes say what it is made of.
    exact = np.flatnonzero(totals == budget)
    near = exact if len(exact) > 2 else near
    away = totals[near] - budget
    weights = np.full(len(near), 1 / len(near))
    if np.ptp(away):
        weights -= away.mean() * (away - away.mean()) / (len(near) * away.var())
    return {
        name: each.offset + float(each.departures[near] @ weights) for name, each in outcomes.elements.items()
    }


def follows(programme: Programme, element: Element) -> list[str]:
    """The elements as which one with no years of its own is phased: what it is of, or else its nearest neighbours."""
    if element.of:
        return programme.bases[element.name]
    for names in [*map(programme.groups.__getitem__, reversed(enclosing(element.group))), programme.elements]:
        if dated := [name for name in names if programme.elements[name].has_years]:
            return dated
    return []


def phasing_order(programme: Programme) -> list[Element]:
    """Each element after those that it `follows`. Nothing if no element has years."""
    elements = sorted(
        map(programme.elements.__getitem__, programme.order), key=lambda each: not each.has_years
    )
    return elements if elements[0].has_years else []


def phase(programme: Programme, amounts: Mapping[str, float]) -> dict[str, dict[int, float]]:
    """Each element's amount, by year."""
    shares: dict[str, dict[int, float]] = {}
    for element in phasing_order(programme):
        weights: dict[int, float] = defaultdict(float)
        if element.schedule:
            weights = element.schedule.shares()
        elif element.has_years and element.production:
            for lot, cost in zip(
                element.production.lots, programme.likely_lots(element.production), strict=True
            ):
                weights[lot.year or 0] += float(cost)
        else:
            leaders = follows(programme, element)
            funded = sum(amounts[name] for name in leaders) > 0
            for name in leaders:
                for year, share in shares[name].items():
                    weights[year] += share * (amounts[name] if funded else 1)
        whole = math.fsum(weights.values())
        shares[element.name] = {year: weights[year] / whole for year in sorted(weights)}
    return {
        name: {year: share * amounts[name] for year, share in shares[name].items()}
        for name in programme.elements
        if name in shares
    }


def inflate(
    programme: Programme, constant: Mapping[str, Mapping[int, float]], prices: Prices
) -> dict[str, dict[int, float]]:
    """The same amounts in then-year money."""
    inflated = {}
    for name, years in constant.items():
        outlay = programme.elements[name].outlay
        try:
            inflated[name] = {year: amount * prices.then_year(year, outlay) for year, amount in years.items()}
        except CostgradeError as error:
            raise error.within(f"Element '{name}'", None) from error
    return inflated


@dataclass(frozen=True)
class Phased:
    """Amounts by element and year. A kind of money that cannot be known is empty."""

    constant: Mapping[str, Mapping[int, float]]
    then_year: Mapping[str, Mapping[int, float]]

    @property
    def years(self) -> range:
        every = [year for own in (self.constant or self.then_year).values() for year in own]
        return range(min(every), max(every) + 1) if every else range(0)

    def in_year(self, year: int) -> tuple[float | None, float | None]:
        constant, then_year = (
            math.fsum(own.get(year, 0.0) for own in money.values()) if money else None
            for money in (self.constant, self.then_year)
        )
        return constant, then_year

    @property
    def then_year_total(self) -> float | None:
        return (
            math.fsum(x for own in self.then_year.values() for x in own.values()) if self.then_year else None
        )


def phased(
    programme: Programme, amounts: Mapping[str, float], prices: Prices | None, then_year: bool
) -> Phased:
    """`then_year` is whether the `amounts` are in that money already."""
    by_year = phase(programme, amounts)
    if then_year:
        return Phased({}, by_year)
    return Phased(by_year, inflate(programme, by_year, prices) if prices else {})
