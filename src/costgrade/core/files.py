"""Input held in memory, and output that is written whole or not at all."""

import os
import secrets
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place

FilePath: TypeAlias = str | os.PathLike[str]

WORKBOOK_MARK = "Written by costgrade"

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls"}


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes. The name is only ever shown, never opened."""

    name: str
    content: bytes


def read_file(source: FilePath | Upload, most_bytes: int) -> Upload:
    """Read a file, refusing one past the limit without reading the rest of it."""
    if not isinstance(source, Upload):
        name = os.fspath(source)
        try:
            with Path(name).open("rb") as file:
                source = Upload(name, file.read(most_bytes + 1))
        except OSError as error:
            raise CostgradeError(
                "unreadable-file",
                f"Cannot read this file ({error.strerror}).",
                "Check the path.",
                Place(name),
            ) from error
    if len(source.content) > most_bytes:
        raise CostgradeError(
            "too-large",
            f"The file is larger than the limit of {most_bytes // 2**20} MB.",
            "Check that it is the right file, and remove what is not needed.",
            Place(source.name),
        )
    return source


def check_outputs(outputs: Iterable[tuple[FilePath, str]], inputs: Iterable[FilePath]) -> None:
    """Each output comes with the suffix of its content. None may be an input, a folder or the user's own table."""
    taken = [(Path(path), "an input") for path in inputs]
    for output, suffix in ((Path(path), suffix) for path, suffix in outputs):
        clashes = [role for path, role in taken if _same_file(path, output)]
        if clashes or output.is_dir():
            problem = f"This output is also {clashes[0] if clashes else 'a folder'}."
        elif output.suffix.lower() in _TABLE_SUFFIXES - {suffix} and output.exists():
            problem = f"This would replace a table with a {suffix} file."
        elif _is_users_workbook(output):
            problem = "This would replace a workbook that costgrade did not write, with all its sheets."
        elif not output.resolve().parent.is_dir():
            problem = "The folder for this output does not exist."
        else:
            taken.append((output, "another output"))
            continue
        raise CostgradeError("bad-output", problem, "Choose another file name.", Place(str(output)))


def write_files(contents: Mapping[FilePath, bytes]) -> None:
    """Write every file beside its destination first, so that a failure leaves the old ones as they were."""
    drafts: dict[Path, Path] = {}
    target = Path()
    try:
        for path, content in contents.items():
            target = Path(path).resolve()
            drafts[target] = target.with_name(f".costgrade-{secrets.token_hex(6)}.tmp")
            drafts[target].touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, drafts[target])
            drafts[target].write_bytes(content)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise CostgradeError(
            "unwritable-file",
            f"Cannot write this file ({error.strerror}).",
            "Close it if it is open in another program, or choose another place.",
            Place(str(target)),
        ) from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def _is_users_workbook(path: Path) -> bool:
    """Asked to write into their own workbook, people expect a sheet to be added."""
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as properties:
            return WORKBOOK_MARK.encode() not in properties.read(2**16)
    except (KeyError, zipfile.BadZipFile):
        return True


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
