"""Grades, how close each call was, and what would change it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from costgrade.core.options import option
from costgrade.core.text import listing, number, percent, pluralise
from costgrade.grading.agreement import GROSS
from costgrade.grading.assess import WEIGHT_TRIALS
from costgrade.grading.explanation import Explanation, GroupGrade
from costgrade.grading.registry import RULES
from costgrade.render.blocks import (
    Block,
    Column,
    Exhibit,
    Fact,
    Figure,
    Headline,
    Section,
    Value,
    View,
    from_columns,
)
from costgrade.studies.grade_result import GradeResult
from costgrade.views.agreement import agreement_exhibit, agreement_words
from costgrade.views.certainty import certainty_sheet, cloud_blocks
from costgrade.views.charts import agreement, grades
from costgrade.views.charts.bars import MOST_ROWS
from costgrade.views.grade_advice import lift_exhibits, sentence, shown_value
from costgrade.views.grade_sheets import data_sheets, known_labels
from costgrade.views.scheme import cuts_exhibit, titled, weights_exhibit

MOST_EXPLAINED = 5
"""Up to this many subjects, each is explained without being asked for."""
MOST_LISTED = 40
"""Past this many subjects, their table is a detail, and the closest calls stand in for it."""
_CLOSEST = 10


def view(result: GradeResult) -> View:
    count, scheme = len(result.subjects), result.scheme
    rows = list(dict.fromkeys(result.to_explain or range(count if count <= MOST_EXPLAINED else 0)))
    explained = {row: result.explain(row) for row in rows}
    summary = [sentence(result, row, each) for row, each in explained.items()]
    if len(explained) < count:
        summary.insert(0, _tally(result))
    if result.agreement:
        summary.insert(0, f"Against the known grades, the rule grades {agreement_words(result.agreement)}.")
    if scheme.best is None:
        first, *_, last = scheme.grade_names
        summary.append(
            f"The scheme has no direction, so any next grade or rank only points towards {last}. "
            f"Give it one with {option('best', first)} or {option('best', last)}."
        )
    if not explained:
        summary.append(f"For the reasons behind one subject's grade, name it with {option('explain')}.")
    drawn, tables = rows[: len(grades.SUBJECT_MARKERS)], list(_grades(result))
    blocks = [
        *data_sheets(result, tables[0].note),
        *[certainty_sheet(result)] * bool(result.certainty_rows),
        *_agreement(result),
        Section("Grades"),
        *(
            [Figure("all-shares", partial(grades.shares, result, range(count)))]
            * (len(drawn) < count <= MOST_ROWS)
        ),
        *_not_in_workbook(tables),
        *_far(result),
        *[Figure("own-grades", partial(grades.own_grades, result, drawn))] * bool(drawn),
        *_rules(result),
        Section("Groups"),
        *([Figure("profile", partial(grades.profile, result, drawn))] * bool(drawn and scheme.group_nodes)),
        *_not_in_workbook(_profile(result, list(explained.values()))),
        Section("Next grade"),
        *_not_in_workbook(
            exhibit for row, each in explained.items() for exhibit in lift_exhibits(result, row, each)
        ),
        Section("Scheme"),
        *_levels(result),
        Figure("weights", partial(grades.weights, scheme)),
        weights_exhibit(scheme, detail=len(scheme.nodes) > 12),
        *_not_in_workbook(_values(result, rows)),
        cuts_exhibit(scheme, detail=True),
        *_hopfield(result, drawn),
        *cloud_blocks(result, rows, drawn),
    ]
    title = titled(f"Grades of {pluralise(count, 'subject')}, by the {result.rule} rule", result.illustrative)
    return View(title, summary, blocks, _headline(result, summary, drawn, len(rows)))


def _not_in_workbook(exhibits: Iterable[Exhibit]) -> Iterator[Exhibit]:
    """The workbook's data sheets hold all of these, for every subject."""
    return (replace(each, media=("terminal", "page")) for each in exhibits)


def _headline(result: GradeResult, summary: Sequence[str], drawn: Sequence[int], explained: int) -> Headline:
    scheme = result.scheme
    leads = [_lead(result, row) for row in drawn] or [Fact("Subjects graded", f"{len(result.subjects):,}")]
    facts = [
        Fact(
            "Scale",
            f"{scheme.grade_names[0]} to {scheme.grade_names[-1]}",
            f"{scheme.best} is best" if scheme.best else "",
        ),
        Fact("Judged on", pluralise(len(scheme.indicators), "indicator")),
        Fact("Rule", result.rule),
    ]
    if len(drawn) < explained:
        summary = [
            *summary,
            f"The charts show the first {len(drawn)} of the {explained:,} subjects explained.",
        ]
    draw = partial(grades.shares, result, drawn) if drawn else partial(grades.tally, result)
    return Headline(leads, facts, Figure("shares" if drawn else "tally", draw), summary)


