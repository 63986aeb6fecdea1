"""What to say of the choices that were made for a file, when another takes its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from costgrade.core.place import column_letters
from costgrade.workbench.form import Form

_LABELS = {
    "cost": "cost column",
    "year": "column of dollar years",
    "group": "column of programmes",
    "sheet": "worksheet",
    "start": "What if's design",
}
_SILENT = ("page", "show", "shelf")


@dataclass(frozen=True)
class Carrying:
    """The choices made for the file called `source`: those `carried` over, those `offered`, and `corrections`.

    A correction belongs to a cell of the very file that it was made for, so it is never carried.
    """

    slot: str
    source: str
    carried: list[str]
    offered: list[str]
    corrections: list[str]


def carrying(form: Form, slot: str) -> Carrying | None:
    carried, earlier = (list(_choices(form, f"{slot}/{kind}/")) for kind in ("carried", "earlier"))
    if not carried and not earlier:
        return None
    return Carrying(
        slot,
        form.text(f"{slot}/origin/name"),
        [words for _, words in carried],
        [words for kind, words in earlier if kind != "cell"],
        [words for kind, words in earlier if kind == "cell"],
    )


def _choices(form: Form, prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in form.entries.items():
        if name.startswith(prefix):
            kind, *parts = map(unquote, name.removeprefix(prefix).split("/"))
            if kind not in _SILENT and (words := _in_words(kind, parts, unquote(value))):
                yield kind, words


def _in_words(kind: str, parts: list[str], value: str) -> str:
    match kind, parts:
        case "row", [name]:
            return "" if value else f"leaving out {'a row with no name' if name.startswith('#') else name}"
        case "driver", [name]:
            return f"{'using' if value else 'leaving out'} the column {name}"
        case "cell", [_, row, column] if column.isdecimal() and len(column) < 4:
            return f"{column_letters(int(column))}{row} as '{value}'"
    what = _LABELS.get(kind, kind.replace("-", " ").replace("_", " "))
    what += f" of {', '.join(parts)}" if parts else ""
    return "" if not value else what if value == "on" else f"{what} {value}"
