"""A budget's tables. Each has one number of decimals throughout, so that it can be added up by eye."""

import math
from collections.abc import Mapping
from dataclasses import replace

from costgrade.core.text import number, percent
from costgrade.programme.summary import Part, Total
from costgrade.render.blocks import Column, Exhibit, Value, from_columns
from costgrade.studies.risk import Earlier, RiskResult
from costgrade.views.facts import in_money

_SHOWN = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)
_INDENT = "\N{NO-BREAK SPACE}" * 3


def at_confidence(confidence: float) -> str:
    return f"P{number(100 * confidence)}"


def decimals(result: RiskResult) -> int:
    """Those that show the budget to four or five digits."""
    size = max(abs(result.total.allocated), abs(result.total.likely)) or 1.0
    return min(max(4 - math.floor(math.log10(size * 3)), 0), 12)


def _money(result: RiskResult, heading: str) -> Column:
    return Column(heading, "number", decimals=decimals(result))


def _labels(result: RiskResult) -> list[str]:
    return [*(_INDENT * line.depth + line.label for line in result.programme.outline), "Total"]


def _sums(result: RiskResult) -> frozenset[int]:
    outline = result.programme.outline
    return frozenset([*(row for row, line in enumerate(outline) if line.is_group), len(outline)])


def _summed(result: RiskResult, amounts: Mapping[str, float]) -> list[float]:
    """For each line of the outline, and the total."""
    programme = result.programme
    members = [programme.groups[line.name] if line.is_group else [line.name] for line in programme.outline]
    return [math.fsum(amounts[name] for name in names) for names in [*members, programme.elements]]


def breakdown_table(result: RiskResult) -> Exhibit:
    found: dict[tuple[str, bool], Part] = {(each.name, False): each for each in result.elements}
    found |= {(each.path, True): each for each in result.groups}
    own = [found[line.name, line.is_group] for line in result.programme.outline]
    parts: list[Part | Total] = [*own, result.total]
    level = at_confidence(result.total.confidence)
    then_year = {name: math.fsum(years.values()) for name, years in result.phased.then_year.items()}
    exhibit = from_columns(
        "breakdown",
        f"Breakdown{in_money(result.money)}",
        [
            (Column("Element"), _labels(result)),
            (_money(result, "Point estimate"), (each.likely for each in parts)),
            (_money(result, "Reserve"), (each.reserve for each in parts)),
            (_money(result, f"{level} budget"), (each.allocated for each in parts)),
            (
                _money(result, "Budget, then-year"),
                _summed(result, then_year) if then_year and result.prices else None,
            ),
            (_money(result, "Mean"), (each.mean for each in parts)),
            (_money(result, "Own P80"), (each.p80 for each in parts)),
            (
                Column("Risk share", "percent"),
                [*(each.risk_share for each in own), sum(each.risk_share for each in result.elements)],
            ),
        ],
        f"An element's budget is its average cost in the outcomes whose total is near {level}, so budgets add up. "
        "Their own P80s do not. The risk share is that of the total's variance.",
    )
    return replace(exhibit, sums=_sums(result))


def s_curve_table(result: RiskResult) -> Exhibit:
    total = result.total
    moments = f"Mean {number(total.mean)}, standard deviation {number(total.sd)}"
    return Exhibit(
        "s-curve",
        f"Total cost{in_money(result.money)}",
        [Column("Confidence", "percent"), _money(result, "Cost"), Column("Sampling error", "number")],
        [
            (row.percent / 100, row.cost, row.sampling_error)
            for row in total.percentiles
            if row.percent in _SHOWN
        ],
        f"{'No mean' if math.isnan(total.mean) else moments}, from {result.draws:,} stratified draws. "
        "The sampling error is the simulation's standard error, not the uncertainty of the cost.",
    )


