"""Read the subjects to be graded: a name column, then a column for each indicator."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.text import key, listing, words
from costgrade.grading.indicator import Indicator
from costgrade.grading.origin import Origin
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.io.formats.cells import is_missing
from costgrade.io.formats.numbers import NumberColumn
from costgrade.io.formats.units import is_unit
from costgrade.io.layout.headers import says_date, says_identifier, says_name
from costgrade.io.layout.reader import Source, read_table
from costgrade.io.layout.table import Table
from costgrade.io.meaning.grading_sheets import in_points, origin_of, says_remarks
from costgrade.io.meaning.names import name_column, row_names
from costgrade.io.meaning.scheme_columns import holds_scheme

_SUBJECT_WORDS = {"subject", "system", "sample", "candidate", "design", "case"}
_OUTCOME_WORDS = {"grade", "observed", "expected"}


def read_subjects(
    source: Source, scheme: Scheme, *, sheet: str | None = None, ignore: Collection[str] = ()
) -> Subjects:
    """`ignore` names columns of numbers that are not indicators, and must be there."""
    table = read_table(source, sheet=sheet, suits=lambda table: suits_subjects(table, scheme))
    return subjects_in(table, scheme, expected=[table.require(name) for name in ignore])


def suits_subjects(table: Table, scheme: Scheme) -> int:
    """A scheme's own sheet may have a header, such as Weight, that is also an indicator's name."""
    return bool(indicator_headers(table, scheme)) * (1 if holds_scheme(table) else 2)


def subjects_in(table: Table, scheme: Scheme, *, expected: Collection[str] = ()) -> Subjects:
    """The subjects in a table already read. `expected` names other columns that it may have."""
    headers = indicator_headers(table, scheme)
    taken = {*headers.values(), *filter(None, map(table.find, expected))}
    naming = naming_header(table, taken)
    others = [header for header in table.headers if header not in taken and header != naming]
    _check_absent(table, scheme, headers, others)
    if unknown := [header for header in others if could_be_indicator(table, header)]:
        raise CostgradeError(
            "unknown-column",
            f"The scheme has no indicator called {listing(map(repr, unknown))}.",
            f"Add it to the scheme, or leave the column out with {option('ignore')}.",
            table.place(header=unknown[0]),
        )
    if not len(table):
        raise CostgradeError("no-subjects", "There are no subjects.", "Add a row for each.", table.place())
    values = np.full((len(table), len(scheme.indicators)), np.nan)
    for column, indicator in enumerate(scheme.indicators):
        if indicator.name in headers:
            values[:, column] = _values(table, headers[indicator.name], indicator, scheme.weights[column] > 0)
    names, notices = row_names(table, naming)
    if others:
        message = f"Left out, as not being indicators: {listing(map(repr, others))}."
        notices.append(Notice("columns-left-out", message, "note", table.place(header=others[0])))
    return Subjects(
        names,
        tuple(indicator.name for indicator in scheme.indicators),
        values,
        origin_of(table) + Origin(notices=tuple(notices)),
        tuple(map(table.place, range(len(table)))),
        {name: table.place(header=header) for name, header in headers.items()},
    )


def indicator_headers(table: Table, scheme: Scheme) -> dict[str, str]:
    """The header of each indicator that the table has. A column that spells one exactly serves no other."""
    names = {indicator.name for indicator in scheme.indicators}
    found = {each.name: header for each in scheme.indicators if (header := table.find(each.name))}
    return {name: header for name, header in found.items() if header == name or header not in names}


def naming_header(table: Table, taken: Collection[str]) -> str | None:
    """The column of names. They may be numbers, so the first column serves if nothing better does."""
    first = table.headers[0]
    if first not in taken and first.casefold() in _SUBJECT_WORDS:
        return first
    return name_column(table, taken) or (None if first in taken else first)


def could_be_indicator(table: Table, header: str) -> bool:
    """Whether a column holds numbers, and is not headed as a remark, a label or a known grade."""
    labels = (says_remarks, says_identifier, says_name, says_date)
    if any(says(header) for says in labels) or _OUTCOME_WORDS & {words(header)[-1] if words(header) else ""}:
        return False
    written = sum(not is_missing(text) for text in table.texts(header))
    return 2 * sum(map(bool, table.columns[header].readings)) >= max(written, 1)


def checked_numbers(table: Table, header: str) -> NumberColumn:
    """A column in which a blank, n/a, TBD or an error is missing, and any other text is refused."""
    numbers = table.numbers(header)
    for row, text in numbers.unreadable.items():
        if not is_missing(text):
            raise CostgradeError(
                "not-a-number",
                f"{header} is '{text[:40]}', which is not a number.",
                "Correct it, or leave the cell empty if the value is not known.",
                table.place(row, header),
            )
    return numbers


def _check_absent(table: Table, scheme: Scheme, headers: Mapping[str, str], others: list[str]) -> None:
    counting = (scheme.indicators[column].name for column in np.flatnonzero(scheme.weights))
    absent = [name for name in counting if name not in headers]
    if not absent:
        return
    near = next(((name, close[0]) for name in absent if (close := get_close_matches(name, others, 1))), None)
    raise CostgradeError(
        "absent-column",
        f"There is no column for the indicator{'s' * (len(absent) > 1)} {listing(map(repr, absent), 6)}.",
        f"If '{near[1]}' is {near[0]}, correct its header."
        if near
        else "Add a column for each, and leave its cells empty where the value is not known.",
        table.place(header=near[1] if near else table.headers[-1]),
    )


def _values(table: Table, header: str, indicator: Indicator, counts: bool) -> Floats:
    try:
        return in_units_of(indicator, table, header)
    except CostgradeError:
        if counts:
            raise
        return np.full(len(table), np.nan)


def in_units_of(indicator: Indicator, table: Table, header: str) -> Floats:
    """A column's values, refused if they are plainly not in the unit of the indicator's cuts."""
    numbers = checked_numbers(table, header)
    values, unit = numbers.values, numbers.unit or table.columns[header].unit
    known = np.flatnonzero(~np.isnan(values))
    if not known.size:
        return values
    percentage = indicator.unit == "%" or "%" in indicator.name
    percentage |= bool({"pct", "percent"} & {*words(indicator.name), *words(indicator.unit)})
    if numbers.unit == "%" and percentage:
        return np.array([in_points(value) for value in values])
    if numbers.unit == "%" and max(indicator.cuts) > 1:
        problem = f"{header} is in per cent, but the scheme does not say whether its cuts are."
        remedy = "Give the indicator the unit % in the scheme, or write plain numbers here."
    elif unit and is_unit(indicator.unit) and key(unit) != key(indicator.unit):
        problem = f"{header} is in {unit}, but the scheme has it in {indicator.unit}."
        remedy = "Use the same unit, written the same way, in both."
    elif percentage and indicator.rising and indicator.cuts[0] >= 10 and _are_fractions(values[known]):
        problem = (
            f"{header} holds fractions, but the scheme's cuts are percentages, such as {indicator.cuts[0]:g}."
        )
        remedy = "Write 95 for 95%, in cells that are not formatted as percentages."
    else:
        return values
    raise CostgradeError("mixed-units", problem, remedy, table.place(int(known[0]), header))


def _are_fractions(values: Floats) -> bool:
    return bool(np.all((values >= 0) & (values <= 1)) and values.any())
