"""Which rows of a plan's sheet are entries, and which are headings, totals or remarks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TypeAlias

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.core.text import key
from costgrade.io.plans.sheets import Entry, Sheet

Row: TypeAlias = Mapping[str, Entry]

_TOTAL = re.compile(r"(grand |sub[- ]?)?totals?:?", re.IGNORECASE)


def filled(sheet: Sheet, rows: Iterator[dict[str, Entry]]) -> Iterator[dict[str, Entry]]:
    """Without totals, and without headings and remarks, which have text in one cell alone."""
    for row in rows:
        first = row.get("name") or next(iter(row.values()))
        is_total = _TOTAL.fullmatch(first.text)
        if not is_total and (len(row) > 1 or not isinstance(first.cell, str)):
            yield row
            continue
        why = "it is a total" if is_total else "nothing stands beside it"
        where = f"Row {first.place.row} of '{sheet.grid.origin.sheet}'"
        message = f"{where} ('{first.text[:40]}') is left out, as {why}."
        sheet.notices.append(Notice("text-row", message, "note" if is_total else "warning", first.place))


def required(row: Row, name: str) -> Entry:
    if name not in row:
        place = next(iter(row.values())).place
        raise CostgradeError(
            "bad-plan",
            f"This row has no {name}.",
            "Fill it in.",
            Place(place.source, place.sheet, place.row),
        )
    return row[name]


def without_headings(rows: list[dict[str, Entry]]) -> Iterator[dict[str, Entry]]:
    """A name alone is a group's heading, a remark, or an element whose cost was forgotten."""
    groups = {key(part) for row in rows if "group" in row for part in row["group"].text.split("/")}
    last = max((entry.place.row or 0 for row in rows if len(row) > 1 for entry in row.values()), default=0)
    footnotes = False
    for row in rows:
        alone = row.get("name") if len(row) == 1 else None
        if list(row) == ["group"] or (alone and key(alone.text) in groups):
            continue
        if alone:
            footnotes |= (alone.place.row or 0) > last + 1
            if not (footnotes or _TOTAL.fullmatch(alone.text) or re.search(r"^[*#(]|:|\.$", alone.text)):
                remedy = "Give it one. If it is a heading, delete the row and fill in the column 'group'."
                raise alone.refusal(f"'{alone.text}' has no cost.", remedy)
        yield row


def ungrouped(rows: list[dict[str, Entry]]) -> Iterator[Notice]:
    """A group that is written only once may be meant for the rows below it too."""
    written = Counter(key(row["group"].text) for row in rows if "group" in row)
    for above, row in pairwise(rows):
        if (
            "group" in above
            and written[key(above["group"].text)] == 1
            and "name" in row
            and len(row) > 1
            and not row.keys() & {"group", "of", "probability"}
        ):
            name, group = row["name"].text, above["group"].text
            message = f"'{name}' is in no group. If it is in '{group}', write that in its row."
            yield Notice("no-group", message, place=row["name"].place)
