"""What the user has entered in a tab. A control that was never touched has no entry."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote, unquote

from costgrade.core.errors import CostgradeError
from costgrade.core.parameters import Parameters, describe_parameters, parse_parameters
from costgrade.core.place import Place
from costgrade.io.formats.numbers import read_number
from costgrade.workbench.wording import page_message

T = TypeVar("T")


class EntryError(Exception):
    """Bad input, and the control or file slot that is its `cause`."""

    def __init__(self, cause: str, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.cause, self.message, self.place = cause, message, place


def key(*parts: str) -> str:
    """A control's name, or an option's value, that carries any text unharmed.

    A name that starts with a slot's is forgotten when another file takes that slot.
    """
    return "/".join(quote(part, safe="") for part in parts)


@dataclass(frozen=True)
class Form:
    entries: Mapping[str, str]

    def text(self, name: str, default: str = "") -> str:
        return self.entries.get(name, default)

    def ticked(self, name: str, default: bool = False) -> bool:
        return bool(self.entries.get(name, default))

    def choice(self, name: str, options: Iterable[str], default: T) -> str | T:
        """An entry that is no longer among the options counts as none."""
        chosen = unquote(self.text(name))
        return chosen if chosen and chosen in options else default

    def under(self, prefix: str) -> Iterator[tuple[str, str]]:
        """The last part and the whole of each name that continues `prefix`."""
        for name in self.entries:
            start, _, last = name.rpartition("/")
            if start == prefix:
                yield unquote(last), name

    def number(self, name: str, unit: str | None = None) -> float | None:
        """A comma separates thousands where it can, as it does on the page, and is otherwise a decimal mark."""
        if not (text := self.text(name).strip()):
            return None
        reading = read_number(text)
        if reading is None or reading.unit not in ("", unit):
            raise EntryError(name, f"'{text[:40]}' is not a plain number. Type one such as 12.5.")
        return reading.comma if math.isnan(reading.point) else reading.point

    def whole_number(self, name: str, least: int, most: int) -> int | None:
        value = self.number(name)
        if value is not None and not (least <= value <= most and value == int(value)):
            raise EntryError(name, f"Type a whole number from {least} to {most}.")
        return None if value is None else int(value)

    def share(self, name: str) -> float | None:
        """Typed in per cent."""
        value = Form({name: self.text(name).strip().removesuffix("%")}).number(name)
        if value is not None and not 1 <= value < 100:
            raise EntryError(name, "Type a percentage from 1 to below 100.")
        return None if value is None else round(value / 100, 10)

    def parameters(self, owner: str, kind: type[Parameters]) -> dict[str, object]:
        """Those of a method or rule that differ from their defaults."""
        given: dict[str, object] = {}
        for parameter, (default, _) in describe_parameters(kind).items():
            name = key("set", owner, parameter)
            value = self.ticked(name, default) if isinstance(default, bool) else self.number(name)
            if value is None or value == default:
                continue
            given[parameter] = int(value) if isinstance(value, float) and value.is_integer() else value
            try:
                parse_parameters(kind, given, owner)
            except CostgradeError as error:
                raise EntryError(name, page_message(error)) from error
        return given
