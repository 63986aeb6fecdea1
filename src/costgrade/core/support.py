"""Whether a model can estimate a new row at all, and whether the past programmes support it there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools
from costgrade.core.dataset import Rows
from costgrade.core.domain import Span
from costgrade.core.errors import CostgradeError
from costgrade.core.forecast import Forecast
from costgrade.core.model import Model
from costgrade.core.notices import Notice
from costgrade.core.terms import Logged
from costgrade.core.text import counted, listing, number

_MOST_NAMED = 10


@dataclass(frozen=True)
class Doubt:
    """One kind of trouble, the rows that have it, and its description for any one of them."""

    code: str
    rows: Bools
    describe: Callable[[int], str]

    def notices(self, rows: Rows) -> Iterator[Notice]:
        found = np.flatnonzero(self.rows)
        for row in found[:_MOST_NAMED]:
            yield Notice(self.code, f"{rows.names[row]}: {self.describe(row)}", place=rows.place(row))
        if rest := [rows.names[row] for row in found[_MOST_NAMED:]]:
            yield Notice(
                self.code,
                f"The same kind of warning holds for {counted(len(rest), 'more row')}: {listing(rest)}.",
            )


def check_rows(model: Model, rows: Rows) -> None:
    """Refuse a row that lacks a driver of the model, or has a negative value where the model takes a log."""
    logged = {term.driver for term in model.terms if isinstance(term, Logged)}
    for driver in model.drivers:
        if driver in rows.numbers:
            missing = ~np.isfinite(rows.numbers[driver])
        else:
            missing = (
                rows.categories[driver] == "" if driver in rows.categories else np.ones(len(rows), dtype=bool)
            )
        if missing.any():
            row = int(missing.argmax())
            absent = rows.places and (rows.places[row].source, driver) not in rows.columns
            raise CostgradeError(
                "missing-driver",
                f"{rows.names[row]} has no value for '{driver}'{': no column has that header' if absent else ''}.",
                f"A row to estimate needs {listing(model.drivers)}. Fill it in, or fit without that driver.",
                rows.place(row, driver),
            )
        if driver in logged and (negative := rows.numbers[driver] < 0).any():
            row = int(negative.argmax())
            raise CostgradeError(
                "negative-driver",
                f"{rows.names[row]} has {number(rows.numbers[driver][row])} for '{driver}', which was never negative.",
                "A power law has no value there. Correct it, or use --form linear.",
                rows.place(row, driver),
            )


def doubts(model: Model, rows: Rows, forecast: Forecast) -> list[Doubt]:
    outside = _outside_ranges(model, rows)
    remote = model.pattern.distances(rows) > model.pattern.furthest
    return [
        Doubt(
            "unusable-estimate",
            ~forecast.usable,
            lambda row: (
                f"the equation gives {number(forecast.point[row])}, which is not a cost, so there is no estimate. "
                "The power form stays above zero."
                if forecast.point[row] <= 0
                else "the drivers are so far from the past programmes that there is no estimate."
            ),
        ),
        outside,
        Doubt(
            "hidden-extrapolation",
            remote & ~outside.rows,
            lambda _: (
                "each driver is inside its past range, but no past programme combines them like this. "
                "That is a hidden extrapolation, and the estimate may be further out than usual."
            ),
        ),
        _unseen_levels(model, rows),
    ]


def _outside_ranges(model: Model, rows: Rows) -> Doubt:
    spans = {d: span for d, span in model.domain.items() if isinstance(span, Span) and d in rows.numbers}
    beyond = {d: (rows.numbers[d] < span.low) | (rows.numbers[d] > span.high) for d, span in spans.items()}
    stand_ins = {
        term.driver: term.stand_in for term in model.terms if isinstance(term, Logged) and not term.shift
    }
    used = set(model.drivers)

    def phrase(driver: str, value: float) -> str:
        span = spans[driver]
        text = f"{driver} is {span.show(value)} (past: {span.show(span.low)} to {span.show(span.high)}"
        if value == 0 and driver in stand_ins:
            text += f"; {number(stand_ins[driver])}, half the smallest, stands in"
        return text + (")" if driver in used else "; not in the model)")

    def describe(row: int) -> str:
        phrases = (phrase(driver, rows.numbers[driver][row]) for driver in spans if beyond[driver][row])
        limit = " This method cannot follow a trend beyond its data." if model.holds_rows else ""
        return f"this is an extrapolation, because {listing(phrases, 6)}.{limit}"

    return Doubt("extrapolation", _any_of(beyond, len(rows)), describe)


def _unseen_levels(model: Model, rows: Rows) -> Doubt:
    unseen = {
        driver: ~np.isin(rows.categories[driver], levels)
        for driver, levels in model.labels.items()
        if driver in model.drivers
    }

    def describe(row: int) -> str:
        phrases = (f"{driver} '{rows.categories[driver][row]}'" for driver in unseen if unseen[driver][row])
        return f"no past programme has {listing(phrases)}. The estimate is for an average category, with a wider range."

    return Doubt("unseen-category", _any_of(unseen, len(rows)), describe)


def _any_of(flags: dict[str, Bools], rows: int) -> Bools:
    return np.asarray(np.any([np.zeros(rows, dtype=bool), *flags.values()], axis=0))
