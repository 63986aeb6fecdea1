"""A model's error, split into what its coefficients share among elements and each element's own scatter."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from costgrade.core.arrays import Floats, as_matrix
from costgrade.cost.dataset import Rows
from costgrade.cost.forecast import Forecast
from costgrade.cost.model import ModelData
from costgrade.cost.predictors import Equation, Line
from costgrade.cost.spread import ProportionalSpread, Spread
from costgrade.cost.terms import term_values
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
        with np.errstate(all="ignore"):
            forecast, loadings = self._along_line(rows) or self._anywhere(rows)
            order = self._sampler.order(
                self._with_coefficients(loadings, forecast, scatter) if shared else scatter
            )
        if not error_is_held(self.model):
            return _lognormal(forecast.centre, forecast.scale, placed(self._sampler.deviates, order))
        if forecast.tails:
            forecast = replace(forecast, centre=forecast.centre + placed(self._shifts, order), tails=None)
        return forecast.at(placed(self._deviates, order))

    def _anywhere(self, rows: Rows) -> tuple[Forecast, Floats]:
        forecast = self.model.forecast(rows)
        return forecast, self._loadings(rows, forecast)

    def _along_line(self, rows: Rows) -> tuple[Forecast, Scores] | None:
        """The same for the usual model, several times faster: from the first row, by the terms that vary."""
        model, line, spread = self.model, self.model.predictor, self.model.spread
        first = rows.take(np.zeros(1, dtype=np.intp))
        (start,) = term_values(model.terms, first)
        if (
            len(rows) == 1
            or not (isinstance(line, Line) and isinstance(spread, Spread))
            or np.isnan(start).any()
        ):
            return None
        forecast, loadings = self._anywhere(first)
        drawn = {
            driver for driver, values in rows.numbers.items() if values.strides[0]
        }  # the rest are broadcast
        varying = [at for at, term in enumerate(model.terms) if term.driver in drawn]
        moves = np.ones((1 + len(varying), len(rows)), np.float32)
        for move, at in zip(moves[1:], varying, strict=True):
            np.subtract(model.terms[at].values(rows), start[at], out=move)
        per_term = np.vstack([np.zeros(len(start)), as_matrix(spread.components, len(start))])[:, varying]
        moved = np.hstack([loadings, per_term]).astype(np.float32) @ moves
        variance = max(float(forecast.scale[0] ** 2 - np.sum(loadings**2)), 0) + np.einsum(
            "kn,kn->n", moved, moved
        )
        centre = forecast.centre + np.array(line.slopes, np.float32)[varying] @ moves[1:]
        return replace(forecast, centre=centre, scale=np.sqrt(variance)), moved

    def _with_coefficients(self, loadings: Floats | Scores, forecast: Forecast, scatter: Scores) -> Scores:
        coefficients, size = self._draws
        weights, scale = loadings.astype(np.float32, copy=False), forecast.scale.astype(np.float32)
        own = np.sqrt(np.maximum(scale**2 - np.einsum("kn,kn->n", weights, weights), 0))
        common = np.einsum("kn,kn->n", np.broadcast_to(weights, coefficients.shape), coefficients)
        scores: Scores = (common + own * scatter) * size / scale
        return np.where(np.isfinite(scores), scores, scatter)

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
        return np.asarray(
            np.interp(self._sampler.deviates, normal, stdtrit(self.model.spread.df, ndtr(normal)))
        )

    @cached_property
    def _shifts(self) -> Floats:
        assert self.model.tails
        return self.model.tails.shift(self._deviates)


def _lognormal(mean: Floats, sd: Floats, normal: Floats) -> Floats:
    """An error in proportion to the cost is skewed, and cannot take it below zero."""
    variance = np.log1p((sd / np.where(mean == 0, 1.0, mean)) ** 2)
    return np.asarray(mean * np.exp(np.sqrt(variance) * normal - variance / 2))
