"""From an old plan to a new one, one cause at a time, on the same random draws."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from graphlib import CycleError
from typing import TypeAlias

from costgrade.core.progress import Progress
from costgrade.core.text import listing, percent
from costgrade.programme.elements import Element, Modelled, Programme
from costgrade.programme.sampling import Sampler
from costgrade.programme.simulation import Outcomes, simulate
from costgrade.programme.summary import total_at
from costgrade.programme.uncertain import Uncertain

MOST_STEPS = 60
"""Each is a simulation, so with more causes than this, neighbours are taken together."""

_Step: TypeAlias = tuple[str, Callable[[Programme], Programme]]


@dataclass(frozen=True)
class Change:
    cause: str
    amount: float


@dataclass(frozen=True)
class Version:
    """A plan's programme, its confidence, and its total at that confidence."""

    programme: Programme
    confidence: float
    budget: float


def explain(
    old: Version, outcomes: Outcomes, new: Version, rebasing: float, sampler: Sampler, progress: Progress
) -> list[Change]:
    """The amounts sum to the change in the budget. `rebasing` brings the old dollar year to the new.

    The order is the dollar year, inputs, models, elements, prices, correlations and the confidence.
    """
    changes = [Change("Base year", old.budget * (rebasing - 1))] if rebasing != 1 else []
    reached = old.budget * rebasing
    elements = {
        name: replace(each, conversion=each.conversion * rebasing)
        for name, each in old.programme.elements.items()
    }
    current = replace(
        old.programme, elements=elements, inputs={**new.programme.inputs, **old.programme.inputs}
    )
    steps = list(_steps(current, new.programme))
    together = -(-len(steps) // MOST_STEPS)
    causes: list[str] = []
    for done, (cause, apply) in enumerate(steps, 1):
        progress("Explaining the change", done - 1, len(steps))
        current = apply(current)
        causes.append(cause)
        if done < len(steps) and (len(causes) < together or _is_circular(current)):
            continue
        if done == len(steps) and old.confidence == new.confidence:
            total = new.budget
        else:
            pairs = tuple(pair for pair in current.pairs if set(pair.between) <= current.elements.keys())
            outcomes = simulate(replace(current, pairs=pairs), sampler, earlier=outcomes)
            total = total_at(outcomes.sum(current.elements), old.confidence)
        changes.append(Change(listing(causes, 3), total - reached))
        reached, causes = total, []
    if old.confidence != new.confidence:
        cause = f"Confidence, from {percent(old.confidence)} to {percent(new.confidence)}"
        changes.append(Change(cause, new.budget - reached))
    return changes


def _steps(old: Programme, new: Programme) -> Iterator[_Step]:
    for name, value in new.inputs.items():
        if value != old.inputs[name]:
            yield f"Input {name}", partial(_with_input, name, value)
    kept = {name: old.elements[name] for name in new.elements if name in old.elements}
    for users in _refitted(kept, new):
        kept |= users
        yield f"Model of {listing(users, 3)}", partial(_with_elements, users)
    for name, element in new.elements.items():
        if name not in kept:
            yield f"{name} added", partial(_with_elements, {name: element})
        elif (changed := replace(element, conversion=kept[name].conversion)) != kept[name]:
            what, kept[name] = listing(_differences(kept[name], changed)), changed
            yield f"{name}: {what}", partial(_with_elements, {name: changed})
    for name in old.elements:
        if name not in new.elements:
            yield f"{name} removed", partial(_without, name)
    if any(abs(each.conversion / new.elements[name].conversion - 1) > 1e-12 for name, each in kept.items()):
        yield "Prices of the elements", lambda programme: replace(programme, elements=new.elements)
    pairs = [{frozenset(pair.between): pair.correlation for pair in each.pairs} for each in (old, new)]
    if old.correlation != new.correlation or pairs[0] != pairs[1]:
        yield (
            "Correlations",
            lambda programme: replace(programme, correlation=new.correlation, pairs=new.pairs),
        )


def _differences(old: Element, new: Element) -> Iterator[str]:
    basis = "factor" if new.of else "cost"
    if isinstance(before := old.basis, Modelled) and isinstance(now := new.basis, Modelled):
        basis = "drivers" if before.identity == now.identity else "model and drivers"
    same_lots = (old.production and old.production.lots) == (new.production and new.production.lots)
    words = {"basis": basis, "of": "what it is of", "production": "learning" if same_lots else "lots"}
    for each in fields(Element):
        if each.compare and getattr(old, each.name) != getattr(new, each.name):
            yield words.get(each.name, each.name)


def _refitted(old: dict[str, Element], new: Programme) -> list[dict[str, Element]]:
    """For each new model, the old elements that now use it, with nothing else changed."""
    users: dict[str, dict[str, Element]] = {}
    for name, before in old.items():
        basis, now = before.basis, new.elements[name].basis
        if isinstance(basis, Modelled) and isinstance(now, Modelled) and _is_refit(basis, now):
            refitted = replace(basis, identity=now.identity, model=now.model)
            users.setdefault(now.identity, {})[name] = replace(before, basis=refitted)
    return list(users.values())


def _is_refit(old: Modelled, new: Modelled) -> bool:
    """Whether the new model can be tried at the old drivers."""
    same_drivers = (old.numbers.keys(), old.categories.keys()) == (new.numbers.keys(), new.categories.keys())
    return old.identity != new.identity and same_drivers


def _with_input(name: str, value: Uncertain, programme: Programme) -> Programme:
    return replace(programme, inputs={**programme.inputs, name: value})


def _with_elements(elements: dict[str, Element], programme: Programme) -> Programme:
    return replace(programme, elements={**programme.elements, **elements})


def _without(name: str, programme: Programme) -> Programme:
    return replace(programme, elements={key: each for key, each in programme.elements.items() if key != name})


def _is_circular(programme: Programme) -> bool:
    """Halfway between two sound plans, factors may be of each other."""
    try:
        return not programme.order
    except CycleError:
        return True
