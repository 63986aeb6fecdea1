"""Read a grading scheme: a row for each indicator, and optional rows for groups and grades."""

import math
from dataclasses import replace
from itertools import pairwise

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.core.text import key, listing
from costgrade.grading.indicator import Indicator, Path
from costgrade.grading.origin import Origin
from costgrade.grading.scheme import MOST_INDICATORS, MOST_LEVELS, Grade, Group, Scheme, weightless_error
from costgrade.io.formats.numbers import read_numbers
from costgrade.io.layout.reader import Source, read_table
from costgrade.io.meaning.grading_sheets import in_points, origin_of
from costgrade.io.meaning.scheme_columns import SchemeColumns, holds_scheme
from costgrade.io.meaning.scheme_warnings import find_warnings

_LARGEST = 1e100


def read_scheme(source: Source, *, sheet: str | None = None) -> Scheme:
    columns = SchemeColumns(
        read_table(source, sheet=sheet, suits=holds_scheme, rows="indicators", sheet_option="scheme_sheet")
    )
    rows = _Rows(columns)
    for row in range(len(columns.table)):
        if not columns.is_blank(row):
            rows.add(row)
    marks = {key(columns.text(row, "illustrative")) for row in rows.row_of.values()}
    scheme = Scheme(
        tuple(rows.grades.values()),
        tuple(rows.indicators.values()),
        tuple(rows.groups.values()),
        origin_of(columns.table, marked=bool(marks - {"", "no", "false"})),
    )
    _check_hierarchy(scheme, rows)
    _check_weights(scheme, rows)
    return replace(scheme, origin=scheme.origin + Origin(notices=find_warnings(scheme, rows.unweighted)))


class _Rows:
    """What the rows have said so far, and the row that said it."""

    def __init__(self, columns: SchemeColumns) -> None:
        self.columns = columns
        self.grades = {key(name): Grade(name) for name in columns.grades}
        self.indicators: dict[str, Indicator] = {}
        self.groups: dict[Path, Group] = {}
        self.row_of: dict[Path, int] = {}
        self.unweighted: set[Path] = set()
        self._described: set[str] = set()
        self._spellings: dict[Path, Path] = {}

    def place(self, path: Path, column: str) -> Place:
        return self.columns.place(self.row_of[path], column)

    def add(self, row: int) -> None:
        columns = self.columns
        if columns.text(row, "indicator"):
            self._add_indicator(row)
        elif any(columns.text(row, column) for column in columns.bounds):
            raise self._error(row, "indicator", "This row has cuts but no indicator.", "Name the indicator.")
        elif columns.text(row, "group"):
            self._add_group(row)
        elif columns.text(row, "grade"):
            self._add_grade(row)
        else:
            problem = "This row names no indicator, group or grade."
            raise self._error(row, "indicator", problem, "Name one, or delete the row.")

    def _error(
        self, row: int, column: str, problem: str, remedy: str, code: str = "bad-scheme"
    ) -> CostgradeError:
        return CostgradeError(code, problem, remedy, self.columns.place(row, column))

    def _add_indicator(self, row: int) -> None:
        columns, group = self.columns, self._path(row)
        name = " ".join(columns.text(row, "indicator").split())
        known_as = key(name) if len(name) > 2 else name  # as in headers, d and D are different symbols
        if known_as in self.indicators:
            raise self._error(row, "indicator", f"'{name}' is in the scheme twice.", "Rename or delete one.")
        if len(self.indicators) == MOST_INDICATORS:
            problem = f"The scheme has more than the limit of {MOST_INDICATORS} indicators."
            raise self._error(row, "indicator", problem, "Split it.", "too-large")
        if columns.text(row, "grade"):
            raise self._error(
                row, "grade", "An indicator's row cannot describe a grade.", "Use a row of its own."
            )
        scale = key(columns.text(row, "scale"))
        if scale not in ("", "linear", "log", "logarithmic"):
            problem = f"'{columns.text(row, 'scale')}' is not a scale."
            raise self._error(row, "scale", problem, "Write linear or log, or leave it empty.")
        log = scale.startswith("log")
        (start, *cuts, end), written_unit = self._bounds(row, name, log)
        self.indicators[known_as] = Indicator(
            name,
            tuple(cuts),
            None if math.isnan(start) else start,
            None if math.isnan(end) else end,
            group,
            self._weight(row, (*group, name)),
            "%" if written_unit == "%" else columns.text(row, "unit") or written_unit,
            log,
            columns.text(row, "description"),
            columns.notes(row),
        )

    def _add_group(self, row: int) -> None:
        path = self._path(row)
        if not path or path in self.groups:
            problem = f"'{self.columns.text(row, 'group')}' {'has two rows' if path else 'names no group'}."
            raise self._error(row, "group", problem, "Give each group at most one row of its own.")
        description = self.columns.text(row, "description")
        self.groups[path] = Group(path, self._weight(row, path), description, self.columns.notes(row))

    def _add_grade(self, row: int) -> None:
        name = self.columns.text(row, "grade")
        if key(name) not in self.grades or key(name) in self._described:
            problem = f"'{name}' is {'described twice' if key(name) in self.grades else 'not a grade'}."
            raise self._error(
                row, "grade", problem, f"The headers name the grades {listing(self.columns.grades)}."
            )
        self._described.add(key(name))
        description, notes = self.columns.text(row, "description"), self.columns.notes(row)
        self.grades[key(name)] = Grade(self.grades[key(name)].name, description, notes)

    def _path(self, row: int) -> Path:
        """A group's path, spelt as it first was."""
        path: Path = ()
        for part in filter(
            None, (" ".join(part.split()) for part in self.columns.text(row, "group").split("/"))
        ):
            path = self._spellings.setdefault((*path, key(part).rstrip(".,:;")), (*path, part))
        if len(path) > MOST_LEVELS:
            problem = f"This path is deeper than the limit of {MOST_LEVELS} groups."
            raise self._error(row, "group", problem, "Shorten it.", "too-large")
        return path

    def _weight(self, row: int, path: Path) -> float:
        self.row_of[path] = row
        text = self.columns.text(row, "weight")
        if not text:
            self.unweighted.add(path)
            return 1.0
        weight = float(self.columns.weights[row])
        if not 0 <= weight < _LARGEST:
            problem = f"The weight of {path[-1]} is '{text}'."
            raise self._error(row, "weight", problem, "Give a number of 0 or more.", "bad-weight")
        return weight

    def _bounds(self, row: int, name: str, log: bool) -> tuple[list[float], str]:
        """Start, cuts and end, with NaN for an open end. Units go by row here, not by column."""
        columns = self.columns
        cells, readings = zip(*(columns.cell(row, column) for column in columns.bounds), strict=True)
        read = read_numbers(
            cells,
            readings,
            lambda: columns.table.usual_mark(columns.bounds[1]),
            lambda index: columns.place(row, columns.bounds[index]),
        )
        values = [in_points(value) if read.unit == "%" else value for value in read.values.tolist()]
        for column, value in zip(columns.bounds, values, strict=True):
            text = columns.text(row, column)
            if column in ("start", "end") and key(text).lstrip("+-−") in (
                "",
                "inf",
                "infinity",
                "∞",
                "–",
                "open",
            ):
                continue
            if not abs(value) < _LARGEST:
                found = f"is '{text}', which is not a usable number" if text else "is empty"
                remedy = "Give a plain number. Only start and end may be empty."
                raise self._error(row, column, f"{column} of {name} {found}.", remedy, "bad-cut")
            if log and value <= 0:
                remedy = "Use a linear scale, or leave an end of 0 empty."
                raise self._error(
                    row, column, f"A log scale for {name} cannot hold {text}.", remedy, "bad-cut"
                )
        self._check_order(
            row, name, [pair for pair in zip(columns.bounds, values, strict=True) if not math.isnan(pair[1])]
        )
        return values, read.unit or ""

    def _check_order(self, row: int, name: str, stated: list[tuple[str, float]]) -> None:
        if len(stated) < 2:
            problem = f"One cut does not show which way {name} improves, or how wide its grades are."
            raise self._error(row, stated[0][0], problem, "Give it a start or an end.", "bad-cut")
        steps = [after - before for (_, before), (_, after) in pairwise(stated)]
        rising = 2 * sum(step > 0 for step in steps) >= sum(step != 0 for step in steps)
        for (earlier, before), (column, after) in pairwise(stated):
            if (after - before) * (1 if rising else -1) <= 1e-13 * abs(before):
                raise self._error(
                    row,
                    column,
                    f"The cuts of {name} are out of order: {column} is {after:.15g}, and {earlier} is {before:.15g}.",
                    "From start to end they must all rise or all fall, with no two the same.",
                    "cuts-out-of-order",
                )


