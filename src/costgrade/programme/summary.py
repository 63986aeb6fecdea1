"""What the simulated costs say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.programme.elements import Programme
from costgrade.programme.sampling import REPLICATES
from costgrade.programme.simulation import ElementDraws, Outcomes

CENTRAL = (0.05, 0.95)
INPUT_TAIL = 0.1
MOST_CORRELATED = 8


@dataclass(frozen=True)
class Percentile:
    percent: int
    cost: float
    sampling_error: float


@dataclass(frozen=True)
class Total:
    """`likely` is the point estimate, and `likely_confidence` the chance that it is enough.

    `allocated` is the total at `confidence`, and `cv` the standard deviation over the mean.
    `percentiles`, from 1 to 99, are the S-curve. A sampling error is one standard error of the simulation.
    The mean, the standard deviation and `cv` are NaN if any element has no mean.
    """

    mean: float
    sd: float
    cv: float
    p50: float
    p80: float
    lower: float
    upper: float
    level: float
    likely: float
    likely_confidence: float
    confidence: float
    allocated: float
    reserve: float
    mean_sampling_error: float
    budget: float | None
    budget_confidence: float | None
    budget_confidence_sampling_error: float | None
    percentiles: list[Percentile]


@dataclass(frozen=True, kw_only=True)
class Part:
    """`allocated` is its part of the total at the plan's confidence, and `reserve` what that adds to `likely`.

    `risk_share` is its covariance with the total, over the total's variance. The elements' shares sum to 1.
    """

    likely: float
    mean: float
    sd: float
    p50: float
    p80: float
    allocated: float
    reserve: float
    risk_share: float


@dataclass(frozen=True, kw_only=True)
class ElementCost(Part):
    name: str
    group: str | None


@dataclass(frozen=True, kw_only=True)
class GroupCost(Part):
    path: str


@dataclass(frozen=True)
class InputEffect:
    """The median total in the outcomes where the input is in its lowest tenth, and in its highest."""

    name: str
    total_when_low: float
    total_when_high: float


@dataclass(frozen=True)
class Achieved:
    """The correlation of two elements' simulated costs, all causes together."""

    between: tuple[str, str]
    correlation: float


def summarise_total(
    totals: Floats, likely: float, confidence: float, level: float, budget: float | None, has_mean: bool
) -> Total:
    replicates = totals.reshape(REPLICATES, -1)
    for_moments = replicates if has_mean else np.full_like(replicates, np.nan)
    percents, ranked = np.arange(1, 100), np.sort(totals)
    curve, errors = (
        _quantiles(ranked, percents / 100),
        _sampling_error(_quantiles(np.sort(replicates), percents / 100).T),
    )
    shares = np.array([0.5, 0.8, (1 - level) / 2, (1 + level) / 2, confidence])
    p50, p80, lower, upper, allocated = _quantiles(ranked, shares).tolist()
    fits = None if budget is None else _share_within(replicates, budget)
    mean, sd = float(for_moments.mean()), float(np.std(for_moments - p50, ddof=1))
    return Total(
        mean=mean,
        sd=sd,
        cv=sd / mean if mean > 0 else np.nan,
        p50=p50,
        p80=p80,
        lower=lower,
        upper=upper,
        level=level,
        likely=likely,
        likely_confidence=float(_share_within(replicates, likely).mean()),
        confidence=confidence,
        allocated=allocated,
        reserve=allocated - likely,
        mean_sampling_error=float(_sampling_error(for_moments.mean(axis=1))),
        budget=budget,
        budget_confidence=None if fits is None else float(fits.mean()),
        budget_confidence_sampling_error=None if fits is None else float(_sampling_error(fits)),
        percentiles=list(map(Percentile, percents.tolist(), curve.tolist(), errors.tolist())),
    )


def total_at(totals: Floats, confidence: float) -> float:
    return float(_quantiles(np.sort(totals), np.array(confidence)))


