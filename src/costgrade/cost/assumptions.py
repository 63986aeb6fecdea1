"""What a model assumes for the gaps in a new row, and what finding each value would gain."""

from dataclasses import dataclass, replace

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.cost.dataset import Rows
from costgrade.cost.domain import Span
from costgrade.cost.forecast import Forecast
from costgrade.cost.model import ModelData
from costgrade.cost.terms import Level


@dataclass(frozen=True)
class Assumption:
    """A missing driver's inferred value, or a category's likeliest level, and the range if it were confirmed."""

    driver: str
    value: float | str
    shown: str
    lower_if_known: float
    upper_if_known: float


def find_assumptions(
    model: ModelData, rows: Rows, forecast: Forecast, level: float
) -> list[list[Assumption]]:
    """For each row, its assumptions. The first is the one whose true value would narrow the range most."""
    found: list[list[Assumption]] = [[] for _ in range(len(rows))]
    z, gaps = model.complete(rows)
    if gaps is None or model.imputer is None:
        return found
    products = model.slope_products()
    unknown = gaps.variance(products)
    for driver in model.drivers:
        lacking = np.flatnonzero(rows.missing(driver))
        if not lacking.size:
            continue
        others = np.array([term.driver != driver for term in model.imputer.terms])
        remaining = replace(gaps, missing=gaps.missing[lacking] & others).variance(products)
        before, after = (
            model.forecast_terms(z[lacking], gap_variance=each).scale ** 2
            for each in (unknown[lacking], remaining)
        )
        with np.errstate(invalid="ignore"):
            scale = np.sqrt(forecast.scale[lacking] ** 2 - before + after)
        lower, upper = replace(forecast, centre=forecast.centre[lacking], scale=scale).range(level)
        extent, values = model.domain[driver], assumed_values(model, driver, z[lacking])
        for row, value, *ends in zip(lacking, values, lower.tolist(), upper.tolist(), strict=True):
            shown = (
                extent.show(value, 4) if isinstance(extent, Span) and isinstance(value, float) else str(value)
            )
            found[row].append(Assumption(driver, value, shown, *ends))
    return [sorted(each, key=lambda one: one.upper_if_known - one.lower_if_known) for each in found]


def assumed_values(model: ModelData, driver: str, z: Floats) -> list[float | str]:
    """The driver's value that the filled terms z (n, p) stand for."""
    own = {column: term for column, term in enumerate(model.terms) if term.driver == driver}
    shares = {}
    for column, term in own.items():
        if not isinstance(term, Level):
            return list(term.driver_value(z[:, column]).tolist())
        shares[term.level] = z[:, column]
    # Levels with no term of their own all cost the same, and the commonest stands for them.
    if rest := [level for level in model.labels[driver] if level not in shares]:
        shares[rest[0]] = 1 - z[:, list(own)].sum(axis=1)
    levels = list(shares)
    return [levels[likeliest] for likeliest in np.argmax(list(shares.values()), axis=0)]
