"""The Years sheet: the point estimate by fiscal year, in constant and in then-year money."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from costgrade.core.errors import CostgradeError
from costgrade.programme.budget import follows, phased, phasing_order
from costgrade.programme.elements import Element, Programme
from costgrade.programme.phasing import BETA_SIZE, RAYLEIGH_RATE, Schedule, beta_parameter
from costgrade.render.blocks import LiveBudget
from costgrade.render.excel import formulas as f
from costgrade.render.excel.book import (
    ALERT,
    BOLD,
    CELL,
    HEADING,
    QUIET,
    RIGHT_ALIGNED,
    SECTION,
    Look,
    Sheet,
    range_of,
)
from costgrade.render.excel.budget.charts import add_columns
from costgrade.render.excel.budget.costs import LiveCosts
from costgrade.render.excel.budget.inputs import Inputs
from costgrade.render.excel.budget.layout import (
    Rows,
    add_up,
    element_cells,
    label_width,
    money_look,
    outline_rows,
    subtotalled,
    sum_of,
)
from costgrade.render.excel.budget.prices import LivePrices
from costgrade.render.excel.formulas import Formula
from costgrade.render.excel.scatter import ROWS_COVERED

SPARE_YEARS = 2
OUTSIDE = (
    "Some money now falls outside these years, so the totals are not whole. Edit the plan and run it again."
)
_FIRST = 2  # the column of the first year
_SHARE: Look = {**CELL, "num_format": '0.0%;-0.0%;"-"'}


def write_years(
    sheet: Sheet,
    years: range,
    budget: LiveBudget,
    costs: LiveCosts,
    inputs: Inputs,
    prices: LivePrices | None,
) -> dict[str, Formula]:
    """Returns each element's total in then-year money, if there are prices."""
    programme, look = budget.programme, money_look(budget.decimals)
    titles = [
        f"Point estimate, {budget.money.prices or 'constant money'}",
        *["Point estimate, then-year"] * bool(prices),
        "Share of each element",
    ]
    height = len(programme.outline) + 4
    blocks = [
        _block(sheet, programme, title, years, 4 + ROWS_COVERED + at * height)
        for at, title in enumerate(titles)
    ]
    (rows, _), (share_rows, headings) = blocks[0], blocks[-1]
    places = {line.name: at for at, line in enumerate(programme.outline) if not line.is_group}
    shares: list[dict[str, Formula]] = [{} for _ in years]
    amounts: list[dict[str, Formula]] = [{} for _ in years]
    schedules = {
        name: _scheduled(name, own, inputs) for name in places if (own := programme.elements[name].schedule)
    }
    for element in phasing_order(programme):
        name = element.name
        for at, year in enumerate(years):
            if name in schedules:
                share = schedules[name](headings[at])
            else:
                share = _unscheduled(programme, element, year, costs, shares[at], amounts[at])
            shares[at][name] = sheet.put(share_rows[places[name]][0], _FIRST + at, share, _SHARE)
            amounts[at][name] = sheet.put(
                rows[places[name]][0], _FIRST + at, costs.points[name] * shares[at][name], look
            )
    for at, cells in enumerate(amounts):
        add_up(sheet, programme, rows, _FIRST + at, cells, look)
    whole = subtotalled(sheet, programme, rows, 1, _across(amounts), {**look, **BOLD})
    element_cells(sheet, programme, share_rows, 1, _across(shares), _SHARE)
    missed = (whole - sum_of(costs.points.values())) ** 2 > (whole * 1e-9) ** 2 + 1e-18
    then_year = {}
    if prices:
        rows, inflated = blocks[1][0], []
        for at, year in enumerate(years):
            values = {
                name: cell * prices.then_year(year, programme.elements[name].outlay)
                for name, cell in amounts[at].items()
            }
            inflated.append(element_cells(sheet, programme, rows, _FIRST + at, values, look))
            add_up(sheet, programme, rows, _FIRST + at, inflated[-1], look)
        then_year = element_cells(sheet, programme, rows, 1, _across(inflated), {**look, **BOLD})
        add_up(sheet, programme, rows, 1, then_year, {**look, **BOLD})
    sheet.title(f"The point estimate by fiscal year{f' ({budget.money.unit})' * bool(budget.money.unit)}")
    sheet.put(
        1,
        0,
        "These follow the Inputs sheet. The budget, with its reserve, is on the sheet Budget by year.",
        QUIET,
    )
    warning = sheet.put(2, 0, f.IF(missed, OUTSIDE, ""), {**ALERT, **BOLD})
    last, heading_row = _FIRST + len(years) - 1, blocks[0][0][0][0] - 1
    series = [
        (title, (rows[-1][0], _FIRST, rows[-1][0], last))
        for title, (rows, _) in zip(titles[:-1], blocks, strict=False)
    ]
    add_columns(sheet, 3, "Point estimate by fiscal year", (heading_row, _FIRST, heading_row, last), series)
    sheet.arrange([label_width(programme), *[11] * (len(years) + 1)])
    sheet.worksheet.freeze_panes(0, 1)
    return {
        name: f.IF(warning.equals(""), cell, Formula("NA()", [f.ERROR])) for name, cell in then_year.items()
    }


