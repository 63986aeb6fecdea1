"""From a plan to the distribution of a programme's cost, and a budget for each element and each year."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import field

from costgrade.core.arrays import DEFAULT_SEED
from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.progress import Progress, silent
from costgrade.core.text import listing, percent
from costgrade.cost.dataset import Money
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget, check_level
from costgrade.io.files import FilePath, HeldInput, InputFile
from costgrade.io.layout.reader import table_file
from costgrade.io.plans import read_document
from costgrade.io.plans.edits import Editable, apply_edits, with_elements
from costgrade.io.plans.entries import Plan, read_plan
from costgrade.io.plans.mapping import Holdings, held_file
from costgrade.programme.budget import Phased, Year, allocate, phased
from costgrade.programme.changes import Change, Version, explain
from costgrade.programme.elements import Modelled, Programme
from costgrade.programme.model_error import ERROR_TAIL, error_is_held
from costgrade.programme.prices import Prices
from costgrade.programme.sampling import Sampler
from costgrade.programme.simulation import Outcomes, simulate
from costgrade.programme.summary import (
    CENTRAL,
    Achieved,
    ElementCost,
    GroupCost,
    InputEffect,
    Total,
    achieved_correlations,
    breakdown,
    input_effects,
    summarise_total,
    total_at,
)
from costgrade.studies.plan.resolve import ResolvedPlan, resolve
from costgrade.studies.plan.sources import read_named_files
from costgrade.studies.request import Budget, Level, Option, Request, Seed, documents
from costgrade.studies.result import Result

DEFAULT_DRAWS = 100_000
FEWEST_DRAWS = 1000
MOST_DRAWS_IN_ALL = 50_000_000
_OF_OLD_PLAN = "against:"


@dataclass(frozen=True)
class Earlier:
    """The plan that this one is compared with: its point estimate, and its budget at its own confidence."""

    name: str
    likely: float
    confidence: float
    allocated: float
    then_year: float | None


@dataclass(frozen=True, kw_only=True)
class RiskResult(Result):
    """`phased` is the budget by element and year, and `editable` lists the numbers that `edits` can change."""

    plan: Plan
    programme: Programme
    money: Money
    prices: Prices | None
    concerns: Mapping[str, list[Notice]]
    draws: int
    total: Total
    elements: list[ElementCost]
    groups: list[GroupCost]
    years: list[Year]
    phased: Phased
    input_effects: list[InputEffect]
    correlations: list[Achieved]
    editable: list[Editable]
    against: Earlier | None = None
    changes: list[Change] | None = None

    def _content(self) -> dict[str, object]:
        by_year = {"constant": self.phased.constant, "then_year": self.phased.then_year}
        return {
            "title": self.plan.title,
            "total": self.total,
            "elements": self.elements,
            "groups": self.groups,
            "years": self.years,
            "phasing": by_year,
            **({"against": self.against, "changes": self.changes} if self.against else {}),
            "input_effects": self.input_effects,
            "correlations": self.correlations,
            "edits": [
                {"key": each.key, "stated": each.stated, "value": each.value}
                for each in self.editable
                if each.changed
            ],
            "draws": self.draws,
            "correlation": self.plan.correlation,
            "pairs": self.plan.pairs,
            "unit": self.money.unit,
            "base_year": self.money.base_year,
            "then_year": self.money.then_year,
        }


class RiskRequest(Request[RiskResult], frozen=True, kw_only=True):
    """`files` are those that the plans name, by those names.

    Where the two plans mean different files by one name, the old plan's is under 'against:NAME'.
    """

    study, arguments = "risk", ("plan",)

    plan: Annotated[
        InputFile, Option("A workbook, a TOML file, or a mapping with the same keys.", read=table_file)
    ]
    against: Annotated[
        InputFile | None,
        Option("An earlier plan: explain what has changed since.", "OLD_PLAN", read=table_file),
    ] = None
    add: Annotated[
        tuple[InputFile, ...],
        Option(
            "TOML files of more elements. What they name is found beside the plan.",
            "FILE",
            read=lambda files: tuple(map(table_file, files)),
        ),
    ] = ()
    edits: Annotated[
        dict[str, Any],
        Option("Change one of the plan's numbers, such as input/mass/likely=1200.", "KEY=VALUE"),
    ] = field(default_factory=dict)
    budget: Budget = None
    level: Level = DEFAULT_LEVEL
    draws: Annotated[int, Option("Simulated outcomes.")] = DEFAULT_DRAWS
    seed: Seed = DEFAULT_SEED
    files: dict[str, InputFile] = field(default_factory=dict)
    corrections: dict[str, Any] = field(default_factory=dict)  # no option here: a plan has `edits`

    @classmethod
    def of(cls, **given: Any) -> Self:
        """A plan that was read from a path has the files that it names read from beside it, and a mapping from the
        current folder. One that is handed over in memory has only `files`.
        """
        holdings, folders = Holdings(), {}
        handed = {name: held_file(file) for name, file in (given.pop("files", None) or {}).items()}
        added = given.get("add") or []
        added = added if isinstance(added, list | tuple) else [added]
        given["add"] = [holdings.plan_file(each) if isinstance(each, Mapping) else each for each in added]
        for name in ("plan", "against"):
            if isinstance(given.get(name), Mapping):
                given[name], folders[name] = holdings.plan_file(given[name]), Path()
        request = super().of(**given)
        known = handed | holdings.files
        files = dict(known)
        for name, file in request.options("plan", "against").items():
            folder = (
                Path(file.name).parent if isinstance(file, HeldInput) and file.paths else folders.get(name)
            )
            if folder:
                plan = read_plan(with_elements(read_document(file), request.add if name == "plan" else ()))
                for named, found in read_named_files(plan, folder, known).items():
                    if files.setdefault(named, found).content != found.content:
                        files[_OF_OLD_PLAN + named] = found
        return msgspec.structs.replace(request, files=files)

    def compute(self, progress: Progress) -> RiskResult:
        check_level(self.level)
        check_budget(self.budget)
        document = with_elements(read_document(self.plan), self.add)
        plan = read_plan(document)
        document, editable = apply_edits(
            document, self.edits, cache(lambda: resolve(plan, self.plan, self.files).money.unit)
        )
        resolved = resolve(read_plan(document) if self.edits else plan, self.plan, self.files)
        old = self._old_plan()
        sampler = self._sampler(resolved, old or resolved)
        plan, programme, prices = resolved.plan, resolved.programme, resolved.prices
        outcomes = simulate(programme, sampler, progress)
        totals, has_mean = (
            outcomes.sum(programme.elements),
            not any(each.unsure for each in outcomes.elements.values()),
        )
        likely = sum(programme.likely[name] for name in programme.elements)
        total = summarise_total(totals, likely, plan.confidence, self.level, self.budget, has_mean)
        allocated = allocate(outcomes, totals, plan.confidence, total.allocated)
        elements, groups = breakdown(programme, outcomes, totals, allocated)
        budget, point = (
            phased(programme, each, prices, resolved.money.then_year)
            for each in (allocated, programme.likely)
        )
        result = RiskResult(
            plan=plan,
            programme=programme,
            money=resolved.money,
            prices=prices,
            concerns=resolved.concerns,
            draws=sampler.size,
            total=total,
            elements=elements,
            groups=groups,
            years=[Year(year, *budget.in_year(year), *point.in_year(year)) for year in budget.years],
            phased=budget,
            input_effects=input_effects(outcomes, totals),
            correlations=list(achieved_correlations(programme, outcomes, elements)),
            editable=editable,
            notices=(
                *resolved.notices,
                *_draw_notices(programme, outcomes),
                *_year_notices(resolved, budget),
            ),
            inputs=(*(file.fingerprint for file in (self.plan, *self.add)), *resolved.inputs),
            seed=self.seed,
        )
        if not (old and self.against):
            return result
        outcomes = simulate(old.programme, sampler, progress, outcomes)
        earlier, changes = _compare(self.against.short_name, old, outcomes, result, sampler, progress)
        inputs = tuple(dict.fromkeys([*result.inputs, self.against.fingerprint, *old.inputs]))
        return replace(result, against=earlier, changes=changes, inputs=inputs)

    def _old_plan(self) -> ResolvedPlan | None:
        if self.against is None:
            return None
        own = {
            name.removeprefix(_OF_OLD_PLAN): file
            for name, file in self.files.items()
            if name.startswith(_OF_OLD_PLAN)
        }
        return resolve(read_plan(read_document(self.against)), self.against, self.files | own)

    def _sampler(self, *plans: ResolvedPlan) -> Sampler:
        most = MOST_DRAWS_IN_ALL // max(10, *(len(each.programme.elements) for each in plans))
        if not FEWEST_DRAWS <= self.draws <= most:
            remedy = f"For this plan, give {FEWEST_DRAWS:,} to {most:,}."
            raise CostgradeError("bad-draws", f"Cannot take {self.draws:,} draws.", remedy)
        return Sampler(self.draws, self.seed)


@documents(RiskRequest)
def roll_up(plan: FilePath | Mapping[str, Any], *, progress: Progress = silent, **options: Any) -> RiskResult:
    """Simulate a programme's cost, and allocate a budget to its elements and years.

    Returns:
        A result with the `total`, the `elements` and `groups`, the `years`, and any `changes` since another plan.

    Example:
        >>> plan = {"element": [{"name": "Engines", "cost": 10, "lots": {2031: 4, 2032: 10}, "learning": 0.85}]}
        >>> [(year.year, round(year.constant, 1)) for year in costgrade.roll_up(plan).years]
        [(2031, 33.5), (2032, 59.9)]
    """
    return RiskRequest.of(plan=plan, **options).run(progress)


def _compare(
    name: str, old: ResolvedPlan, outcomes: Outcomes, new: RiskResult, sampler: Sampler, progress: Progress
) -> tuple[Earlier, list[Change]]:
    programme, confidence = old.programme, old.plan.confidence
    rebasing, totals = _rebasing(old, new), outcomes.sum(programme.elements)
    budget = total_at(totals, confidence)
    by_year = phased(
        programme, allocate(outcomes, totals, confidence, budget), old.prices, old.money.then_year
    )
    versions = (
        Version(programme, confidence, budget),
        Version(new.programme, new.total.confidence, new.total.allocated),
    )
    return (
        Earlier(name, sum(programme.likely.values()), confidence, budget, by_year.then_year_total),
        explain(versions[0], outcomes, versions[1], rebasing, sampler, progress),
    )


def _rebasing(old: ResolvedPlan, new: RiskResult) -> float:
    """What brings the old plan's money to the new one's."""
    before, now = old.money, new.money
    problem = f"it is in {before}, and the new plan in {now}"
    if before.unit and now.unit and before.unit != now.unit:
        raise (
            old.plan.at["unit"]
            .called("The old plan")
            .refusal(problem, "Give both in one unit.", "mixed-units")
        )
    if before.prices == now.prices or not (before.prices and now.prices):
        return 1.0
    at = old.plan.at["base_year"].called("The old plan")
    if not (new.prices and before.base_year):
        raise at.refusal(problem, "Give both a base year, and the new plan an index.", "mixed-dollar-years")
    try:
        return 1 / new.prices.level(before.base_year)
    except CostgradeError as error:
        raise at.blame(error) from error


def _draw_notices(programme: Programme, outcomes: Outcomes) -> Iterator[Notice]:
    for name, element in programme.elements.items():
        draws = outcomes.elements[name]
        if draws.below_zero:
            message = f"{name}: {percent(draws.below_zero)} of its draws were negative, and count as 0."
            yield Notice("range-reaches-zero", message)
        if draws.unsure and element.fitted:
            yield Notice(
                "no-mean",
                f"The model of {name} is too unsure to have a mean, so neither it nor the total has a mean "
                "or a standard deviation. Use the percentiles. Its share of the risk is that of its costs held "
                f"between their {listing(map(percent, CENTRAL))} points. "
                "More past programmes, fewer drivers or bayes would narrow it.",
            )
    if any(
        isinstance(each.basis, Modelled) and error_is_held(each.basis.model)
        for each in programme.elements.values()
    ):
        yield Notice(
            "truncated-error",
            f"Each model's own error is included, held between its {percent(ERROR_TAIL)} and {percent(1 - ERROR_TAIL)} "
            "points. The mean, the standard deviation and the shares of risk depend on that; percentiles hardly do.",
            "note",
        )


def _year_notices(resolved: ResolvedPlan, budget: Phased) -> Iterator[Notice]:
    if not budget.years:
        return
    if undated := [
        name for name, each in resolved.programme.elements.items() if not (each.has_years or each.of)
    ]:
        message = (
            f"With no years, these are phased as the rest of their group or plan is: {listing(undated)}."
        )
        yield Notice("no-years", message, "note")
    if not budget.then_year:
        message = "There is no then-year money, since no rate is ever assumed. Give the plan an index or an inflation."
        yield Notice("no-inflation", message, "note")
