"""A plan's numbers, each with a key by which it can be changed without touching the file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal

from costgrade.core.errors import CostgradeError
from costgrade.core.options import option
from costgrade.core.text import match_name, trimmed
from costgrade.io.files import InputFile
from costgrade.io.formats.numbers import read_number
from costgrade.io.plans import read_document
from costgrade.io.plans.elements import group_path
from costgrade.io.plans.values import POINTS, Document, Path, Value, suggestion, year_in

_SETTINGS = ("confidence", "correlation", "inflation")
_OF_ELEMENTS = (
    "cost",
    "factor",
    "drivers",
    "times",
    "probability",
    "learning",
    "quantity",
    "lots",
    "start",
    "end",
)
_YEARS = ("start", "end")


@dataclass(frozen=True)
class Editable:
    """One number. `name` is its element's or input's, and `label` says which of its numbers this is.

    `point` is low, likely or high where it is one of three. `stated` is what the plan says, and `value` what was used.
    """

    key: str
    kind: Literal["setting", "input", "element"]
    name: str
    group: str
    label: str
    point: str | None
    value: float
    stated: float

    @property
    def changed(self) -> bool:
        return self.value != self.stated


def with_elements(document: Document, files: Sequence[InputFile]) -> Document:
    """With the elements that those files hold after its own."""
    if not files:
        return document
    more = list(map(read_document, files))
    if other := next((each for each in more if each.sheets or each.content.keys() != {"element"}), None):
        problem = f"A file given with {option('add')} is TOML, and holds elements alone."
        raise CostgradeError("bad-plan", problem, "Put anything else in the plan itself.", other.place)
    elements = [at.raw for each in (document, *more) for at in Value(each.content, each)["element"].items()]
    return replace(document, content={**document.content, "element": elements})


def apply_edits(document: Document, edits: Mapping[str, object]) -> tuple[Document, list[Editable]]:
    """The edited copy of a sound plan, and its numbers in order. An edit that is empty changes nothing."""
    numbers = {each.key: (each, path) for each, path in _numbers(Value(document.content, document))}
    content = deepcopy(document.content) if edits else document.content
    for given, typed in edits.items():
        key = match_name(given, numbers)
        if key not in numbers:
            problem = f"{option('edits')} names '{given}', which is not one of the plan's numbers."
            raise CostgradeError("unknown-edit", problem, suggestion(given, numbers), document.place)
        if typed is None or not trimmed(str(typed)):
            continue
        number, path = numbers[key]
        value = _typed(trimmed(str(typed)), key, path[-1] in _YEARS)
        numbers[key] = replace(number, value=value), path
        holder: Any = content
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = value
    return replace(document, content=content), [number for number, _ in numbers.values()]


def _typed(text: str, key: str, is_year: bool) -> float:
    if is_year and (year := year_in(text)):
        return year
    if not (reading := read_number(text)) or reading.unit.strip("%$€£¥"):
        problem = f"{option('edits')} gives '{text[:40]}' for {key}, which is not a plain number."
        raise CostgradeError("bad-edit", problem, "Write it as in 1200.5, 15% or FY27.")
    return reading.comma if math.isnan(reading.point) else reading.point


def _numbers(top: Value) -> Iterator[tuple[Editable, Path]]:
    def found(
        at: Value, kind: Literal["setting", "input", "element"], name: str, group: str, steps: tuple[str, ...]
    ) -> Iterator[tuple[Editable, Path]]:
        if isinstance(at.raw, dict):
            keys = at.names()
            for key in [key for key in POINTS if key in keys] or [
                key for key in keys if key not in ("input", "notes")
            ]:
                yield from found(at[key], kind, name, group, (*steps, key))
        elif isinstance(at.raw, list):
            for index, each in enumerate(at.items(), 1):
                yield from found(each, kind, name, group, (*steps, str(index)) if len(at.raw) > 1 else steps)
        elif at and (at.path[-1] in _YEARS or (isinstance(at.raw, int | float) and math.isfinite(at.raw))):
            value = at.year() if at.path[-1] in _YEARS and len(steps) == 1 else float(at.raw)
            point = steps[-1] if steps and steps[-1] in POINTS else None
            label = " ".join(step for step in steps[: -1 if point else None] if step != "drivers") or "value"
            key = "/".join([kind, name, *steps])
            yield Editable(key, kind, name, group, label, point, value, value), at.path

    for name in _SETTINGS:
        yield from found(top[name], "setting", name, "", ())
    for name in top["inputs"].names():
        yield from found(top["inputs"][name], "input", name, "", ())
    for at in top["element"].items():
        for name in _OF_ELEMENTS:
            yield from found(at[name], "element", at["name"].text(), group_path(at["group"]), (name,))
