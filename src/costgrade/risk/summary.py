"""What the simulated costs say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.risk.elements import Element


@dataclass(frozen=True)
class Percentile:
    percent: int
    cost: float
    sampling_error: float


@dataclass(frozen=True)
class Total:
    """`likely` is the sum of the elements' likely costs, and `likely_confidence` the chance that it is enough.

    `percentiles`, from 1 to 99, are the S-curve. A sampling error is one standard error of the simulation.
    """

    mean: float
    sd: float
    p50: float
    p80: float
    lower: float
    upper: float
    level: float
    likely: float
    likely_confidence: float
    mean_sampling_error: float
    budget: float | None
    budget_confidence: float | None
    budget_confidence_sampling_error: float | None
    percentiles: list[Percentile]


@dataclass(frozen=True)
class Contribution:
    """`risk_share` is the element's covariance with the total, over the total's variance. The shares sum to 1."""

    name: str
    likely: float
    mean: float
    sd: float
    p50: float
    p80: float
    risk_share: float


def summarise_total(totals: Floats, likely: float, level: float, budget: float | None) -> Total:
    """From totals (replicates, draws in each)."""
    percents = np.arange(1, 100)
    curve, errors = np.percentile(totals, percents), _sampling_error(np.percentile(totals, percents, axis=1))
    p50, p80, lower, upper = np.quantile(totals, [0.5, 0.8, (1 - level) / 2, (1 + level) / 2]).tolist()
    fits = None if budget is None else _share_within(totals, budget)
    return Total(
        mean=float(totals.mean()),
        sd=float(np.std(totals - p50, ddof=1)),
        p50=p50,
        p80=p80,
        lower=lower,
        upper=upper,
        level=level,
        likely=likely,
        likely_confidence=float(_share_within(totals, likely).mean()),
        mean_sampling_error=float(_sampling_error(totals.mean(axis=1))),
        budget=budget,
        budget_confidence=None if fits is None else float(fits.mean()),
        budget_confidence_sampling_error=None if fits is None else float(_sampling_error(fits)),
        percentiles=list(map(Percentile, percents.tolist(), curve.tolist(), errors.tolist())),
    )


def contributions(elements: Sequence[Element], costs: Floats) -> list[Contribution]:
    """From costs (elements, replicates, draws in each)."""
    totals = costs.sum(axis=0).ravel()
    deviations = totals - totals.mean()
    variation = float(deviations @ deviations) if np.ptp(totals) else np.inf
    return [
        Contribution(
            element.name,
            element.likely,
            mean=float(own.mean()),
            sd=float(np.std(own - own[0], ddof=1)),
            p50=float(np.quantile(own, 0.5)),
            p80=float(np.quantile(own, 0.8)),
            risk_share=float((own - own.mean()) @ deviations) / variation,
        )
        for element, own in zip(elements, costs.reshape(len(elements), -1), strict=True)
    ]


def _share_within(totals: Floats, budget: float) -> Floats:
    # The allowance is for fixed costs, whose sum may differ from the budget by rounding alone.
    return np.asarray((totals <= budget * (1 + 1e-12)).mean(axis=1))


def _sampling_error(by_replicate: Floats) -> Floats:
    return np.asarray(by_replicate.std(axis=-1, ddof=1) / np.sqrt(by_replicate.shape[-1]))
