"""A model's error, split into what its coefficients share among elements and each element's own scatter."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from costgrade.core.arrays import Floats, as_matrix
from costgrade.cost.dataset import Rows
from costgrade.cost.forecast import Forecast
from costgrade.cost.model import ModelData
from costgrade.cost.predictors import Equation
from costgrade.cost.spread import ProportionalSpread, Spread
from costgrade.programme.sampling import Sampler, Scores, placed

# A log-t has no mean, so a model's error is held at its quantiles this far from each end. Holding, where cutting
# would not, leaves every percentile between them as `predict` gives it.
ERROR_TAIL = 0.005


def error_is_held(model: ModelData) -> bool:
    """Whether its error is a Student t, which is held at `ERROR_TAIL`."""
    return isinstance(model.spread, Spread)


class ModelError:
    """A model's coefficients, and the size of its scatter, drawn once an outcome from the stream `name`."""

    def __init__(self, model: ModelData, name: str, sampler: Sampler) -> None:
        self.model, self._name, self._sampler = model, name, sampler

    def costs(self, rows: Rows, scatter: Scores, *, shared: bool) -> Floats:
        """For one row, or one for each draw. A linear model's costs can be negative.

        The error only sets the order of stratified quantiles, so an element alone is distributed as `predict` says.
        """
        forecast = self.model.forecast(rows)
        order = self._sampler.order(self._with_coefficients(rows, forecast, scatter) if shared else scatter)
        if not error_is_held(self.model):
            return _lognormal(forecast.centre, forecast.scale, placed(self._sampler.deviates, order))
        if forecast.tails:
            forecast = replace(forecast, centre=forecast.centre + placed(self._shifts, order), tails=None)
        return forecast.at(placed(self._deviates, order))

    def _with_coefficients(self, rows: Rows, forecast: Forecast, scatter: Scores) -> Scores:
        coefficients, size = self._draws
        with np.errstate(all="ignore"):
            weights = (self._loadings(rows, forecast) / forecast.scale).astype(np.float32)
        weights[~np.isfinite(weights)] = 0
        own = np.sqrt(np.maximum(1 - np.einsum("kn,kn->n", weights, weights), 0))
        common = np.einsum("kn,kn->n", np.broadcast_to(weights, coefficients.shape), coefficients)
        return np.asarray((common + own * scatter) * size)

    def _loadings(self, rows: Rows, forecast: Forecast) -> Floats:
        """What each independent direction of the coefficients' error adds to each row's: (directions, rows)."""
        model, spread, z = self.model, self.model.spread, self.model.complete(rows)[0]
        if isinstance(spread, ProportionalSpread):
            assert isinstance(model.predictor, Equation)
            gradient = model.predictor.gradient(z).T * (forecast.centre if model.logs_cost else 1.0)
            return np.asarray(as_matrix(spread.root, len(gradient)) @ gradient)
        slopes = as_matrix(spread.components, z.shape[1]) @ (z - np.array(spread.centre)).T
        # At the centre, one part in n + 1 of the variance is that of the level, as in least squares.
        loadings: Floats = np.vstack([np.full(len(z), np.sqrt(spread.base / (model.programmes + 1))), slopes])
        return loadings

    @cached_property
    def _draws(self) -> tuple[Scores, Scores]:
        spread, stream, size = (
            self.model.spread,
            self._sampler.stream("model", self._name),
            self._sampler.size,
        )
        if isinstance(spread, ProportionalSpread):
            return stream.standard_normal((len(spread.root), size), np.float32), np.ones(size, np.float32)
        coefficients = stream.standard_normal((1 + len(spread.components), size), np.float32)
        return coefficients, np.sqrt(spread.df / stream.chisquare(spread.df, size)).astype(np.float32)

    @cached_property
    def _deviates(self) -> Floats:
        """The t quantiles of the sampler's shares, interpolated, since inverting t for each is far slower."""
        normal = np.linspace(ndtri(ERROR_TAIL), -ndtri(ERROR_TAIL), 1025)
        return np.interp(self._sampler.deviates, normal, stdtrit(self.model.spread.df, ndtr(normal)))

    @cached_property
    def _shifts(self) -> Floats:
        assert self.model.tails
        return self.model.tails.shift(self._deviates)


def _lognormal(mean: Floats, sd: Floats, normal: Floats) -> Floats:
    """An error in proportion to the cost is skewed, and cannot take it below zero."""
    variance = np.log1p((sd / np.where(mean == 0, 1.0, mean)) ** 2)
    return np.asarray(mean * np.exp(np.sqrt(variance) * normal - variance / 2))
