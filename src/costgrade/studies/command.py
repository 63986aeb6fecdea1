"""The command that reproduces a study, however it was started."""

import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath

from costgrade.core.provenance import Fingerprint
from costgrade.io.files import Upload

_FLAGS = {
    "new": "--for",
    "parameters": "--set",
    "signs": "--sign",
    "priors": "--prior",
    "methods": "--method",
    "new_sheet": "--for-sheet",
}
_FILES = ("new", "index")


def command_line(name: str, *files: Fingerprint, **options: object) -> str:
    """Files appear without their folders, which are no reader's business. Unset options are left out."""
    words = ["costgrade", name, *(file.name for file in files)]
    for key, value in sorted(options.items()):
        flag = _FLAGS.get(key, f"--{key.replace('_', '-')}")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += [word for text in _values(key, value) for word in (flag, text)]
    return shlex.join(words)


def _values(key: str, value: object) -> Iterator[str]:
    if key in _FILES:
        path = value.name if isinstance(value, Upload) else value
        yield PureWindowsPath(path).name if isinstance(path, str | os.PathLike) else "data frame"
    elif isinstance(value, Mapping):
        yield from (f"{name}={_text(setting)}" for name, setting in value.items() if setting is not None)
    elif isinstance(value, list | tuple):
        yield from [",".join(map(_as_csv, value))] if key == "drivers" else map(str, value)
    else:
        yield _text(value)


def _as_csv(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if "," in name or '"' in name else name


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ":".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
