"""Typed parameters of a method or grading rule, from Python values or `KEY=VALUE` text."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
import numpy as np

from costgrade.core.errors import CostgradeError
from costgrade.core.text import listing


class Parameters(msgspec.Struct, frozen=True):
    """Subclasses give each field a default, and its bounds and description through `msgspec.Meta`."""


P = TypeVar("P", bound=Parameters)


def parse_parameters(kind: type[P], given: Mapping[str, object], owner: str) -> P:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in given.items():
        if key not in fields:
            known = f"Its parameters are {listing(fields)}." if fields else "It has no parameters."
            raise CostgradeError("unknown-parameter", f"{owner} has no parameter '{key}'.", known)
        plain = value.item() if isinstance(value, np.generic) else value
        if isinstance(plain, str) and plain.startswith("."):
            plain = f"0{plain}"
        try:
            values[key] = msgspec.convert(plain, fields[key].type, strict=False)
        except msgspec.ValidationError as error:
            raise CostgradeError(
                "bad-parameter", f"{key}={value} is not valid for {owner}.", f"{error}.".replace("`", "")
            ) from error
    return kind(**values)


def describe_parameters(kind: type[Parameters]) -> dict[str, tuple[object, str]]:
    """Each parameter's default and description, for help text and forms."""
    properties = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"]
    return {name: (field["default"], field["description"]) for name, field in properties.items()}