def breakdown(
    programme: Programme, outcomes: Outcomes, totals: Floats, allocated: Mapping[str, float]
) -> tuple[list[ElementCost], list[GroupCost]]:
    shares = _risk_shares(outcomes, totals)

    def figures(names: Sequence[str]) -> dict[str, float]:
        own = outcomes.elements[names[0]]
        offset, departures = (own.offset, own.departures) if len(names) == 1 else (0.0, outcomes.sum(names))
        p50, p80 = _quantiles(np.sort(departures), np.array([0.5, 0.8])).tolist()
        mean = sd = np.nan
        if not any(outcomes.elements[name].unsure for name in names):
            centred = np.subtract(departures, p50, dtype=float)
            shift = float(centred.mean())
            mean = offset + p50 + shift
            sd = float(np.sqrt(max(centred @ centred - centred.size * shift**2, 0) / (centred.size - 1)))
        likely, given, share = (
            sum(each[name] for name in names) for each in (programme.likely, allocated, shares)
        )
        return {
            "likely": likely,
            "mean": mean,
            "sd": sd,
            "p50": offset + p50,
            "p80": offset + p80,
            "allocated": given,
            "reserve": given - likely,
            "risk_share": share,
        }

    return (
        [
            ElementCost(name=name, group=each.group or None, **figures([name]))
            for name, each in programme.elements.items()
        ],
        [GroupCost(path=path, **figures(names)) for path, names in programme.groups.items()],
    )


def input_effects(outcomes: Outcomes, totals: Floats) -> list[InputEffect]:
    """The widest swing first."""
    effects = []
    for name, values in outcomes.inputs.items():
        low, high = _quantiles(np.sort(values), np.array([INPUT_TAIL, 1 - INPUT_TAIL]))
        ends = (float(np.median(totals[chosen])) for chosen in (values <= low, values >= high))
        effects.append(InputEffect(name, *ends))
    return sorted(effects, key=lambda each: -abs(each.total_when_high - each.total_when_low))


def achieved_correlations(
    programme: Programme, outcomes: Outcomes, elements: Sequence[ElementCost]
) -> Iterator[Achieved]:
    """For each stated pair, and among the elements that carry the most risk."""
    riskiest = {
        each.name for each in sorted(elements, key=lambda each: -abs(each.risk_share))[:MOST_CORRELATED]
    }
    stated = [pair.between for pair in programme.pairs]
    others = combinations((name for name in programme.elements if name in riskiest), 2)
    for both in [*stated, *(both for both in others if both not in stated and both[::-1] not in stated)]:
        first, second = (_centred(outcomes.elements[name]) for name in both)
        if spread := float(np.sqrt((first @ first) * (second @ second))):
            yield Achieved(both, float(first @ second) / spread)


def _centred(draws: ElementDraws) -> Floats:
    """The risk of an element that has no mean is that of its `CENTRAL` draws."""
    costs = draws.departures
    costs = costs.clip(*np.quantile(costs, CENTRAL)) if draws.unsure else costs
    centred: Floats = costs.astype(float)
    centred -= centred.mean()
    return centred


def _risk_shares(outcomes: Outcomes, totals: Floats) -> dict[str, float]:
    deviations = totals - totals.mean()
    if any(draws.unsure for draws in outcomes.elements.values()):
        deviations = sum(map(_centred, outcomes.elements.values()), np.zeros(outcomes.size))
    variation = float(deviations @ deviations) if np.ptp(totals) else np.inf
    return {
        name: float(_centred(draws) @ deviations) / variation for name, draws in outcomes.elements.items()
    }


def _quantiles(ranked: Floats, shares: Floats) -> Floats:
    """Of values that are sorted along the last axis, which is far quicker than NumPy's way for a few."""
    along = shares * (ranked.shape[-1] - 1)
    below, above = (ranked[..., end(along).astype(int)].astype(float) for end in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (along % 1))


def _share_within(totals: Floats, budget: float) -> Floats:
    # The allowance is for fixed costs, whose sum may differ from the budget by rounding alone.
    return np.asarray((totals <= budget + abs(budget) * 1e-12).mean(axis=1))


def _sampling_error(by_replicate: Floats) -> Floats:
    return np.asarray(by_replicate.std(axis=-1, ddof=1) / np.sqrt(by_replicate.shape[-1]))