def years_shown(budget: LiveBudget) -> range:
    """The plan's own, and a few more for a slip, as far as there are prices."""
    programme = budget.programme
    years = phased(programme, programme.likely, None, then_year=False).years
    if not years:
        return years
    outlays = {element.outlay for element in programme.elements.values()}

    def priced(year: int) -> bool:
        try:
            return not budget.prices or all(budget.prices.then_year(year, outlay) for outlay in outlays)
        except CostgradeError:
            return False

    start, stop = years.start - priced(years.start - 1), years.stop
    while stop < years.stop + SPARE_YEARS and priced(stop):
        stop += 1
    return range(start, stop)


def _block(
    sheet: Sheet, programme: Programme, title: str, years: range, top: int
) -> tuple[Rows, list[Formula]]:
    sheet.put(top, 0, title, SECTION)
    sheet.put(top + 1, 0, "Element", HEADING)
    cells = [
        sheet.put(top + 1, column, each, {**HEADING, **RIGHT_ALIGNED})
        for column, each in enumerate(["Total", *years], 1)
    ]
    return outline_rows(sheet, programme, top + 2), cells[1:]


def _across(columns: Sequence[Mapping[str, Formula]]) -> dict[str, Formula]:
    return {name: f.SUM(range_of([cells[name] for cells in columns])) for name in columns[0]}


def _scheduled(name: str, schedule: Schedule, inputs: Inputs) -> Callable[[Formula], Formula]:
    """What gives the share of the year in a cell."""
    start, profile = inputs.number(name, "start", schedule.start), schedule.profile
    if isinstance(profile, tuple):
        return lambda year: reduce(
            operator.add,
            (f.IF((year - start).equals(later), share, 0) for later, share in enumerate(profile)),
        )
    end, first = inputs.number(name, "end", schedule.end), beta_parameter(schedule.spent_at_half)

    def spent(until: Formula) -> Formula:
        time = f.MEDIAN(0, (until - start) / (end - start + 1), 1)
        if profile == "rayleigh":
            return (f.formula(1) - f.EXP(time**2 * -RAYLEIGH_RATE)) / (f.formula(1) - f.EXP(-RAYLEIGH_RATE))
        return f.BETA_DIST(time, first, BETA_SIZE - first, True) if profile == "beta" else time

    return lambda year: spent(year + 1) - spent(year)


def _unscheduled(
    programme: Programme,
    element: Element,
    year: int,
    costs: LiveCosts,
    shares: Mapping[str, Formula],
    amounts: Mapping[str, Formula],
) -> Formula:
    """Its lot's share, or else the year's share of the elements that it follows."""
    if element.has_years:
        lots = dict(costs.lots[element.name])
        return f.IFERROR(lots[year] / sum_of(lots.values()), 0) if year in lots else f.formula(0)
    leaders = follows(programme, element)
    whole, even, weighted = (
        sum_of(cells[name] for name in leaders) for cells in (costs.points, shares, amounts)
    )
    return f.IF(whole > 0, weighted / whole, even / len(leaders))
