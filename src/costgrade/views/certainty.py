"""The cloud model's workings: the grades' clouds, and each subject's certainty in them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from costgrade.grading import max_certainty
from costgrade.render.blocks import Block, Column, DataSheet, Exhibit, Figure, Section, Value, from_columns
from costgrade.studies.grade_result import GradeResult
from costgrade.views.charts import certainty, clouds, grades
from costgrade.views.charts.bars import left_out

_BRIEF = 12  # indicators, up to which the terminal shows the rule's own tables unasked
_MOST_RATED = 1000


def certainty_sheet(result: GradeResult) -> DataSheet:
    """For the workbook: every listed subject."""
    scheme, rows = result.scheme, result.certainty_rows
    columns = [Column("Subject"), Column("Indicator"), Column("Weight", "percent")]
    columns += [Column(f"Certainty {name}", "decimal") for name in scheme.grade_names]
    columns += [Column("Basis")] * result.illustrative
    basis = ["illustrative"] * result.illustrative
    return DataSheet(
        "Certainty",
        columns,
        len(rows) * (len(scheme.indicators) + 1),
        lambda: ([result.subjects.names[row], *line, *basis] for row in rows for line in _table(result, row)),
    )


def cloud_blocks(result: GradeResult, explained: Sequence[int], drawn: Sequence[int]) -> Iterator[Block]:
    scheme, own = result.scheme, result.rule == max_certainty.RULE.name
    detail = not own or len(scheme.indicators) > _BRIEF
    if result.ratings:
        yield Section("Raters")
        for row in drawn:
            yield Figure(f"overall-cloud-{row + 1}", partial(clouds.overall_cloud, result, row))
        yield _raters(result, explained or result.certainty_rows[:_MOST_RATED])
    yield Section(
        "Certainty",
        "A value near a cut belongs partly to the grade on each side. These show how far, for each indicator. "
        + certainty.whose_rule(result),
    )
    columns = [Column(name, "decimal") for name in scheme.grade_names]
    if result.certainty_rows:
        known = np.where(result.missing.any(axis=1, keepdims=True), np.nan, 1)
        support = result.assessment.verdicts.support * known
        rows: list[list[Value]] = [
            [result.subjects.names[row], *(support[row] if own else result.certainties(row)[1]).tolist()]
            for row in result.certainty_rows
        ]
        note = f"D is the weighted sum of the indicators' certainties. {certainty.whose_rule(result)}"
        many = not own or len(rows) > 40
        yield Exhibit(
            "overall-certainty", "Overall certainty, D", [Column("Subject"), *columns], rows, note, many
        )
    for row in explained:
        yield Exhibit(
            f"certainty-{row}",
            f"Certainty of {result.subjects.names[row]}, by indicator",
            [Column("Indicator"), Column("Weight", "percent"), *columns],
            _table(result, row),
            detail=detail,
            media=("terminal", "page"),
        )
        if row in drawn:
            yield Figure(f"certainty-{row + 1}", partial(certainty.by_indicator, result, row))
            yield Figure(f"distribution-{row + 1}", partial(certainty.distribution, result, row))
    heaviest = grades.heaviest(scheme)
    yield Section(
        "Grade clouds",
        "Each mark is one drop of a grade's cloud, and its height is that value's certainty in the grade."
        + " An upright line is a subject's value; one beyond the scale is drawn at its edge." * bool(drawn)
        + left_out(len(heaviest), len(scheme.indicators), "heaviest"),
    )
    yield _parameters(result, detail)
    for column in heaviest:
        yield Figure(f"clouds-{column + 1}", partial(clouds.grade_clouds, result, column, drawn))


def _table(result: GradeResult, row: int) -> list[list[Value]]:
    (table, overall), scheme = result.certainties(row), result.scheme
    lines = zip(scheme.indicators, scheme.weights.tolist(), table.tolist(), strict=True)
    return [
        *([each.name, weight, *line] for each, weight, line in lines),
        ["Overall, D", 1.0, *overall.tolist()],
    ]


def _parameters(result: GradeResult, detail: bool) -> Exhibit:
    found = result.clouds
    note = "A half cloud has certainty 1 on its open side of Ex." * any(each.open for each in found)
    note += " On a log scale, a cloud is of natural logarithms." * any(each.log for each in found)
    return from_columns(
        "clouds",
        "Cloud parameters",
        [
            (Column("Indicator"), (each.indicator for each in found)),
            (Column("Grade"), (each.grade for each in found)),
            (Column("Ex", "number"), (each.ex for each in found)),
            (Column("En", "number"), (each.en for each in found)),
            (Column("He", "number"), (each.he for each in found)),
            (Column("Open"), (each.open for each in found)),
            (Column("Scale"), ("log" if each.log else None for each in found)),
        ],
        note.strip(),
        detail,
    )


def _raters(result: GradeResult, subjects: Sequence[int]) -> Exhibit:
    rows: list[list[Value]] = [
        [result.subjects.names[row], result.scheme.indicators[column].name, cloud.ex, cloud.en, cloud.he]
        for row in subjects
        for column, cloud in result.certainty.rated_clouds(row).items()
    ]
    return Exhibit(
        "raters",
        "The raters' scores as clouds",
        [Column("Subject"), Column("Indicator"), *(Column(name, "number") for name in ("Ex", "En", "He"))],
        rows,
        "Ex is the mean score, and En shows how far the raters differ. He is 0 where they are too few to show it."
        + f" It lists {len(subjects):,} of {len(result.subjects):,} subjects."
        * (len(subjects) < len(result.subjects)),
        len(rows) > 40,
    )
