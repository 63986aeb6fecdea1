"""Risk plans: TOML that lists the uncertain elements of a programme."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import listing
from costgrade.io.files import FilePath, InputFile, read_file
from costgrade.programme.triangle import Triangle

DEFAULT_CORRELATION = 0.3
MOST_ELEMENTS = 500
MOST_PLAN_BYTES = 2**20

Correlation = Annotated[float, Meta(ge=-1, le=1)]
T = TypeVar("T")


class _Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ElementEntry(_Entry, frozen=True):
    """Either a `cost`, or a `model` with its `drivers`."""

    name: Annotated[str, Meta(min_length=1)]
    cost: float | Triangle | None = None
    model: str | None = None
    drivers: dict[str, Any] = msgspec.field(default_factory=dict)
    unit: str | None = None
    base_year: int | None = None

    def __post_init__(self) -> None:
        if (self.cost is None) == (self.model is None) or (self.drivers and self.model is None):
            raise ValueError("it needs either a cost, or a model with its drivers")


class PairEntry(_Entry, frozen=True):
    between: tuple[str, str]
    correlation: Correlation


class _Top(_Entry, frozen=True):
    element: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=MOST_ELEMENTS)]
    pair: list[dict[str, Any]] = msgspec.field(default_factory=list)
    correlation: Correlation = DEFAULT_CORRELATION
    title: str | None = None
    unit: str | None = None
    base_year: int | None = None


@dataclass(frozen=True)
class Plan:
    title: str | None
    unit: str | None
    base_year: int | None
    correlation: float
    elements: list[ElementEntry]
    pairs: list[PairEntry]
    place: Place
    fingerprint: Fingerprint

    def refusal(self, code: str, entry: str, problem: str, remedy: str = "") -> CostgradeError:
        return CostgradeError(code, f"{entry}: {problem}.", remedy, self.place)


def read_plan(path: FilePath | InputFile) -> Plan:
    file = read_file(path, MOST_PLAN_BYTES)
    place = Place(file.name)
    try:
        document = tomllib.loads(file.content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise CostgradeError(
            "bad-plan", "TOML must be UTF-8, and this is not.", "Save it as UTF-8.", place
        ) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = 'Write names in straight "quotes", numbers without commas, and paths with forward slashes.'
        raise CostgradeError("bad-plan", f"This is not valid TOML: {error}.", remedy, place) from error
    top = convert_entry(document, _Top, "The plan", place)
    elements = [
        convert_entry(entry, ElementEntry, f"Element '{entry.get('name', position)}'", place)
        for position, entry in enumerate(top.element, 1)
    ]
    pairs = [
        convert_entry(entry, PairEntry, f"Pair {entry.get('between', position)}", place)
        for position, entry in enumerate(top.pair, 1)
    ]
    plan = Plan(top.title, top.unit, top.base_year, top.correlation, elements, pairs, place, file.fingerprint)
    _check_names(plan)
    return plan


def convert_entry(value: object, kind: type[T], entry: str, place: Place) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`", "").replace(" - at $.", ", in ")
        fields = getattr(kind, "__struct_fields__", ())
        remedy = (
            f"Its keys are {listing(fields)}."
            if "field" in problem and ", in " not in problem
            else "Correct it."
        )
        raise CostgradeError("bad-plan", f"{entry}: {problem}.", remedy, place) from error


def _check_names(plan: Plan) -> None:
    names = Counter(element.name for element in plan.elements)
    for name in (name for name, count in names.items() if count > 1):
        raise plan.refusal("bad-plan", f"Element '{name}'", "the name is used twice", "Rename one.")
    seen = set()
    for pair in plan.pairs:
        entry, both = f"Pair {list(pair.between)}", frozenset(pair.between)
        if len(both) < 2 or not both <= names.keys():
            raise plan.refusal("bad-plan", entry, "it must name two elements", f"They are {listing(names)}.")
        if both in seen:
            raise plan.refusal("bad-plan", entry, "it is given twice", "Remove one.")
        seen.add(both)
