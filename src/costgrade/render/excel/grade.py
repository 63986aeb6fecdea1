"""Grades as tidy tables: a row for each subject, for each of its groups and for each of its indicators."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from costgrade.grading.explanation import Explanation
from costgrade.render.blocks import Column, Exhibit, Value
from costgrade.render.excel.book import Book
from costgrade.render.excel.evidence import MOST_CELLS, too_large, write_evidence
from costgrade.render.excel.tables import write_tidy
from costgrade.studies.grade_result import GradeResult
from costgrade.views.grade import layout as grade_layout

# The tidy tables hold all of these, for every subject.
_REPLACED = ("grades", "closest", "profile", "capabilities", "values", "lifts-", "other-lifts-")

_GROUPS = [
    Column("Subject"),
    Column("Group"),
    Column("Depth", "count"),
    Column("Overall weight", "percent"),
    Column("Grade"),
    Column("Score", "number"),
    Column("Lowest possible"),
    Column("Highest possible"),
]
_INDICATORS = [
    Column("Subject"),
    Column("Group"),
    Column("Indicator"),
    Column("Unit"),
    Column("Overall weight", "percent"),
    Column("Value", "exact"),
    Column("Own grade"),
    Column("Lifts alone at", "exact"),
    Column("Lifts together at", "exact"),
]
_LIFTS = (
    "Any one value under 'Lifts alone at' raises the subject to its next grade, and so does reaching all of its "
    "values under 'Lifts together at'. Only the ordinal rule gives them."
)


def write(book: Book, result: GradeResult) -> None:
    layout, count = grade_layout(result), len(result.subjects)
    explained = [result.explain(row) for row in range(count)]
    _write(book, result, "Grades", *_grades(result, explained))
    facts = [("Grades", each.note) for each in layout.exhibits if each.key in ("grades", "closest")]
    for name, columns, each_subject, rows in (
        ("Groups", _GROUPS, len(result.scheme.group_nodes), _groups(result, explained)),
        ("Indicators", _INDICATORS, len(result.scheme.indicators), _indicators(result, explained)),
    ):
        if count * each_subject * len(columns) > MOST_CELLS:
            facts.append((name, too_large(count * each_subject)))
        elif each_subject:
            _write(book, result, name, columns, list(rows))
    facts += [("Indicators", _LIFTS), ("Values", "This workbook holds values, not formulas.")]
    rest = [each for each in layout.exhibits if not each.key.startswith(_REPLACED)]
    summary = [sentence for sentence in layout.summary if "--explain" not in sentence]
    write_evidence(book, result, replace(layout, summary=summary, exhibits=rest), facts)


def _write(
    book: Book, result: GradeResult, name: str, columns: list[Column], rows: list[list[Value]]
) -> None:
    if result.illustrative:
        # On every row, so that the label survives filtering and copying.
        columns, rows = [*columns, Column("Basis")], [[*row, "illustrative"] for row in rows]
    write_tidy(book.sheet(name), Exhibit(name, name, columns, rows))


def _grades(result: GradeResult, explained: Sequence[Explanation]) -> tuple[list[Column], list[list[Value]]]:
    names = result.scheme.grade_names
    columns = [
        Column("Subject"),
        Column("Grade"),
        Column("Score", "number"),
        Column("Margin", "percent"),
        Column("Survives", "percent"),
        *(Column(f"Share {name}", "percent") for name in names),
        Column("Missing indicators", "count"),
    ]
    rows: list[list[Value]] = [
        [
            each.name,
            result.label(row),
            each.score,
            each.margin,
            each.stability,
            *map((each.shares or {}).get, names),
            len(each.missing),
        ]
        for row, each in enumerate(explained)
    ]
    return columns, rows


def _groups(result: GradeResult, explained: Sequence[Explanation]) -> Iterator[list[Value]]:
    scheme = result.scheme
    weights = [
        weight
        for node, weight in zip(scheme.nodes, scheme.overall_weights.tolist(), strict=True)
        if node.is_group
    ]
    for each in explained:
        for node, weight, group in zip(scheme.group_nodes, weights, each.groups, strict=True):
            yield [
                each.name,
                node.key,
                len(node.path),
                weight,
                group.grade,
                group.score,
                group.lowest,
                group.highest,
            ]


def _indicators(result: GradeResult, explained: Sequence[Explanation]) -> Iterator[list[Value]]:
    scheme, named = result.scheme, (*result.scheme.grade_names, "missing")
    own = [each.own_grade(values) for each, values in zip(scheme.indicators, result.values.T, strict=True)]
    for row, subject in enumerate(explained):
        lifts = {lift.indicator: (lift.alone, lift.together) for lift in subject.held_back_by}
        for column, each in enumerate(scheme.indicators):
            yield [
                subject.name,
                "/".join(each.group),
                each.name,
                each.unit,
                float(scheme.weights[column]),
                float(result.values[row, column]),
                named[own[column][row]],
                *(None if at is None else each.round_better(at) for at in lifts.get(each.name, (None, None))),
            ]
