"""Join a plan's entries to its models, its prices and each other."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from graphlib import CycleError

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import key, listing, match_name, number, words
from costgrade.cost.dataset import Money
from costgrade.io.files import InputFile
from costgrade.io.plans.elements import ElementEntry, group_path
from costgrade.io.plans.entries import Plan
from costgrade.io.plans.values import Value, suggestion
from costgrade.programme.budget import phased
from costgrade.programme.correlation import conflicting, correlation_matrix
from costgrade.programme.elements import Element, Modelled, Production, Programme, enclosing
from costgrade.programme.prices import Prices
from costgrade.programme.uncertain import Uncertain
from costgrade.studies.plan.drivers import driver_notices, modelled
from costgrade.studies.plan.money import Claim, one_money
from costgrade.studies.plan.sources import Sources

# A lognormal's likely value is far from its middle past this share of the way to its low or its high, in logs.
_OFF_CENTRE = 1 / 3


@dataclass(frozen=True)
class ResolvedPlan:
    """`concerns` has the notices that bear on each element, by its name."""

    plan: Plan
    programme: Programme
    money: Money
    prices: Prices | None
    notices: tuple[Notice, ...]
    concerns: Mapping[str, list[Notice]]
    inputs: tuple[Fingerprint, ...]


def resolve(plan: Plan, file: InputFile, files: Mapping[str, InputFile]) -> ResolvedPlan:
    """`file` is the plan's own, and `files` are those that it names."""
    sources, groups = Sources(plan, file, files), _groups(plan)
    paths = list(dict.fromkeys(path for group in groups.values() for path in enclosing(group)))
    elements, claims = {}, {}
    standing: dict[Notice, list[str]] = {}
    for entry in plan.elements:
        at, name = entry.at, entry.name
        claims[name] = (
            [] if at["of"] else [Claim(f"'{name}'", entry.money, at)]
        )  # a factor has no money of its own
        element = Element(
            name,
            groups[name],
            entry.stated or Uncertain.exactly(1.0),
            of=tuple(_base(each, name, groups, paths) for each in at["of"].items()),
            times=entry.times,
            production=_production(entry, sources),
            probability=entry.probability,
            schedule=entry.schedule,
            outlay=entry.outlay or plan.outlay,
            notes=at["notes"].text(),
        )
        said: list[Notice] = []
        if at["model"] or at["table"]:
            opened = sources.model(at)
            element = replace(element, basis=modelled(at, opened, plan.inputs))
            claims[name].append(
                Claim(f"the model of '{name}'", opened.model.money, at, opened.model.cost_name, True)
            )
            said += opened.notices
        if at["curve"] and element.production:
            curve = sources.curve(at["curve"]).curve
            said += map(Notice, curve.caveats, curve.caveats.values())
            if element.production.cost_of_unit is None:
                claims[name].append(Claim(f"the curve of '{name}'", curve.money, at, curve.cost_name, True))
        for notice in said:
            standing.setdefault(notice, []).append(name)
        elements[name] = element
    money = one_money(sources, claims)
    elements = {
        name: replace(each, conversion=money.conversions[name], base_year=money.years.get(name))
        for name, each in elements.items()
    }
    programme = Programme(elements, plan.inputs, plan.correlation, plan.pairs)
    _check_circles(plan, programme)
    _check_correlations(plan)
    concerns = {entry.name: list(_element_notices(entry, programme)) for entry in plan.elements}
    _check_subtotals(plan, programme)
    notices = [notice for each in concerns.values() for notice in each]
    for notice, names in standing.items():
        notices.append(replace(notice, text=f"{listing(names, 4)}: {notice.text}"))
        for name in names:
            concerns[name].append(notice)
    if money.prices:
        _check_years(plan, programme, money.prices)
    notices += [
        *plan.at.document.notices,
        *money.notices,
        *_input_notices(plan, programme),
        *_similar_groups(paths),
    ]
    return ResolvedPlan(
        plan, programme, money.money, money.prices, tuple(notices), concerns, tuple(sources.used)
    )


def _groups(plan: Plan) -> dict[str, str]:
    """Each element's group, spelt at every level as it first was."""
    spellings: dict[str, str] = {}
    groups = {}
    for entry in plan.elements:
        path = ""
        for part in filter(None, entry.group.split("/")):
            path = f"{path}/{part}".removeprefix("/")
            path = spellings.setdefault(key(path), path)
        groups[entry.name] = path
    return groups


def _similar_groups(paths: list[str]) -> Iterator[Notice]:
    """A slip in a group's name makes a new group, which a factor on the right one would miss."""
    siblings: dict[str, list[str]] = {}
    for path in paths:
        parent, _, name = path.rpartition("/")
        others = siblings.setdefault(parent, [])
        for other in get_close_matches(name, others, 1, 0.85):
            # 'Stage 1' and 'Stage 2' are meant to differ.
            if all(len(word) > 3 and word.isalpha() for word in set(words(name)) ^ set(words(other))):
                yield Notice(
                    "similar-groups",
                    f"'{other}' and '{name}' are two groups. If one is meant, spell it one way.",
                )
        others.append(name)


def _base(at: Value, owner: str, groups: Mapping[str, str], paths: list[str]) -> str:
    """An element's name or a group's path. A group may go by the end of its path, if no other does."""
    name, wanted = match_name(at.text(), groups), key(group_path(at))
    found = [path for path in paths if key(path) == wanted]
    if name not in groups:
        found = found or [path for path in paths if key(path).endswith(f"/{wanted}")]
    elif name != owner and not any(path in enclosing(groups[name]) for path in found):
        found = [*found, name]
    if len(found) > 1:
        remedy = "Give a group's whole path, and rename an element that shares a group's name."
        raise at.refusal(f"'{at.text()}' could mean {listing(map(repr, found))}", remedy, "ambiguous-group")
    if not found and name != owner:
        problem = f"there is no group or element '{at.text()}'"
        raise at.refusal(problem, suggestion(at.text(), [*paths, *groups]), "unknown-group")
    return found[0] if found else owner


