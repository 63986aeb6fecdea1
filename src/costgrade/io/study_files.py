"""A saved study: the workbench's files and entries, as one JSON document that names no path and holds no code."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

import msgspec

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.core.version import VERSION
from costgrade.io.files import InputFile

FORMAT, FORMAT_VERSION = "costgrade-study", 1
MOST_STUDY_BYTES = 128 * 2**20
_HOLDS = "This file holds the whole of every table in the study. Share it as you would share them."


@dataclass(frozen=True)
class SavedStudy:
    """`view` was open when it was saved. `files` are by slot, and `entries` by control."""

    view: str
    files: Mapping[str, InputFile]
    entries: Mapping[str, str]


class _Header(msgspec.Struct):
    format: str
    format_version: int


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    sha256: str
    content: bytes


class _Document(_Header, forbid_unknown_fields=True):
    written_by: str
    holds: str
    view: str
    entries: dict[str, str]
    files: dict[str, _File]


def encode_study(study: SavedStudy) -> bytes:
    files = {
        slot: _File(file.short_name, file.fingerprint.sha256, file.content)
        for slot, file in study.files.items()
    }
    document = _Document(FORMAT, FORMAT_VERSION, VERSION, _HOLDS, study.view, dict(study.entries), files)
    content = msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
    if len(content) > MOST_STUDY_BYTES:
        problem = f"The study would be larger than the limit of {MOST_STUDY_BYTES // 2**20} MB."
        raise CostgradeError("too-large", problem, "Remove the files that it does not need.")
    return content


def decode_study(file: InputFile) -> SavedStudy:
    try:
        header = msgspec.json.decode(file.content, type=_Header)
        if header.format != FORMAT:
            raise damaged_study(file, "it is another kind of file")
        if header.format_version > FORMAT_VERSION:
            problem = f"This study was saved by a newer costgrade, in format {header.format_version}."
            raise CostgradeError("newer-study", problem, "Upgrade costgrade to open it.", Place(file.name))
        document = msgspec.json.decode(file.content, type=_Document)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise damaged_study(file, str(error)[:100]) from error
    for each in document.files.values():
        if hashlib.sha256(each.content).hexdigest() != each.sha256:
            raise damaged_study(file, f"its copy of {each.name[:100]} has changed")
    files = {
        slot: InputFile(PureWindowsPath(each.name).name[-200:] or slot, each.content)
        for slot, each in document.files.items()
    }
    return SavedStudy(document.view, files, document.entries)


def damaged_study(file: InputFile, reason: str) -> CostgradeError:
    problem = f"This is not a costgrade study, or it is damaged ({reason})."
    return CostgradeError("damaged-study", problem, "Open another copy of it.", Place(file.name))
