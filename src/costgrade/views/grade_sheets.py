"""Grades as tidy tables: a row for each subject, for each of its groups and for each of its indicators."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from costgrade.grading.explanation import Explanation
from costgrade.render.blocks import Block, Column, DataSheet, Exhibit, Value
from costgrade.studies.grade_result import GradeResult
from costgrade.views.grade_advice import shown_target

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
]


def known_labels(result: GradeResult) -> list[str | None] | None:
    if result.subjects.known is None:
        return None
    names = (*result.scheme.grade_names, None)
    return [names[a] if a == b else f"{names[a]} to {names[b]}" for a, b in result.subjects.known.tolist()]


def data_sheets(result: GradeResult, grades_note: str) -> Iterator[Block]:
    """The workbook's first sheets, and what its last says of them."""
    scheme, count = result.scheme, len(result.subjects)
    explained = cache(lambda: [result.explain(row) for row in range(count)])

    def sheet(
        name: str, columns: list[Column], each: int, rows: Callable[..., Iterable[list[Value]]]
    ) -> DataSheet:
        # On every row, so that the label survives filtering and copying.
        basis = ["illustrative"] * result.illustrative
        columns = [*columns, *[Column("Basis")] * result.illustrative]
        return DataSheet(
            name, columns, count * each, lambda: ([*row, *basis] for row in rows(result, explained()))
        )

    more = [Column("Rank", "count")] * bool(scheme.best) + [Column("Known")] * (
        result.subjects.known is not None
    )
    yield sheet("Grades", [*_grade_columns(scheme.grade_names), *more], 1, _grades)
    if scheme.group_nodes:
        yield sheet("Groups", _GROUPS, len(scheme.group_nodes), _groups)
    verb = "Lifts" if scheme.best else "Moves"
    targets = [Column(f"{verb} alone at", "exact"), Column(f"{verb} together at", "exact")]
    yield sheet("Indicators", _INDICATORS + targets, len(scheme.indicators), _indicators)
    notes = {
        "Grades": grades_note,
        "Indicators": f"Any one value under '{verb} alone at' takes the subject to its next grade, and so "
        f"does reaching all of its values under '{verb} together at'. Only the ordinal and worst rules give them.",
        "Values": "This workbook holds values, not formulas.",
    }
    yield from (Exhibit(title, title, note=note, media=("workbook",)) for title, note in notes.items())


def _grade_columns(names: Sequence[str]) -> list[Column]:
    return [
        Column("Subject"),
        Column("Grade"),
        Column("Score", "number"),
        Column("Margin", "percent"),
        Column("Survives", "percent"),
        *(Column(f"Share {name}", "percent") for name in names),
        Column("Missing indicators", "count"),
    ]


def _grades(result: GradeResult, explained: Sequence[Explanation]) -> list[list[Value]]:
    names, known = result.scheme.grade_names, known_labels(result)
    return [
        [
            each.name,
            result.label(row),
            each.score,
            each.margin,
            each.stability,
            *map((each.shares or {}).get, names),
            len(each.missing),
            *[result.ranks[row]] * bool(result.scheme.best),
            *([known[row]] if known else []),
        ]
        for row, each in enumerate(explained)
    ]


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
                named[result.own_grades[row, column]],
                *(shown_target(result, each, at) for at in lifts.get(each.name, (None, None))),
            ]
