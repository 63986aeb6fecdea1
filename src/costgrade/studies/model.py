"""The fitted model as users hold it."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from costgrade.core.notices import Notice
from costgrade.core.provenance import Fingerprint
from costgrade.cost import equation
from costgrade.cost.estimates import estimate_rows
from costgrade.cost.forecast import DEFAULT_LEVEL
from costgrade.cost.methods.fitting import fit_dataset
from costgrade.cost.model import Model
from costgrade.cost.validation.concerns import fit_notices
from costgrade.io.files import FilePath, Upload, check_outputs, write_files
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.programmes import NewRows, read_new_rows
from costgrade.io.models import encode_model, read_model, saving_notices
from costgrade.studies.command import command_line
from costgrade.studies.inputs import FitOptions, prepare
from costgrade.studies.predict import Prediction, standing_notices
from costgrade.studies.result import paths_among

_UNSAVED = Fingerprint("model.json", "")


@dataclass(frozen=True, repr=False)
class CostModel:
    """A fitted cost model. `notices` says what to know about it, `sources` what it was fitted on, and `file` where
    it was loaded from, if anywhere.
    """

    fitted: Model
    notices: tuple[Notice, ...] = ()
    fingerprint: Fingerprint = _UNSAVED
    sources: tuple[Path, ...] = ()
    file: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"<{self.fitted.method} model: {self.equation}>"

    @property
    def behind_results(self) -> tuple[Path, ...]:
        """The files that no result of this model may replace."""
        return (*self.sources, *self.file)

    @property
    def equation(self) -> str:
        return equation.equation_text(self.fitted)

    @property
    def intercept(self) -> float | None:
        return equation.intercept(self.fitted)

    @property
    def coefficients(self) -> dict[str, float]:
        return equation.coefficients(self.fitted)

    def predict(
        self,
        new: Source,
        level: float = DEFAULT_LEVEL,
        *,
        budget: float | None = None,
        sheet: str | None = None,
    ) -> Prediction:
        """Estimate every row of `new`, whose columns are matched by name."""
        found = self.read(new, sheet)
        source = found.table.fingerprint
        estimates = estimate_rows(self.fitted, found.rows, level, budget)
        return Prediction(
            fitted=self.fitted,
            estimates=estimates,
            notices=(*estimates.notices, *found.notices),
            inputs=(self.fingerprint, source),
            sources=(*self.behind_results, *paths_among(new)),
            command=command_line(
                "predict", self.fingerprint, source, level=level, budget=budget, sheet=sheet
            ),
        )

    def read(self, new: Source, sheet: str | None = None) -> NewRows:
        """New rows in this model's drivers, with the notices of both the table and the model."""
        found = read_new_rows(new, self.fitted.driver_kinds, sheet=sheet, domain=self.fitted.domain)
        return replace(found, notices=(*found.notices, *standing_notices(self.fitted)))

    def save(self, path: FilePath) -> None:
        """Write versioned JSON. Warns if the method is made of the training rows, so that the file holds them."""
        check_outputs([(path, ".json")], self.sources)
        write_files({path: encode_model(self.fitted)})
        for notice in saving_notices(self.fitted):
            warnings.warn(notice.message, stacklevel=2)


def fit(table: Source, **options: Unpack[FitOptions]) -> CostModel:
    """Fit a model, doing only the work that predicting needs. `estimate` validates it too."""
    programmes, recipe = prepare(table, options)
    fitted = fit_dataset(programmes.past, recipe)
    notices = (*programmes.notices, *fit_notices(fitted))
    return CostModel(fitted.model, notices, sources=paths_among(table, options.get("index")))


def load(path: FilePath | Upload) -> CostModel:
    """Open a saved model."""
    model, fingerprint = read_model(path)
    return CostModel(model, standing_notices(model), fingerprint, file=paths_among(path))


def as_model(model: CostModel | FilePath | Upload) -> CostModel:
    return model if isinstance(model, CostModel) else load(model)
