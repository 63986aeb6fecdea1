"""Roll uncertain elements up into the distribution of a programme's total cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import field

from costgrade.core.arrays import DEFAULT_SEED, Floats
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.progress import Progress, silent
from costgrade.core.text import listing, percent
from costgrade.cost.dataset import Money
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget, check_level
from costgrade.io.files import FilePath, InputFile, read_file
from costgrade.io.plans import MOST_PLAN_BYTES, Plan, read_plan
from costgrade.programme.elements import ERROR_TAIL, Element, ModelledElement
from costgrade.programme.simulation import simulate
from costgrade.programme.summary import (
    CENTRAL,
    Contribution,
    Total,
    contributions,
    summarise_total,
    too_unsure_for_a_mean,
)
from costgrade.studies.plan import read_models, resolve
from costgrade.studies.request import (
    Budget,
    Level,
    Option,
    Request,
    Seed,
    documents,
)
from costgrade.studies.result import Result

DEFAULT_DRAWS = 100_000
FEWEST_DRAWS = 1000
MOST_DRAWS_IN_ALL = 50_000_000


@dataclass(frozen=True, kw_only=True)
class RiskResult(Result):
    plan: Plan
    definitions: list[Element]
    money: Money
    draws: int
    total: Total
    elements: list[Contribution]

    def _content(self) -> dict[str, object]:
        return {
            "total": self.total,
            "elements": self.elements,
            "draws": self.draws,
            "correlation": self.plan.correlation,
            "pairs": self.plan.pairs,
            "unit": self.money.unit,
            "base_year": self.money.base_year,
            "then_year": self.money.then_year,
        }


class RiskRequest(Request[RiskResult], frozen=True, kw_only=True):
    """`models` are the files that the plan names, by those names."""

    study, arguments = "risk", ("plan",)

    plan: Annotated[
        InputFile, Option("A TOML file of elements.", read=partial(read_file, most_bytes=MOST_PLAN_BYTES))
    ]
    budget: Budget = None
    level: Level = DEFAULT_LEVEL
    draws: Annotated[int, Option("Simulated outcomes.")] = DEFAULT_DRAWS
    seed: Seed = DEFAULT_SEED
    models: dict[str, InputFile] = field(default_factory=dict)

    @classmethod
    def of(cls, **given: Any) -> Self:
        request = super().of(**given)
        models = read_models(read_plan(request.plan), Path(request.plan.name).parent)
        return msgspec.structs.replace(request, models=models)

    def compute(self, progress: Progress) -> RiskResult:
        level, budget, draws, seed = self.level, self.budget, self.draws, self.seed
        check_level(level)
        check_budget(budget)
        entries = read_plan(self.plan)
        resolved = resolve(entries, self.models)
        elements = resolved.elements
        most = MOST_DRAWS_IN_ALL // len(elements)
        if not FEWEST_DRAWS <= draws <= most:
            raise CostgradeError(
                "bad-draws",
                f"Cannot take {draws:,} draws.",
                f"For this plan, give {FEWEST_DRAWS:,} to {most:,}.",
            )
        costs = simulate(elements, resolved.correlations, draws, seed, progress)
        notices = (*resolved.notices, *_simulation_notices(elements, costs))
        np.maximum(costs, 0, out=costs)
        unsure = np.array(list(map(too_unsure_for_a_mean, elements, costs)))
        notices += tuple(
            _no_mean(element) for element, flagged in zip(elements, unsure, strict=True) if flagged
        )
        totals = costs.sum(axis=0)
        return RiskResult(
            plan=entries,
            definitions=elements,
            money=resolved.money,
            draws=totals.size,
            total=summarise_total(
                totals, sum(element.likely for element in elements), level, budget, not unsure.any()
            ),
            elements=contributions(elements, costs, unsure),
            notices=notices,
            inputs=(entries.fingerprint, *(file.fingerprint for file in self.models.values())),
            seed=seed,
        )


@documents(RiskRequest)
def roll_up(plan: FilePath, *, progress: Progress = silent, **options: Any) -> RiskResult:
    """Simulate the total cost of a programme's uncertain elements.

    Returns:
        A result with the distribution of the `total`, and each of the `elements`' part in it.

    Example:
        >>> total = costgrade.roll_up("uav_illustrative_plan.toml", draws=10_000).total
        >>> total.likely < total.p50 < total.p80
        True
    """
    return RiskRequest.of(plan=plan, **options).run(progress)


def _no_mean(element: Element) -> Notice:
    return Notice(
        "no-mean",
        f"The model of {element.name} is too unsure to have a mean, so neither it nor the total has a mean or a "
        f"standard deviation. Use the percentiles. Its share of the risk is that of its costs held between their "
        f"{listing(map(percent, CENTRAL))} points. More past programmes, fewer drivers or bayes would narrow it.",
    )


def _simulation_notices(elements: list[Element], costs: Floats) -> Iterator[Notice]:
    for element, own in zip(elements, costs, strict=True):
        if not own.max() < 1e100:
            raise CostgradeError(
                "unusable-estimate", f"Element '{element.name}' has no bounded cost.", "Check its drivers."
            )
        if share := float(np.mean(own < 0)):
            yield Notice(
                "range-reaches-zero",
                f"{element.name}: {percent(share)} of its draws were negative, and count as 0.",
            )
    if any(isinstance(element, ModelledElement) and element.error_is_held for element in elements):
        yield Notice(
            "truncated-error",
            f"Each model's own error is included, held between its {percent(ERROR_TAIL)} and {percent(1 - ERROR_TAIL)} "
            "points. The mean, the standard deviation and the shares of risk depend on that; percentiles hardly do.",
            "note",
        )
