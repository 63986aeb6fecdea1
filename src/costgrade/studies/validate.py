"""A method's error on programmes that it has not seen, and the stability of its choice of drivers."""

from dataclasses import dataclass
from typing import Unpack

from costgrade.core.progress import Progress, silent
from costgrade.cost.forecast import DEFAULT_LEVEL
from costgrade.cost.methods.design import make_design
from costgrade.cost.methods.fitting import fit_dataset
from costgrade.cost.validation.holdout import Validation, hold_out
from costgrade.cost.validation.stability import DEFAULT_RESAMPLES, bootstrap_selection
from costgrade.io.layout.reader import Source
from costgrade.studies.command import command_line
from costgrade.studies.inputs import FitOptions, prepare
from costgrade.studies.result import Result, paths_among


@dataclass(frozen=True, kw_only=True)
class ValidationResult(Result):
    method: str
    form: str
    validation: Validation

    @property
    def mean_abs_pct_error(self) -> float:
        return self.validation.scores.mean_abs_pct_error

    def _content(self) -> dict[str, object]:
        return {"method": self.method, "form": self.form, "validation": self.validation.record()}


def validate(
    table: Source, *, level: float = DEFAULT_LEVEL, progress: Progress = silent, **options: Unpack[FitOptions]
) -> ValidationResult:
    """Nested leave-one-out, or 10-fold on a large table."""
    programmes, recipe = prepare(table, options)
    validation = hold_out(fit_dataset(programmes.past, recipe), level, progress)
    return ValidationResult(
        method=recipe.method.name,
        form=recipe.form,
        validation=validation,
        notices=(*validation.notices, *programmes.notices),
        inputs=programmes.inputs,
        sources=paths_among(table, options.get("index")),
        seed=recipe.seed,
        command=command_line("estimate", programmes.inputs[0], level=level, **options),
    )


def stability(
    table: Source, *, resamples: int = DEFAULT_RESAMPLES, **options: Unpack[FitOptions]
) -> dict[str, float]:
    """The share of bootstrap resamples in which each driver is chosen, by gram-schmidt unless told otherwise."""
    options.setdefault("method", "gram-schmidt")
    programmes, recipe = prepare(table, options)
    return bootstrap_selection(make_design(programmes.past, recipe.form), recipe, resamples).shares
