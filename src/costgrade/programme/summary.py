"""What the simulated costs say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Bools, Floats
from costgrade.programme.elements import Element, ModelledElement

# A mean is an accident of where the tail was held, if the dearest 1% of the draws make up more than this share of it.
_MOST_IN_TAIL = 0.25
CENTRAL = (0.05, 0.95)


@dataclass(frozen=True)
class Percentile:
    percent: int
    cost: float
    sampling_error: float


@dataclass(frozen=True)
class Total:
    """`likely` is the sum of the elements' likely costs, and `likely_confidence` the chance that it is enough.

    `percentiles`, from 1 to 99, are the S-curve. A sampling error is one standard error of the simulation.
    The mean and standard deviation are NaN if any element has none.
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


def too_unsure_for_a_mean(element: Element, costs: Floats) -> bool:
    """Whether the element's simulated `costs` have a tail so heavy that their mean says nothing."""
    if not (isinstance(element, ModelledElement) and element.error_is_held):
        return False
    dearest = np.partition(costs, -costs.size // 100, axis=None)[-costs.size // 100 :]
    no_mean = element.model.spread.df <= 1 and np.ptp(costs) > 0
    return bool(no_mean or dearest.sum() > _MOST_IN_TAIL * costs.sum())


def summarise_total(
    totals: Floats, likely: float, level: float, budget: float | None, has_mean: bool
) -> Total:
    """From totals (replicates, draws in each)."""
    for_moments = totals if has_mean else np.full_like(totals, np.nan)
    percents = np.arange(1, 100)
    curve, errors = np.percentile(totals, percents), _sampling_error(np.percentile(totals, percents, axis=1))
    p50, p80, lower, upper = np.quantile(totals, [0.5, 0.8, (1 - level) / 2, (1 + level) / 2]).tolist()
    fits = None if budget is None else _share_within(totals, budget)
    return Total(
        mean=float(for_moments.mean()),
        sd=float(np.std(for_moments - p50, ddof=1)),
        p50=p50,
        p80=p80,
        lower=lower,
        upper=upper,
        level=level,
        likely=likely,
        likely_confidence=float(_share_within(totals, likely).mean()),
        mean_sampling_error=float(_sampling_error(for_moments.mean(axis=1))),
        budget=budget,
        budget_confidence=None if fits is None else float(fits.mean()),
        budget_confidence_sampling_error=None if fits is None else float(_sampling_error(fits)),
        percentiles=list(map(Percentile, percents.tolist(), curve.tolist(), errors.tolist())),
    )


def contributions(elements: Sequence[Element], costs: Floats, unsure: Bools) -> list[Contribution]:
    """From costs (elements, replicates, draws in each). The risk of the `unsure` is that of their `CENTRAL` draws."""
    by_element = list(costs.reshape(len(elements), -1))
    held = [
        own.clip(*np.quantile(own, CENTRAL)) if clip else own
        for own, clip in zip(by_element, unsure, strict=True)
    ]
    totals = np.asarray(sum(held))
    deviations = totals - totals.mean()
    variation = float(deviations @ deviations) if np.ptp(totals) else np.inf
    return [
        Contribution(
            element.name,
            element.likely,
            mean=np.nan if no_mean else float(own.mean()),
            sd=np.nan if no_mean else float(np.std(own - own[0], ddof=1)),
            p50=float(np.quantile(own, 0.5)),
            p80=float(np.quantile(own, 0.8)),
            risk_share=float((central - central.mean()) @ deviations) / variation,
        )
        for element, own, central, no_mean in zip(elements, by_element, held, unsure, strict=True)
    ]


def _share_within(totals: Floats, budget: float) -> Floats:
    # The allowance is for fixed costs, whose sum may differ from the budget by rounding alone.
    return np.asarray((totals <= budget * (1 + 1e-12)).mean(axis=1))


def _sampling_error(by_replicate: Floats) -> Floats:
    return np.asarray(by_replicate.std(axis=-1, ddof=1) / np.sqrt(by_replicate.shape[-1]))
