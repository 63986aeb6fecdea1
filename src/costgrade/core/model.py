"""A fitted model: a function, its uncertainty and the ground that it was fitted on. It is data alone."""

from typing import Literal, TypeAlias

import numpy as np
from msgspec import field

from costgrade.core.arrays import Floats
from costgrade.core.dataset import DriverKind, Money, Rows
from costgrade.core.domain import Choices, Pattern, Span
from costgrade.core.forecast import Forecast
from costgrade.core.predictors import Analogues, Line, Predictor, RadialNetwork, Triad
from costgrade.core.spread import ProportionalSpread, Spread
from costgrade.core.terms import LOGS_COST, Form, Stored, Term, term_values

Setting: TypeAlias = bool | int | float | str | None


class Model(Stored, frozen=True, kw_only=True):
    """`domain` covers every candidate driver, and `terms` only those that the predictor uses.

    `settings` are the method's parameters, with the values that it chose for itself filled in.
    `singled_out` labels the terms that set one programme apart from all the rest.
    `mean_factor` turns a median estimate into a mean, where the method has one.
    `held_out_error` (in per cent) and `caveats` (messages by code) are what validation found, if it was run.
    """

    method: str
    form: Form
    settings: dict[str, Setting]
    cost_name: str
    money: Money
    programmes: int
    excluded: list[str]
    terms: list[Term]
    predictor: Predictor
    spread: Spread | ProportionalSpread
    domain: dict[str, Span | Choices]
    pattern: Pattern
    singled_out: list[str] = field(default_factory=list)
    mean_factor: float | None = None
    held_out_error: float | None = None
    caveats: dict[str, str] = field(default_factory=dict)

    @property
    def logs_cost(self) -> bool:
        return self.form in LOGS_COST

    @property
    def drivers(self) -> list[str]:
        """Those that a new row must have, in the table's order."""
        used = {term.driver for term in self.terms}
        return [driver for driver in self.domain if driver in used]

    @property
    def driver_kinds(self) -> dict[str, DriverKind]:
        return {driver: extent.driver_kind for driver, extent in self.domain.items()}

    @property
    def labels(self) -> dict[str, list[str]]:
        return {
            driver: extent.levels for driver, extent in self.domain.items() if isinstance(extent, Choices)
        }

    @property
    def estimate_kind(self) -> Literal["median", "mean"]:
        return "median" if self.logs_cost and isinstance(self.spread, Spread) else "mean"

    @property
    def holds_rows(self) -> bool:
        return isinstance(self.predictor, RadialNetwork | Analogues)

    def forecast(self, rows: Rows) -> Forecast:
        unseen = np.zeros(len(rows))
        for driver in self.drivers:
            if isinstance(extent := self.domain[driver], Choices):
                unseen += extent.unseen_variance * ~np.isin(rows.categories[driver], extent.levels)
        return self.forecast_terms(term_values(self.terms, rows), unseen)

    def forecast_terms(self, z: Floats, extra_variance: Floats | float = 0.0) -> Forecast:
        # A wild row may overflow; Forecast.usable then says so.
        with np.errstate(over="ignore", invalid="ignore"):
            output = self.predictor(z)
            if isinstance(self.spread, Spread):
                variance = self.spread.variance(z) + extra_variance
                return Forecast(output, np.sqrt(variance), self.spread.df, self.logs_cost)
            if not isinstance(self.predictor, Line | Triad):
                raise ValueError("a proportional spread needs an equation")
            cost = np.exp(output) if self.logs_cost else output
            gradient = self.predictor.gradient(z) * (cost[:, None] if self.logs_cost else 1.0)
            variance = self.spread.variance(cost, gradient) + extra_variance * cost**2
            return Forecast(cost, np.sqrt(variance), self.spread.df, logged=False)
