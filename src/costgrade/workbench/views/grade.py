"""Grade: subjects against a scheme, whose weights and values can be changed by hand."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec

from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.io.files import InputFile
from costgrade.io.meaning.subjects import read_subjects
from costgrade.studies.grade import WEIGHT_CHANGE, GradeRequest
from costgrade.studies.grade_result import GradeResult
from costgrade.views.grade import MOST_EXPLAINED
from costgrade.workbench.downloads import named_after, report_of, sheet_of, workbook_of
from costgrade.workbench.form import EntryError, Form, key
from costgrade.workbench.views.scheme import (
    ignored_columns,
    loaded_scheme,
    reweighted,
    rule_options,
)
from costgrade.workbench.views.shared import present
from costgrade.workbench.work import Work

_MOST_LISTED = 500
_MOST_OPEN = 16


@dataclass(frozen=True)
class Tree:
    """The hierarchy as the files have it, with the values of one subject. `shares` and `grades` are by node."""

    scheme: Scheme
    subjects: Subjects
    subject: str
    shares: Mapping[int, float]
    grades: Mapping[int, str]

    def is_open(self, group: int) -> bool:
        """A small scheme starts open, and a large one with its first branch open, to show what is inside."""
        return len(self.scheme.nodes) <= _MOST_OPEN or group < self.scheme.leaves[0]

    def value(self, indicator: int) -> str:
        value = self.subjects.values[self.subjects.find(self.subject), indicator]
        return "" if math.isnan(value) else f"{value:.12g}"


def fill(work: Work) -> None:
    if "scheme" not in work.files:
        return
    loaded = loaded_scheme(work)
    if "subjects" not in work.files:
        return
    form, screen, file, sheet = work.form, work.screen, work.files["subjects"], work.sheet("subjects")
    ignore = ignored_columns(work, "subjects", sheet, loaded.scheme)
    with work.attach_errors_to("subjects"):
        subjects = work.remember(
            "subjects",
            (file, sheet, ignore, loaded),
            lambda: read_subjects(file, loaded.scheme, sheet=sheet, ignore=ignore),
        )
    subject = _chosen_subject(form, subjects)
    tree = Tree(loaded.scheme, subjects, subject, {}, {})
    screen.parts |= {"tree": tree, "most_listed": _MOST_LISTED}
    screen.parts["edited"] = any(
        name.startswith(("scheme/weight/", "subjects/value/")) for name in form.entries
    )

    weighted, reading = reweighted(form, loaded), {"sheet": sheet, "ignore": ignore}
    if changes := _changed_values(form, subjects, subject):
        name = named_after(file, "edited.xlsx")
        file = work.remember("edited subjects", (subjects, changes), lambda: _edited(subjects, changes, name))
        reading = {}
    options = {
        **rule_options(work),
        **reading,
        "scheme_sheet": weighted.sheet,
        "compare": form.ticked("every-rule"),
        "weight_change": form.share("weight-change") or WEIGHT_CHANGE,
    }
    request = GradeRequest.of(scheme=weighted.file, subjects=file, **options)
    with work.attach_errors_to("subjects"):
        graded = work.remember("grades", request, request.run, "Grading")
    result, row = graded, subjects.find(subject)
    if len(subjects) > MOST_EXPLAINED:
        # Choosing another subject to explain changes no grade.
        asked = msgspec.structs.replace(request, explain=(subject,))
        result = work.remember("explained", asked, lambda: replace(graded, request=asked, to_explain=(row,)))
    shares = dict(enumerate(weighted.scheme.overall_weights.tolist()))
    screen.parts["tree"] = replace(tree, shares=shares, grades=_grades(result, weighted.scheme, row))
    screen.parts["overall"] = result.label(row)
    present(work, result, {"scheme": weighted.file, "subjects": file})
    screen.summary = f"{subject}: grade {result.label(row)}."
    name = named_after(work.files["subjects"], "grades")
    screen.outputs = {"report": report_of(result, name), "workbook": workbook_of(result, name)}


def _chosen_subject(form: Form, subjects: Subjects) -> str:
    """From a list or, where there are too many for one, by typing its name."""
    typed = form.text("subjects/typed").strip()
    if typed and typed not in subjects.names:
        return next(
            (name for name in subjects.names if typed.casefold() in name.casefold()), subjects.names[0]
        )
    return typed or form.choice("subjects/chosen", subjects.names, subjects.names[0])


def _changed_values(form: Form, subjects: Subjects, shown: str) -> dict[str, dict[str, float | None]]:
    changes: dict[str, dict[str, float | None]] = {}
    if not any(entry.startswith("subjects/value/") for entry in form.entries):
        return changes
    edited = {entry.rpartition("/")[0] for entry in form.entries}
    for row, subject in enumerate(subjects.names):
        if (prefix := key("subjects", "value", subject)) not in edited:
            continue
        known = dict(zip(subjects.indicators, _cells(subjects, row), strict=True))
        for indicator, entry in form.under(prefix):
            try:
                if indicator in known and (value := form.number(entry)) != known[indicator]:
                    changes.setdefault(subject, {})[indicator] = value
            except EntryError as error:
                if subject == shown:
                    raise
                raise EntryError("subjects/chosen", f"Go back to {subject}, {indicator}: {error}") from error
    return changes


def _cells(subjects: Subjects, row: int) -> list[float | None]:
    return [None if math.isnan(value) else value for value in subjects.values[row].tolist()]


def _edited(subjects: Subjects, changes: Mapping[str, Mapping[str, float | None]], name: str) -> InputFile:
    for subject, values in changes.items():
        subjects = subjects.with_values(subject, values)
    rows = ([subject, *_cells(subjects, row)] for row, subject in enumerate(subjects.names))
    return sheet_of(name, [["subject", *subjects.indicators], *rows])


def _grades(result: GradeResult, scheme: Scheme, row: int) -> dict[int, str]:
    groups = {each.group: each.grade for each in result.explain(row).groups}
    grades = {index: groups[node.key] for index, node in enumerate(scheme.nodes) if node.is_group}
    for column, indicator in enumerate(scheme.indicators):
        own = indicator.own_grade(result.values[[row], column])[0]
        grades[scheme.leaves[column]] = scheme.grade_names[own] if own >= 0 else None
    return {index: name for index, name in grades.items() if name}
