"""What every study returns."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from costgrade.core.notices import Notice
from costgrade.core.provenance import Fingerprint
from costgrade.core.version import VERSION


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """A finished study. The terminal, JSON, pages and workbooks all render the same one.

    `sources` are the files that it was read from, which no output may replace. They are never shown.
    """

    notices: tuple[Notice, ...] = ()
    inputs: tuple[Fingerprint, ...] = ()
    seed: int | None = None
    command: str = ""
    sources: tuple[Path, ...] = ()

    def __init_subclass__(cls) -> None:
        # A dataclass writes a repr of every field, arrays and all, unless its own class already has one.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return str(_report().render_summary(self))

    def _repr_html_(self) -> str:
        return str(_report().render_notebook(self))

    @property
    def study(self) -> str:
        """The name of its module, which its layout, charts and workbook share in their own packages."""
        return type(self).__module__.rpartition(".")[2]

    @abstractmethod
    def _content(self) -> dict[str, object]:
        """The keys of the JSON document that are particular to this study."""

    def to_json(self) -> str:
        """Strict JSON: a number that does not exist is null."""
        origin = {"version": VERSION, "inputs": self.inputs, "seed": self.seed, "command": self.command}
        document = {**self._content(), "notices": self.notices, "provenance": origin}
        encoded = msgspec.json.encode(document, enc_hook=lambda array: array.tolist())
        return msgspec.json.format(encoded).decode()

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])


def _report() -> ModuleType:
    """The one upward call: a notebook asks the result itself how to show it."""
    return import_module("costgrade.report")


def paths_among(*sources: object) -> tuple[Path, ...]:
    return tuple(Path(source).resolve() for source in sources if isinstance(source, str | os.PathLike))
