"""A saved study: the workbench's files and entries, as versioned JSON that names no path and holds no code."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

import msgspec

from costgrade.core.errors import CostgradeError
from costgrade.io.envelope import Envelope
from costgrade.io.files import InputFile

FORMAT_VERSION = 1
MOST_STUDY_BYTES = 128 * 2**20
_HOLDS = "This file holds the whole of every table in the study. Share it as you would share them."


@dataclass(frozen=True)
class SavedStudy:
    """`view` was open when it was saved. `files` are by slot, and `entries` by control."""

    view: str
    files: Mapping[str, InputFile]
    entries: Mapping[str, str]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    content: bytes


class _Study(msgspec.Struct, forbid_unknown_fields=True):
    holds: str
    view: str
    entries: dict[str, str]
    files: dict[str, _File]


def encode_study(study: SavedStudy) -> bytes:
    files = {slot: _File(file.short_name, file.content) for slot, file in study.files.items()}
    content = _envelope((), ()).encode(_Study(_HOLDS, study.view, dict(study.entries), files))
    if len(content) > MOST_STUDY_BYTES:
        problem = f"The study would be larger than the limit of {MOST_STUDY_BYTES // 2**20} MB."
        raise CostgradeError("too-large", problem, "Remove the files that it does not need.")
    return content


def decode_study(file: InputFile, views: Collection[str], slots: Collection[str]) -> SavedStudy:
    """It may name only those `views` and `slots`."""
    study, _ = _envelope(views, slots).decode(file)
    files = {
        slot: InputFile(PureWindowsPath(each.name).name[-200:] or slot, each.content)
        for slot, each in study.files.items()
    }
    return SavedStudy(study.view, files, study.entries)


def _envelope(views: Collection[str], slots: Collection[str]) -> Envelope[_Study]:
    def check(study: _Study) -> None:
        if study.view not in views or study.files.keys() - slots:
            raise ValueError("it names a view or an input that the workbench does not have")

    return Envelope("study", _Study, FORMAT_VERSION, check, "Open another copy of it.")