def _production(entry: ElementEntry, sources: Sources) -> Production | None:
    at = entry.at
    if not entry.lots:
        return None
    if not at["curve"]:
        slope = entry.learning or Uncertain.exactly(1.0)
        return Production(entry.lots, slope, entry.theory or "unit", entry.cost_of_unit)
    fitted = sources.curve(at["curve"])
    if entry.theory not in (None, fitted.curve.theory):
        raise at["theory"].refusal(f"the curve was fitted under {fitted.curve.theory} theory", "Remove this.")
    if fitted.curve.df == 0:
        problem = "it passes through all its lots, so it has no range to draw from"
        raise at["curve"].refusal(problem, "Fit it with the bayes method, or to more lots.", "no-range")
    has_cost = at["cost"] or at["model"] or at["table"]
    return Production(entry.lots, fitted, fitted.curve.theory, entry.cost_of_unit if has_cost else None)


def _check_circles(plan: Plan, programme: Programme) -> None:
    try:
        assert programme.order
    except CycleError as error:
        circle = error.args[1][::-1]
        at = next(entry.at for entry in plan.elements if entry.name == circle[0])
        remedy = (
            "A factor cannot be of itself, or of a group that holds it. Name the other elements, or move it."
        )
        problem = f"the factors go in a circle: {', which is of '.join(circle)}"
        raise at["of"].refusal(problem, remedy, "circular-factors") from error


def _check_subtotals(plan: Plan, programme: Programme) -> None:
    """A row that is named after a group, and equals its sum, would count that group twice."""
    entries = {key(entry.name): entry for entry in plan.elements if entry.at["cost"]}
    for path, members in programme.groups.items():
        if (entry := entries.get(key(path.rpartition("/")[2]))) and len(
            others := set(members) - {entry.name}
        ) > 1:
            own = programme.likely[entry.name]
            if own and math.isclose(own, sum(map(programme.likely.__getitem__, others)), rel_tol=1e-3):
                remedy = (
                    "Remove it, since groups are added up for you. If it is a cost of its own, rename it."
                )
                raise entry.at.refusal(f"it looks like the subtotal of the group '{path}'", remedy)


def _check_correlations(plan: Plan) -> None:
    every = [entry.name for entry in plan.elements]
    if names := [
        every[index] for index in conflicting(correlation_matrix(every, plan.correlation, plan.pairs))
    ]:
        pairs = [
            f"{p.between[0]} with {p.between[1]} at {p.correlation:g}"
            for p in plan.pairs
            if set(p.between) <= set(names)
        ]
        if len(pairs) < math.comb(len(names), 2):
            pairs.append(f"the general correlation of {plan.correlation:g}")
        raise (
            (plan.at["pair"] or plan.at["correlation"])
            .called(f"The correlations among {listing(names)} are impossible")
            .refusal(
                f"no costs can have {listing(pairs)} all at once",
                "Bring them closer to each other, or to zero.",
                "impossible-correlation",
            )
        )


def _check_years(plan: Plan, programme: Programme, prices: Prices) -> None:
    """Before any drawing, and where the element's row can still be named."""
    years = phased(programme, dict.fromkeys(programme.elements, 1.0), None, then_year=False).constant
    for entry in sorted(plan.elements, key=lambda entry: not programme.elements[entry.name].has_years):
        try:
            for year in years.get(entry.name, ()):
                prices.then_year(year, programme.elements[entry.name].outlay)
        except CostgradeError as error:
            ends = entry.at["lots"] or entry.at["start" if year < prices.base_year else "end"]
            raise ends.called(entry.at.label).blame(error) from error


def _element_notices(entry: ElementEntry, programme: Programme) -> Iterator[Notice]:
    element = programme.elements[entry.name]
    if isinstance(element.basis, Modelled):
        yield from driver_notices(entry.at, entry.name, element.basis, programme)
    for each in element.quantities():
        if isinstance(each, Uncertain):
            yield from _off_centre(entry.name, each, entry.at)
    production = element.production
    if (
        production
        and production.cost_of_unit is None
        and not entry.at["prior_units"]
        and production.lots[0].first == 1
    ):
        message = (
            f"{entry.name}: its lots start at unit 1. To continue the curve's own run, give prior_units."
        )
        yield Notice("new-run", message, "note", entry.at.place)


def _input_notices(plan: Plan, programme: Programme) -> Iterator[Notice]:
    used = {name for element in programme.elements.values() for name in element.inputs}
    for name, value in plan.inputs.items():
        yield from _off_centre(f"The input {name}", value, plan.at["inputs"][name])
    if unused := [name for name in plan.inputs if name not in used]:
        message = f"No element uses the input {listing(unused)}."
        yield Notice("unused-input", message, place=plan.at["inputs"][unused[0]].place)


def _off_centre(who: str, value: Uncertain, at: Value) -> Iterator[Notice]:
    if value.shape != "lognormal" or not value.varies:
        return
    middle = math.sqrt(value.low * value.high)
    if abs(math.log(value.likely / middle)) > _OFF_CENTRE * math.log(value.high / middle):
        message = (
            f"{who}: a lognormal from {number(value.low)} to {number(value.high)} has its median at {number(middle)}, "
            f"far from the likely value of {number(value.likely)}, which sets only the point estimate. "
            "Check the three, or use the triangular shape."
        )
        yield Notice("likely-off-centre", message, place=at.place)