def years_table(result: RiskResult) -> Exhibit:
    def column(heading: str, name: str) -> tuple[Column, list[Value] | None]:
        values = [getattr(each, name) for each in result.years]
        return _money(result, heading), None if values[0] is None else [*values, math.fsum(values)]

    constant = result.money.prices or "constant"
    exhibit = from_columns(
        "budget-by-year",
        f"Budget at {at_confidence(result.total.confidence)} by fiscal year"
        + f" ({result.money.unit})" * bool(result.money.unit),
        [
            (Column("Year", "exact"), [*(each.year for each in result.years), "Total"]),
            column(f"Budget, {constant}", "constant"),
            column("Budget, then-year", "then_year"),
            column(f"Point estimate, {constant}", "likely_constant"),
            column("Point estimate, then-year", "likely_then_year"),
        ],
        f"The years and profiles are the plan's assumptions, and are not simulated. {_price_basis(result)}".strip(),
    )
    return replace(exhibit, sums=frozenset([len(result.years)]))


def _price_basis(result: RiskResult) -> str:
    if not (prices := result.prices):
        return ""
    rate = f"inflation of {percent(prices.inflation or 0)} a year"
    text = f"Then-year money follows {rate}."
    if prices.indexed:
        beyond = f", and after {max(prices.levels)} {rate}" * (prices.inflation is not None)
        text = f"Then-year money follows the {'weighted ' * bool(prices.weighted)}index{beyond}."
    if any(each.outlay for each in result.programme.elements.values()):
        text += " With outlays, a year's weighted index is 1 / Σ (share / index), over the years in which it is paid."
    return text


def phasing_table(result: RiskResult) -> Exhibit:
    phased = result.phased
    amounts = phased.then_year or phased.constant
    money = "then-year money" if phased.then_year else result.money.prices or "constant money"
    by_year = [
        _summed(result, {name: own.get(year, 0.0) for name, own in amounts.items()}) for year in phased.years
    ]
    return Exhibit(
        "budget-by-element",
        f"Budget by element and year, in {money}" + f" ({result.money.unit})" * bool(result.money.unit),
        [Column("Element"), *(_money(result, str(year)) for year in phased.years), _money(result, "Total")],
        [
            (label, *(each or None for each in row), math.fsum(row))
            for label, row in zip(_labels(result), zip(*by_year, strict=True), strict=True)
        ],
        detail=True,
        sums=_sums(result),
    )


def changes_table(result: RiskResult, earlier: Earlier) -> Exhibit:
    return Exhibit(
        "changes",
        f"Changes since {earlier.name}{in_money(result.money)}",
        [Column("Cause"), _money(result, "Amount")],
        [
            (f"Old budget at {at_confidence(earlier.confidence)}", earlier.allocated),
            *((each.cause, each.amount) for each in result.changes or ()),
            (f"New budget at {at_confidence(result.total.confidence)}", result.total.allocated),
        ],
        "The changes are made one at a time in this order, on the same random draws. Each amount includes its effect "
        "on factors. Another order would share the whole a little differently.",
        sums=frozenset([0, len(result.changes or ()) + 1]),
    )


def correlations_table(result: RiskResult) -> Exhibit:
    plan = result.plan
    stated = {pair.between: pair.correlation for pair in plan.pairs}
    ranked = sorted(
        result.correlations, key=lambda each: (each.between not in stated, -abs(each.correlation))
    )
    exhibit = Exhibit(
        "correlations",
        "Correlations",
        [Column("Element"), Column("With"), Column("Stated", "exact"), Column("Resulting", "decimal")],
        [
            (*each.between, stated.get(each.between, plan.correlation), each.correlation)
            for each in ranked[: len(stated) + 10]
        ],
        "A stated correlation joins the elements' own errors. The resulting one includes shared inputs, models and "
        f"factors. Every {'other ' * bool(stated)}pair is stated at {plan.correlation:g}.",
        detail=True,
    )
    more = " Beside any stated pairs, these are the strongest among the elements that carry the most risk."
    return replace(exhibit, note=exhibit.note + more * (len(result.elements) > 5))
