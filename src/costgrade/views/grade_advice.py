"""One subject's grade in words, and what would change it. Without a direction, no word here takes a side."""

from collections.abc import Iterator

from costgrade.core.text import listing, percent, pluralise
from costgrade.grading.explanation import Explanation
from costgrade.grading.indicator import Indicator
from costgrade.render.blocks import Column, Exhibit, Value
from costgrade.studies.grade_result import GradeResult

_LIFTS_SHOWN = 5
_EXACT = Column("", "exact")


def shown_target(result: GradeResult, indicator: Indicator, value: float | None) -> Value:
    if value is None:
        return None
    return (
        result.scheme.grade_names[round(value) - 1] if indicator.in_words else indicator.round_better(value)
    )


def shown_value(result: GradeResult, indicator: Indicator, value: float) -> Value:
    """A word has no number to show, and the mean of raters' scores has no exact one."""
    if indicator.in_words:
        return None
    return float(f"{value:.6g}") if result.ratings else value


def sentence(result: GradeResult, row: int, each: Explanation) -> str:
    facts = [f"{each.name}: {'grade ' if each.grade else ''}{result.label(row)}."]
    if each.missing:
        facts.append(f"Missing: {listing(each.missing)}.")
    if each.limited_by:
        facts.append(f"Limited by {listing(each.limited_by, 4)}.")
    if each.far:
        far = (f"{one.indicator} ({one.own_grade})" for one in each.far)
        facts.append(f"Far from that grade: {listing(far, 3)}.")
    if each.margin is not None and each.grade:
        facts.append(f"Margin {each.margin:.1%}.")
    if each.stability is not None:
        facts.append(f"The grade survives {percent(each.stability)} of plausible changes to the weights.")
    indicators = {indicator.name: indicator for indicator in result.scheme.indicators}
    alone = next((lift for lift in each.held_back_by if lift.alone is not None), None)
    together = [lift.indicator for lift in each.held_back_by if lift.together is not None]
    reach, improving = ("reach", "improving") if result.scheme.best else ("be", "changing")
    if alone and alone.alone is not None:
        target = _EXACT.show(shown_target(result, indicators[alone.indicator], alone.alone))
        facts.append(f"It would {reach} {each.next_grade} with {alone.indicator} at {target}.")
    elif together:
        facts.append(
            f"It would {reach} {each.next_grade} by {improving} {pluralise(len(together), 'indicator')}."
        )
    return " ".join(facts)


def lift_exhibits(result: GradeResult, row: int, each: Explanation) -> Iterator[Exhibit]:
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
        targets = [shown_target(result, indicator, value) for value in exact]
        now: list[Value] = [
            lift.indicator,
            indicator.unit,
            shown_value(result, indicator, lift.value),
            lift.own_grade,
        ]
        if rank < _LIFTS_SHOWN or any(target is not None for target in targets):
            main.append([*now, *targets])
        else:
            rest.append(now)
    columns = [Column("Indicator"), Column("Unit"), Column("Now", "exact"), Column("Own grade")]
    targeted = columns + [Column("Alone", "exact")] * alone + [Column("Together", "exact")] * jointly
    verb, title = "lift", f"What holds {each.name} back from {each.next_grade}"
    if result.scheme.best is None:
        verb, title = "move", f"What would move {each.name} to {each.next_grade}"
    if alone:
        note = f"Any one value under Alone {verb}s it to {each.next_grade}."
    else:
        note = f"No one of these can {verb} it to {each.next_grade} alone."
    if jointly:
        note += f" Reaching all the values under Together {verb}s it{' too' * alone}."
    yield Exhibit(f"lifts-{row}", title, targeted, main, note)
    if rest:
        title = f"Other indicators of {each.name} that are not at {each.next_grade}"
        yield Exhibit(f"other-lifts-{row}", title, columns, rest, detail=True)