def _check_hierarchy(scheme: Scheme, rows: _Rows) -> None:
    if not scheme.indicators:
        raise CostgradeError(
            "bad-scheme", "The scheme has no indicators.", "Add a row for each.", rows.columns.table.place()
        )
    held = {each.group[:depth] for each in scheme.indicators for depth in range(1, len(each.group) + 1)}
    for path in rows.groups:
        if path not in held:
            known = f"The groups are {listing(sorted(map('/'.join, held)))}." if held else "Delete the row."
            problem = f"No indicator is in the group '{'/'.join(path)}'."
            raise CostgradeError("unknown-group", problem, known, rows.place(path, "group"))
    taken = set(map("/".join, held))
    for indicator in scheme.indicators:
        path = (*indicator.group, indicator.name)
        if "/".join(path) in taken:
            problem = f"'{'/'.join(path)}' is the path of both this indicator and something else."
            raise CostgradeError("bad-scheme", problem, "Rename one of them.", rows.place(path, "indicator"))
        taken.add("/".join(path))


def _check_weights(scheme: Scheme, rows: _Rows) -> None:
    for children in scheme.families.values():
        indicators = [scheme.nodes[child] for child in children if not scheme.nodes[child].is_group]
        empty = [node for node in indicators if node.path in rows.unweighted]
        if empty and any(node.weight != 0 and node not in empty for node in indicators):
            raise CostgradeError(
                "bad-weight",
                f"{empty[0].name} has no weight, but an indicator beside it has.",
                "Give all of them a weight, or none for equal weights.",
                rows.place(empty[0].path, "weight"),
            )
    if family := scheme.weightless_family():
        raise weightless_error(family, rows.place(family[0].path, "weight"))
