"""What each row is called."""

from collections import Counter
from collections.abc import Collection, Sequence

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.text import listing
from costgrade.tables.cells import key
from costgrade.tables.drivers import count_kinds
from costgrade.tables.headers import says_identifier, says_name, says_notes
from costgrade.tables.table import Table


def name_column(table: Table, taken: Collection[str] = ()) -> str | None:
    """The first column if it is text with no repeats; otherwise one headed as a name, or as an identifier."""
    free = [header for header in table.headers if header not in taken]
    if table.headers[0] in free and _is_text(table, free[0]) and _distinct_share(table, free[0]) == 1:
        return free[0]
    named = [header for header in free if says_name(header) and _distinct_share(table, header) > 0.5]
    labels = [
        header
        for header in table.headers[:2]
        if header in free and _is_text(table, header) and _distinct_share(table, header) > 0.8
    ]
    identifiers = [
        header for header in free if says_identifier(header) and _distinct_share(table, header) == 1
    ]
    return next(iter(named + labels + identifiers), None)


def _is_text(table: Table, header: str) -> bool:
    """Names may include numbers, as 737 beside A320, but one mistyped number does not make a column of names."""
    counts = count_kinds(table, header)
    texts = {key(text) for text in table.texts(header)}
    if says_notes(header) and header != table.headers[0]:
        return False
    return (3 * counts["category"] > counts.total() or texts == {"na"}) and not texts <= {
        "yes",
        "no",
        "true",
        "false",
    }


def _distinct_share(table: Table, header: str) -> float:
    texts = [text for text in table.texts(header) if text]
    return len(set(texts)) / len(texts) if 2 * len(texts) >= len(table) > 0 else 0.0


def row_names(table: Table, header: str | None) -> tuple[tuple[str, ...], list[Notice]]:
    """A different name for every row, using its row number where the table gives none, or a repeat."""
    if header is None:
        return tuple(f"row {number}" for number in table.row_numbers), []
    table.cells(header)
    texts = [" ".join(text.split()) for text in table.texts(header)]
    repeated = {text: None for text, count in Counter(texts).items() if text and count > 1}
    names = tuple(
        f"{text} (row {number})" if text in repeated else text or f"row {number}"
        for text, number in zip(texts, table.row_numbers, strict=True)
    )
    if not repeated:
        return names, []
    message = (
        f"More than one row is named {listing(f'{text!r}' for text in repeated)}. "
        "Each counts separately, so delete any that was entered twice."
    )
    place = table.place(texts.index(next(iter(repeated))), header)
    return names, [Notice("repeated-name", message, "warning", place)]


def rows_named(table: Table, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    rows: set[int] = set()
    for name in wanted:
        matches = [names.index(name)] if name in names else []
        matches = matches or [row for row, other in enumerate(names) if key(other) == key(name)]
        if len(matches) != 1:
            similar = [other for other in names if key(name) in key(other)]
            raise CostgradeError(
                "unknown-row",
                f"There is no {'single ' if similar else ''}row named '{name}' to exclude.",
                f"The {'nearest ' if similar else ''}names are {listing(similar or names)}.",
                table.origin,
            )
        rows.update(matches)
    return sorted(rows)
