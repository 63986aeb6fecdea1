"""The page of a grading."""

from collections.abc import Iterator, Sequence

from costgrade.core.text import counted, percent
from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design, Fact, Gallery, Headline
from costgrade.studies.grade_result import GradeResult
from costgrade.views.charts import clouds, grades
from costgrade.views.charts.bars import MOST_ROWS, left_out
from costgrade.views.grade import rows_to_explain

_HEADINGS = {
    "closest": "Grades",
    "grades": "Grades",
    "profile": "Capabilities",
    "capabilities": "Capabilities",
    "lifts": "Next grade",
    "levels": "Scheme",
    "weights": "Scheme",
}


def design(result: GradeResult, layout: Layout, explain: Sequence[str]) -> Design:
    scheme, count = result.scheme, len(result.subjects)
    chosen = rows_to_explain(result, explain)
    rows = chosen[: len(grades.SUBJECT_MARKERS)]
    leads = [_lead(result, row) for row in rows] or [Fact("Subjects graded", f"{count:,}")]
    facts = [
        Fact("Scale", f"{scheme.grade_names[0]} to {scheme.grade_names[-1]}"),
        Fact("Judged on", counted(len(scheme.indicators), "indicator")),
        Fact("Rule", result.rule),
    ]
    charts = {"weights": [grades.weights(scheme)]}
    if len(rows) < count <= MOST_ROWS:
        charts["grades"] = [grades.shares(result, range(count))]
    if rows and scheme.group_nodes:
        charts["profile"] = [grades.profile(result, rows)]
    sentences = list(layout.summary)
    if len(rows) < len(chosen):
        sentences.append(f"The charts show the first {len(rows)} of the {len(chosen):,} subjects explained.")
    headline = Headline(
        leads, facts, grades.shares(result, rows) if rows else grades.tally(result), sentences
    )
    return Design(headline, _HEADINGS, charts, list(_galleries(result, rows)))


def _lead(result: GradeResult, row: int) -> Fact:
    each = result.explain(row)
    glosses = [grade.description for grade in result.scheme.grades if grade.name == each.grade]
    if each.missing:
        glosses = [f"{counted(len(each.missing), 'value')} missing"]
    elif not any(glosses) and each.grade and each.margin is not None:
        glosses = [f"by a margin of {percent(each.margin)}"]
    return Fact(f"Grade of {each.name}", result.label(row), "".join(glosses))


def _galleries(result: GradeResult, rows: Sequence[int]) -> Iterator[Gallery]:
    if rows and "hopfield" in (result.rule, *result.compared):
        yield Gallery("Hopfield network", "", [grades.hopfield_pattern(result, row) for row in rows])
    if rows:
        note = "A value near a cut belongs partly to the grade on each side. These show how far, for each indicator."
        yield Gallery("Certainty", note, [clouds.certainty(result, row) for row in rows])
    columns = grades.heaviest(result.scheme)
    yield Gallery(
        "Grade clouds",
        "Each dot is one drop of a grade's cloud, and its height is the certainty that the value belongs to that grade."
        + (
            " An upright line is a subject's value; one beyond the scale is drawn at its edge."
            if rows
            else ""
        )
        + grades.grade_labels(result.scheme.grade_names, clouds.LABEL_ROOM)[1]
        + left_out(len(columns), len(result.scheme.indicators), "heaviest"),
        [clouds.grade_clouds(result, column, rows) for column in columns],
    )
