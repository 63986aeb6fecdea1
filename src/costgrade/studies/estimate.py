"""The main job: fit, validate, and estimate the new rows."""

from dataclasses import asdict, dataclass
from dataclasses import replace as replace_fields
from typing import Unpack

from msgspec.structs import replace

from costgrade.core.progress import Progress, silent
from costgrade.cost.dataset import Dataset
from costgrade.cost.estimates import estimate_rows
from costgrade.cost.forecast import DEFAULT_LEVEL, check_budget, check_level
from costgrade.cost.methods.fitting import fit_dataset
from costgrade.cost.methods.recipe import DEFAULT_FORM, Recipe, make_recipe
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.methods.workings import Workings
from costgrade.cost.validation.concerns import concerns, fit_notices
from costgrade.cost.validation.holdout import Validation, hold_out
from costgrade.cost.validation.noise import DEFAULT_TRIALS, NoiseTest, check_noise, noise_test
from costgrade.cost.validation.stability import Stability, affordable_resamples, bootstrap_selection
from costgrade.cost.validation.statistics import Statistics, statistics_of
from costgrade.io.layout.reader import Source
from costgrade.studies.command import command_line
from costgrade.studies.compare import Comparison, run_comparison
from costgrade.studies.inputs import FitOptions, prepare
from costgrade.studies.model import CostModel
from costgrade.studies.predict import Prediction, model_record
from costgrade.studies.result import paths_among

# Warnings that travel with a saved model. None of them names a programme or gives its cost.
_CAVEATS = frozenset(
    {
        "exact-fit",
        "failed-folds",
        "no-better-than-baseline",
        "no-degrees-of-freedom",
        "no-driver",
        "too-many-drivers",
        "unstable-fit",
        "unstable-selection",
        "wrong-sign",
    }
)


@dataclass(frozen=True, kw_only=True)
class EstimateResult(Prediction):
    past: Dataset
    validation: Validation
    statistics: Statistics
    workings: Workings | None
    stability: Stability | None
    noise: NoiseTest | None
    comparison: Comparison | None

    @property
    def model(self) -> CostModel:
        """To save, or to estimate other rows with no refit."""
        return CostModel(self.fitted, self.notices, sources=self.sources)

    def _content(self) -> dict[str, object]:
        model = {
            **model_record(self.fitted),
            "excluded": self.past.excluded,
            "statistics": asdict(self.statistics),
            "workings": self.workings,
        }
        optional = {
            "stability": self.stability,
            "noise": self.noise,
            "methods": self.comparison and self.comparison.records(),
        }
        return {
            "model": model,
            "validation": self.validation.record(),
            "estimates": self.estimates.records(),
            **{key: value for key, value in optional.items() if value},
        }


def estimate(
    table: Source,
    new: Source | None = None,
    *,
    level: float = DEFAULT_LEVEL,
    budget: float | None = None,
    noise: float | None = None,
    noise_trials: int = DEFAULT_TRIALS,
    compare: bool = False,
    progress: Progress = silent,
    **options: Unpack[FitOptions],
) -> EstimateResult:
    """Estimate the rows of `table` that have no cost, and those of `new`.

    `noise` adds the noise test, as a share of each column's range. `compare` adds the other methods.
    """
    check_level(level)
    check_budget(budget)
    check_noise(noise, noise_trials)
    programmes, recipe = prepare(table, options, new)
    fitted, rows = fit_dataset(programmes.past, recipe), programmes.new
    past = replace_fields(programmes.past, groups=fitted.design.dataset.groups)
    estimates = estimate_rows(fitted.model, rows, level, budget)
    validation = hold_out(fitted, level, progress)
    statistics = statistics_of(fitted, level)
    stability = None
    if recipe.method.select:
        stability = bootstrap_selection(fitted.design, recipe, affordable_resamples(fitted.design))
    about_fit = (
        *validation.notices,
        *fit_notices(fitted),
        *concerns(fitted, statistics, validation, stability),
    )
    options |= {"method": recipe.method.name, "form": recipe.form, "seed": recipe.seed}
    testing = {"noise": noise, "noise_trials": None if noise is None else noise_trials, "compare": compare}
    return EstimateResult(
        fitted=replace(
            fitted.model,
            held_out_error=validation.scores.mean_abs_pct_error,
            caveats={notice.code: notice.message for notice in about_fit if notice.code in _CAVEATS},
        ),
        estimates=estimates,
        past=past,
        validation=validation,
        statistics=statistics,
        workings=fitted.fit.workings,
        stability=stability,
        noise=None if noise is None else noise_test(fitted, validation, rows, noise, noise_trials, progress),
        comparison=run_comparison(past, rows, _rivals(recipe), level, budget, progress) if compare else None,
        sources=paths_among(table, new, options.get("index")),
        notices=(*estimates.notices, *about_fit, *programmes.notices),
        inputs=programmes.inputs,
        seed=recipe.seed,
        command=command_line(
            "estimate", programmes.inputs[0], new=new, level=level, budget=budget, **testing, **options
        ),
    )


def _rivals(recipe: Recipe) -> list[Recipe]:
    """This recipe, and every other method with its defaults, in the same form where it has it."""
    others = [
        make_recipe(name, recipe.form if recipe.form in method.forms else DEFAULT_FORM, seed=recipe.seed)
        for name, method in METHODS.items()
        if method is not recipe.method
    ]
    return [recipe, *others]
