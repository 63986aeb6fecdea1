"""Every method under the same validation."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from costgrade.core.arrays import DEFAULT_SEED
from costgrade.core.errors import CannotFitError, CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.parameters import describe_parameters
from costgrade.core.progress import Progress, silent
from costgrade.core.text import listing
from costgrade.cost.dataset import Dataset, Rows
from costgrade.cost.equation import equation_text
from costgrade.cost.estimates import Estimates, estimate_rows
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget, check_level
from costgrade.cost.methods.design import make_design
from costgrade.cost.methods.fitting import fit_dataset
from costgrade.cost.methods.recipe import DEFAULT_FORM, GivenPriors, GivenSigns, Recipe, make_recipe
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.terms import FORMS, Form
from costgrade.cost.validation.concerns import design_notices
from costgrade.cost.validation.holdout import Validation, hold_out
from costgrade.cost.validation.noise import DEFAULT_TRIALS, NoiseTest, check_noise, noise_test
from costgrade.cost.validation.scores import mean_abs_pct_error
from costgrade.io.layout.reader import Source
from costgrade.studies.command import command_line
from costgrade.studies.inputs import TableOptions, read_with_new_rows
from costgrade.studies.result import Result, paths_among


@dataclass(frozen=True)
class Trial:
    """One method that ran. `seconds` is the time of one fit with its ranges."""

    method: str
    form: Form
    equation: str
    validation: Validation
    fitted_mean_abs_pct_error: float
    seconds: float
    estimates: Estimates
    noise: NoiseTest | None = None

    def record(self) -> dict[str, object]:
        return {
            "method": self.method,
            "form": self.form,
            "equation": self.equation,
            "validation": self.validation.summary(),
            "fitted_mean_abs_pct_error": self.fitted_mean_abs_pct_error,
            "training_seconds": self.seconds,
            "estimates": self.estimates.records(),
            **({"noise": self.noise} if self.noise else {}),
        }


@dataclass(frozen=True)
class Refusal:
    """One method that cannot run on this table."""

    method: str
    form: str
    reason: str

    def record(self) -> dict[str, object]:
        return {
            "method": self.method,
            "form": self.form,
            "validation": None,
            "estimates": [],
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Comparison:
    """`trials` run from the smallest held-out error to the largest."""

    trials: tuple[Trial, ...]
    refusals: tuple[Refusal, ...]

    def records(self) -> list[dict[str, object]]:
        return [*(trial.record() for trial in self.trials), *(refusal.record() for refusal in self.refusals)]


@dataclass(frozen=True, kw_only=True)
class CompareResult(Result):
    past: Dataset
    new: Rows
    comparison: Comparison

    def _content(self) -> dict[str, object]:
        return {
            "methods": self.comparison.records(),
            "unit": self.past.money.unit,
            "base_year": self.past.money.base_year,
            "then_year": self.past.money.then_year,
            "excluded": self.past.excluded,
        }


def compare(
    table: Source,
    new: Source | None = None,
    *,
    methods: str | Sequence[str] = (),
    form: str | Sequence[str] = DEFAULT_FORM,
    parameters: Mapping[str, object] | None = None,
    signs: GivenSigns | None = None,
    priors: GivenPriors | None = None,
    level: float = DEFAULT_LEVEL,
    budget: float | None = None,
    noise: float | None = None,
    noise_trials: int = DEFAULT_TRIALS,
    seed: int = DEFAULT_SEED,
    progress: Progress = silent,
    **options: Unpack[TableOptions],
) -> CompareResult:
    """Run `methods` (by default all) in one form or several. A parameter goes to each method that has it."""
    check_level(level)
    check_budget(budget)
    check_noise(noise, noise_trials)
    methods, forms = ([given] if isinstance(given, str) else given for given in (methods, form))
    recipes, unsuited = recipes_for(methods, forms, parameters or {}, signs, priors, seed)
    programmes = read_with_new_rows(table, new, options, recipes)
    recipes = [recipe.for_dataset(programmes.past) for recipe in recipes]
    comparison = run_comparison(
        programmes.past,
        programmes.new,
        recipes,
        level,
        budget,
        progress,
        noise=noise,
        noise_trials=noise_trials,
    )
    fitting = {"methods": methods, "form": forms, "parameters": parameters, "signs": signs, "priors": priors}
    testing = {"noise": noise, "noise_trials": None if noise is None else noise_trials}
    return CompareResult(
        past=programmes.past,
        new=programmes.new,
        comparison=replace(comparison, refusals=(*comparison.refusals, *unsuited)),
        notices=(*_shared_notices(comparison, programmes.past), *programmes.notices),
        inputs=programmes.inputs,
        sources=paths_among(table, new, options.get("index")),
        seed=seed,
        command=command_line(
            "compare",
            programmes.inputs[0],
            new=new,
            level=level,
            budget=budget,
            seed=seed,
            **fitting,
            **testing,
            **options,
        ),
    )


def recipes_for(
    methods: Sequence[str],
    forms: Sequence[str],
    parameters: Mapping[str, object],
    signs: GivenSigns | None,
    priors: GivenPriors | None,
    seed: int,
) -> tuple[list[Recipe], list[Refusal]]:
    """A recipe for each method in each form that it has, and a refusal for each form that it lacks."""
    chosen = [make_recipe(name).method for name in dict.fromkeys(methods or METHODS)]
    keys = {method.name: describe_parameters(method.parameters).keys() for method in chosen}
    known = sorted(set().union(*keys.values()))
    if unknown := parameters.keys() - known:
        raise CostgradeError(
            "unknown-parameter",
            f"No method here has a parameter '{min(unknown)}'.",
            f"They have {listing(known, 30)}.",
        )
    recipes, refusals = [], []
    for form in dict.fromkeys(forms):
        for method in chosen:
            if form in FORMS and form not in method.forms:
                refusals.append(Refusal(method.name, form, f"It has no {form} form."))
                continue
            own = {key: value for key, value in parameters.items() if key in keys[method.name]}
            usable = priors if method.inference == "posterior" and form == "power" else None
            recipes.append(make_recipe(method.name, form, own, signs=signs, priors=usable, seed=seed))
    return recipes, refusals


def run_comparison(
    past: Dataset,
    new: Rows,
    recipes: Sequence[Recipe],
    level: float,
    budget: float | None,
    progress: Progress,
    *,
    noise: float | None = None,
    noise_trials: int = DEFAULT_TRIALS,
) -> Comparison:
    trials, refusals = [], []
    for position, recipe in enumerate(recipes, 1):
        name, form = recipe.method.name, recipe.form

        def step(task: str, done: int, total: int, position: int = position) -> None:
            progress(f"{task} (method {position} of {len(recipes)})", done, total)

        try:
            started = time.perf_counter()
            fitted = fit_dataset(past, recipe)
            model = fitted.model
            seconds = time.perf_counter() - started
            estimates = estimate_rows(model, new, level, budget)
        except CannotFitError as error:
            refusals.append(Refusal(name, form, str(error)))
            continue
        validation = hold_out(fitted, level, step)
        if validation.failed_folds == validation.folds:
            refusals.append(
                Refusal(name, form, "It fits the table, but cannot be validated: no fold leaves it enough.")
            )
            continue
        error_on_own_rows = mean_abs_pct_error(fitted.fitted_costs, past.cost)
        shaken = None if noise is None else noise_test(fitted, validation, new, noise, noise_trials, step)
        trials.append(
            Trial(name, form, equation_text(model), validation, error_on_own_rows, seconds, estimates, shaken)
        )
    trials.sort(key=lambda trial: np.nan_to_num(trial.validation.scores.mean_abs_pct_error, nan=math.inf))
    return Comparison(tuple(trials), tuple(refusals))


def _shared_notices(comparison: Comparison, past: Dataset) -> list[Notice]:
    """The first method's doubts about the new rows, which are much the same for all, and each one's failures."""
    if not comparison.trials:
        return []
    best = comparison.trials[0]
    notices = [*best.estimates.notices, *design_notices(make_design(past, best.form))]
    notices += [notice for notice in best.validation.notices if notice.code != "failed-folds"]
    for trial in comparison.trials:
        own = (*trial.validation.notices, *(() if trial is best else trial.estimates.notices))
        notices += [
            Notice(notice.code, f"{trial.method}: {notice.message}")
            for notice in own
            if notice.code in ("failed-folds", "unusable-estimate")
        ]
    return notices
