"""Estimates from a model that is already fitted."""

from dataclasses import dataclass

from costgrade.core.arrays import Floats
from costgrade.core.notices import Notice
from costgrade.core.text import counted, listing
from costgrade.cost.equation import coefficients, equation_text, intercept
from costgrade.cost.estimates import Estimates
from costgrade.cost.model import Model
from costgrade.cost.predictors import Triad
from costgrade.io.meaning.money import then_year_notice
from costgrade.studies.result import Result


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    """The arrays have a value for each row, NaN where the equation gives no usable cost."""

    fitted: Model
    estimates: Estimates

    @property
    def names(self) -> tuple[str, ...]:
        return self.estimates.rows.names

    @property
    def point(self) -> Floats:
        return self.estimates.point

    @property
    def lower(self) -> Floats:
        return self.estimates.lower

    @property
    def upper(self) -> Floats:
        return self.estimates.upper

    @property
    def budget_confidence(self) -> Floats | None:
        return self.estimates.budget_confidence

    def _content(self) -> dict[str, object]:
        return {"model": model_record(self.fitted), "estimates": self.estimates.records()}


def model_record(model: Model) -> dict[str, object]:
    return {
        "method": model.method,
        "form": model.form,
        "parameters": model.settings,
        "equation": equation_text(model),
        "intercept": intercept(model),
        **({"multiplier": model.predictor.multiplier} if isinstance(model.predictor, Triad) else {}),
        "coefficients": coefficients(model),
        "estimate_kind": model.estimate_kind,
        "cost": model.cost_name,
        "unit": model.money.unit,
        "base_year": model.money.base_year,
        "then_year": model.money.then_year,
        "programmes": model.programmes,
        "excluded": model.excluded,
        "excluded_count": model.excluded_count,
        "valid_ranges": {driver: extent.record() for driver, extent in model.domain.items()},
    }


def standing_notices(model: Model) -> tuple[Notice, ...]:
    """What was said when the model was fitted, and must be said wherever it is used."""
    notices = [Notice(code, message) for code, message in model.caveats.items()]
    if model.money.then_year:
        notices.append(then_year_notice())
    if excluded := exclusions(model):
        notices.append(Notice("excluded", f"Excluded when the model was fitted: {excluded}.", "note"))
    return tuple(notices)


def exclusions(model: Model) -> str:
    """How many programmes were excluded, or which if the model knows. Nothing if there were none."""
    return listing(model.excluded, 50) or (
        counted(model.excluded_count, "programme") if model.excluded_count else ""
    )