def _lead(result: GradeResult, row: int) -> Fact:
    each = result.explain(row)
    glosses = [grade.description for grade in result.scheme.grades if grade.name == each.grade]
    if each.missing:
        glosses = [f"{pluralise(len(each.missing), 'value')} missing"]
    elif each.limited_by:
        glosses = [f"limited by {listing(each.limited_by, 2)}"]
    elif not any(glosses) and each.grade and each.margin is not None:
        glosses = [f"by a margin of {each.margin:.1%}"]
    return Fact(f"Grade of {each.name}", result.label(row), "".join(glosses))


def _hopfield(result: GradeResult, rows: Sequence[int]) -> Iterator[Block]:
    if "hopfield" in (result.rule, *result.compared):
        yield Section("Hopfield network")
        yield from (
            Figure(f"hopfield-{row + 1}", partial(grades.hopfield_pattern, result, row)) for row in rows
        )


def _agreement(result: GradeResult) -> Iterator[Block]:
    if found := result.agreement:
        names = result.scheme.grade_names
        yield Section("Agreement")
        yield Figure("agreement", partial(agreement.tables, {f"The {result.rule} rule": found}, names))
        yield agreement_exhibit("agreement", "Agreement with the known grades", found, names)


def _far(result: GradeResult) -> Iterator[Exhibit]:
    scheme, ahead = result.scheme, result.grades_ahead
    rows, columns = np.nonzero(np.abs(ahead) >= GROSS)
    if not rows.size:
        return
    gaps = ahead[rows, columns]
    order = np.argsort(gaps if scheme.best else -np.abs(gaps), kind="stable")[:MOST_LISTED]
    lines: list[list[Value]] = [
        [
            result.subjects.names[row],
            result.label(row),
            scheme.indicators[j].name,
            shown_value(result, scheme.indicators[j], float(result.values[row, j])),
            scheme.grade_names[result.own_grades[row, j]],
        ]
        for row, j in zip(rows[order].tolist(), columns[order].tolist(), strict=True)
    ]
    headings = [
        Column("Subject"),
        Column("Grade"),
        Column("Indicator"),
        Column("Value", "exact"),
        Column("Own grade"),
    ]
    note = f"Only the first {len(lines)} of {rows.size:,} are listed." * (len(lines) < rows.size)
    # Where none is on the worse side, they are no cause for concern.
    calm = scheme.best is not None and gaps.min() > 0
    yield Exhibit("far", "Indicators two or more grades from their subject", headings, lines, note, calm)


def _tally(result: GradeResult) -> str:
    counts = [f"{n:,} in {name}" for name in result.scheme.grade_names if (n := result.grades.count(name))]
    counts += [f"{n:,} with no single grade"] if (n := result.grades.count(None)) else []
    return f"Subjects by grade: {listing(counts, len(counts))}."


def _grades(result: GradeResult) -> Iterator[Exhibit]:
    verdicts, count, rule = result.assessment.verdicts, len(result.subjects), RULES[result.rule]
    # Where values are missing these figures are the worst case, and would pass for the subject's own.
    known = np.where(result.missing.any(axis=1), np.nan, 1)
    shares = zip(result.scheme.grade_names, verdicts.shares.T * known, strict=True)
    columns: list[tuple[Column, Iterable[Value] | None]] = [
        (Column("Subject"), result.subjects.names),
        (Column("Grade"), map(result.label, range(count))),
        (Column("Known"), known_labels(result)),
        (Column("Rank", "count"), result.ranks if count > 1 and result.scheme.best else None),
        (Column("Score", "decimal"), (verdicts.score * known).tolist()),
        (Column("Margin", "percent"), (verdicts.margin * known).tolist()),
        (Column("Survives", "percent"), result.assessment.stability.tolist() if rule.pick else None),
        *((Column(name, "percent"), values.tolist()) for name, values in shares),
    ]
    if rule.all_critical:
        margin = "how far that indicator is from a cut, from 0 to 50%"
    elif rule.monotone:
        margin = "how much of the weight would have to cross a cut to change the grade"
    else:
        margin = "the winning grade's lead in shares"
    limited = ", but none better than a critical indicator's own" * bool(
        result.scheme.critical.any() and not rule.all_critical
    )
    note = (
        f"The rule chooses {rule.summary_for(result.scheme)}{limited}. The columns by grade are shares of "
        f"the evidence, not probabilities. Score is their mean, with 1 for {result.scheme.grade_names[0]}. "
        f"Margin is {margin}."
    )
    note += " Rank goes by grade, then by score." * bool(count > 1 and result.scheme.best)
    if rule.pick:
        note += (
            f" Survives is how often the grade stays the same in {WEIGHT_TRIALS:,} trials that move every "
            f"weight by up to {percent(result.weight_change)}."
        )
    everyone = from_columns("grades", "Grades", columns, note, detail=count > MOST_LISTED)
    if everyone.detail:
        closest = [
            everyone.rows[row] for row in np.argsort(verdicts.margin * known, kind="stable")[:_CLOSEST]
        ]
        yield Exhibit("closest", f"The {_CLOSEST} closest calls", everyone.columns, closest, note)
    yield everyone


