"""Grades, how close each call was, and what would change it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from costgrade.core.options import option
from costgrade.core.text import listing, number, percent, pluralise
from costgrade.grading.assess import WEIGHT_TRIALS
from costgrade.grading.explanation import Explanation, GroupGrade
from costgrade.grading.registry import DEFAULT_RULE, RULES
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
from costgrade.views.charts import clouds, grades
from costgrade.views.charts.bars import MOST_ROWS, left_out
from costgrade.views.grade_sheets import data_sheets
from costgrade.views.scheme import cuts_exhibit, titled, weights_exhibit

MOST_EXPLAINED = 5
"""Up to this many subjects, each is explained without being asked for."""
MOST_LISTED = 40
"""Past this many subjects, their table is a detail, and the closest calls stand in for it."""
_CLOSEST = 10
_LIFTS_SHOWN = 5


def view(result: GradeResult) -> View:
    count, scheme = len(result.subjects), result.scheme
    rows = list(dict.fromkeys(result.to_explain or range(count if count <= MOST_EXPLAINED else 0)))
    explained = {row: result.explain(row) for row in rows}
    summary = [sentence for row, each in explained.items() for sentence in _sentences(result, row, each)]
    if len(explained) < count:
        summary.insert(0, _tally(result))
    if not explained:
        summary.append(f"For the reasons behind one subject's grade, name it with {option('explain')}.")
    drawn, tables = rows[: len(grades.SUBJECT_MARKERS)], list(_grades(result))
    blocks = [
        *data_sheets(result, tables[0].note),
        Section("Grades"),
        *(
            [Figure("all-shares", partial(grades.shares, result, range(count)))]
            * (len(drawn) < count <= MOST_ROWS)
        ),
        *_not_in_workbook(tables),
        *_rules(result),
        Section("Capabilities"),
        *([Figure("profile", partial(grades.profile, result, drawn))] * bool(drawn and scheme.group_nodes)),
        *_not_in_workbook(_profile(result, list(explained.values()))),
        Section("Next grade"),
        *_not_in_workbook(
            exhibit for row, each in explained.items() for exhibit in _lifts(result, row, each)
        ),
        Section("Scheme"),
        *_levels(result),
        Figure("weights", partial(grades.weights, scheme)),
        weights_exhibit(scheme, detail=len(scheme.nodes) > 12),
        *_not_in_workbook(_values(result, rows)),
        cuts_exhibit(scheme, detail=True),
        *_galleries(result, drawn),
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
        Fact("Scale", f"{scheme.grade_names[0]} to {scheme.grade_names[-1]}"),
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
    elif not any(glosses) and each.grade and each.margin is not None:
        glosses = [f"by a margin of {percent(each.margin)}"]
    return Fact(f"Grade of {each.name}", result.label(row), "".join(glosses))


def _galleries(result: GradeResult, rows: Sequence[int]) -> Iterator[Block]:
    if "hopfield" in (result.rule, *result.compared):
        yield Section("Hopfield network")
        yield from (
            Figure(f"hopfield-{row + 1}", partial(grades.hopfield_pattern, result, row)) for row in rows
        )
    note = (
        "A value near a cut belongs partly to the grade on each side. These show how far, for each indicator."
    )
    yield Section("Certainty", note)
    yield from (Figure(f"certainty-{row + 1}", partial(clouds.certainty, result, row)) for row in rows)
    columns = grades.heaviest(result.scheme)
    yield Section(
        "Grade clouds",
        "Each dot is one drop of a grade's cloud, and its height is the certainty that the value belongs to that grade."
        + " An upright line is a subject's value; one beyond the scale is drawn at its edge." * bool(rows)
        + grades.grade_labels(result.scheme.grade_names, clouds.LABEL_ROOM)[1]
        + left_out(len(columns), len(result.scheme.indicators), "heaviest"),
    )
    yield from (
        Figure(f"clouds-{column + 1}", partial(clouds.grade_clouds, result, column, rows))
        for column in columns
    )


def _tally(result: GradeResult) -> str:
    counts = [f"{n:,} in {name}" for name in result.scheme.grade_names if (n := result.grades.count(name))]
    counts += [f"{n:,} with no single grade"] if (n := result.grades.count(None)) else []
    return f"Subjects by grade: {listing(counts, len(counts))}."


def _sentences(result: GradeResult, row: int, each: Explanation) -> Iterator[str]:
    facts = [f"{each.name}: {'grade ' if each.grade else ''}{result.label(row)}."]
    if each.missing:
        facts.append(f"Missing: {listing(each.missing)}.")
    if each.margin is not None and each.grade:
        facts.append(f"Margin {each.margin:.1%}.")
    if each.stability is not None:
        facts.append(f"The grade survives {percent(each.stability)} of plausible changes to the weights.")
    indicators = {indicator.name: indicator for indicator in result.scheme.indicators}
    alone = next((lift for lift in each.held_back_by if lift.alone is not None), None)
    together = [lift.indicator for lift in each.held_back_by if lift.together is not None]
    if alone and alone.alone is not None:
        target = indicators[alone.indicator].round_better(alone.alone)
        facts.append(f"It would reach {each.next_grade} with {alone.indicator} at {target:.15g}.")
    elif together:
        facts.append(
            f"It would reach {each.next_grade} by improving {pluralise(len(together), 'indicator')}."
        )
    yield " ".join(facts)


def _grades(result: GradeResult) -> Iterator[Exhibit]:
    verdicts, count, rule = result.assessment.verdicts, len(result.subjects), RULES[result.rule]
    # Where values are missing these figures are the worst case, and would pass for the subject's own.
    known = np.where(result.missing.any(axis=1), np.nan, 1)
    shares = zip(result.scheme.grade_names, verdicts.shares.T * known, strict=True)
    columns: list[tuple[Column, Iterable[Value] | None]] = [
        (Column("Subject"), result.subjects.names),
        (Column("Grade"), map(result.label, range(count))),
        (Column("Score", "decimal"), (verdicts.score * known).tolist()),
        (Column("Margin", "percent"), (verdicts.margin * known).tolist()),
        (Column("Survives", "percent"), result.assessment.stability.tolist() if rule.pick else None),
        *((Column(name, "percent"), values.tolist()) for name, values in shares),
    ]
    if result.rule == DEFAULT_RULE:
        margin = "how much of the weight would have to cross a cut to change the grade"
    else:
        margin = "the winning grade's lead in shares"
    note = (
        f"The rule chooses {rule.summary}. The columns by grade are shares of the evidence, not "
        f"probabilities. Margin is {margin}."
    )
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
        yield Exhibit("profile", "Capabilities and subsystems", columns, rows, "Scores are in brackets.")
    if groups and len(explained) < len(result.subjects):
        top = [column for column, group in enumerate(groups) if len(group.path) == 1]
        profile, named = result.assessment.profile, (*names, None)
        bounds = np.stack([profile.lowest[:, top], profile.highest[:, top]], axis=2).tolist()
        yield Exhibit(
            "capabilities",
            "Grades by capability",
            [Column("Subject"), *(Column(groups[column].name) for column in top)],
            [
                [name, *(_span(named[lowest], named[highest]) for lowest, highest in row)]
                for name, row in zip(result.subjects.names, bounds, strict=True)
            ],
            detail=len(result.subjects) > MOST_LISTED,
        )


def _span(lowest: str | None, highest: str | None) -> str:
    return (lowest or "no grade") if lowest == highest else f"{lowest} to {highest}"


def _group_grade(group: GroupGrade) -> str:
    return _span(group.lowest, group.highest) + ("" if group.score is None else f" ({group.score:.2f})")


def _lifts(result: GradeResult, row: int, each: Explanation) -> Iterator[Exhibit]:
    if not each.held_back_by:
        return
    indicators = {indicator.name: indicator for indicator in result.scheme.indicators}
    alone = any(lift.alone is not None for lift in each.held_back_by)
    jointly = sum(lift.together is not None for lift in each.held_back_by) > 1
    main: list[list[Value]] = []
    rest: list[list[Value]] = []
    for rank, lift in enumerate(each.held_back_by):
        indicator = indicators[lift.indicator]
        exact = [lift.alone] * alone + [lift.together] * jointly
        targets = [None if value is None else indicator.round_better(value) for value in exact]
        now: list[Value] = [lift.indicator, indicator.unit, lift.value, lift.own_grade]
        if rank < _LIFTS_SHOWN or any(target is not None for target in targets):
            main.append([*now, *targets])
        else:
            rest.append(now)
    columns = [Column("Indicator"), Column("Unit"), Column("Now", "exact"), Column("Own grade")]
    targeted = columns + [Column("Alone", "exact")] * alone + [Column("Together", "exact")] * jointly
    if alone:
        note = f"Any one value under Alone lifts it to {each.next_grade}."
    else:
        note = f"No one of these can lift it to {each.next_grade} alone."
    if jointly:
        note += f" Reaching all the values under Together lifts it{' too' * alone}."
    yield Exhibit(f"lifts-{row}", f"What holds {each.name} back from {each.next_grade}", targeted, main, note)
    if rest:
        title = f"Other indicators of {each.name} that are short of {each.next_grade}"
        yield Exhibit(f"other-lifts-{row}", title, columns, rest, detail=True)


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
        shown = ("missing" if own < 0 else f"{number(value, 10)} ({names[own]})" for value, own in pairs)
        rows.append([indicator.name, indicator.unit, *shown])
    columns = [Column("Indicator"), Column("Unit"), *(Column(result.subjects.names[row]) for row in chosen)]
    yield Exhibit("values", "Values and their own grades", columns, rows, detail=True)