def _rules(result: GradeResult) -> Iterator[Exhibit]:
    if not result.compared:
        return
    columns = [Column("Subject"), *map(Column, result.compared)]
    rows = [
        [name, *(result.label(row, rule) for rule in result.compared)]
        for row, name in enumerate(result.subjects.names)
    ]
    differing = [row for row in rows if len(set(row[1:])) > 1]
    note = f"The rules agree on {len(rows) - len(differing):,} of {pluralise(len(rows), 'subject')}."
    many = len(rows) > MOST_LISTED
    if many:
        yield Exhibit(
            "disagreements",
            "The first subjects on which the rules differ",
            columns,
            differing[:_CLOSEST],
            note,
        )
    yield Exhibit("rules", "The rules side by side", columns, rows, note, many)


def _profile(result: GradeResult, explained: Sequence[Explanation]) -> Iterator[Exhibit]:
    groups, names = result.scheme.group_nodes, result.scheme.grade_names
    if groups and explained:
        shares = dict(zip(result.scheme.nodes, result.scheme.overall_weights.tolist(), strict=True))
        rows: list[list[Value]] = [
            [group.key, shares[group], *(_group_grade(each.groups[column]) for each in explained)]
            for column, group in enumerate(groups)
        ]
        columns = [Column("Group"), Column("Weight", "percent"), *(Column(each.name) for each in explained)]
        yield Exhibit("profile", "The grade of each group", columns, rows, "Scores are in brackets.")
    if groups and len(explained) < len(result.subjects):
        top = [column for column, group in enumerate(groups) if len(group.path) == 1]
        profile, named = result.assessment.profile, (*names, None)
        spans = np.array([[_span(lowest, highest) for highest in named] for lowest in named], dtype=object)
        labels = (spans[profile.lowest[:, column], profile.highest[:, column]] for column in top)
        yield Exhibit(
            "capabilities",
            "Grades by group",
            [Column("Subject"), *(Column(groups[column].name) for column in top)],
            list(zip(result.subjects.names, *labels, strict=True)),
            detail=len(result.subjects) > MOST_LISTED,
        )


def _span(lowest: str | None, highest: str | None) -> str:
    return (lowest or "no grade") if lowest == highest else f"{lowest} to {highest}"


def _group_grade(group: GroupGrade) -> str:
    return _span(group.lowest, group.highest) + ("" if group.score is None else f" ({group.score:.2f})")


def _levels(result: GradeResult) -> Iterator[Exhibit]:
    if any(grade.description for grade in result.scheme.grades):
        rows = [[grade.name, grade.description] for grade in result.scheme.grades]
        yield Exhibit("levels", "What the grades mean", [Column("Grade"), Column("Description")], rows)


def _values(result: GradeResult, explained: Iterable[int]) -> Iterator[Exhibit]:
    chosen, names = list(explained), result.scheme.grade_names
    if not chosen:
        return
    rows = []
    for values, indicator in zip(result.values[chosen].T, result.scheme.indicators, strict=True):
        pairs = zip(values, indicator.own_grade(values), strict=True)
        shown = (
            "missing" if own < 0 else f"{number(value, 4 if result.ratings else 10)} ({names[own]})"
            for value, own in pairs
        )
        rows.append([indicator.name, indicator.unit, *shown])
    columns = [Column("Indicator"), Column("Unit"), *(Column(result.subjects.names[row]) for row in chosen)]
    yield Exhibit("values", "Values and their own grades", columns, rows, detail=True)
