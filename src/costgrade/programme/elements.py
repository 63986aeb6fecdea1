"""The parts of a programme, each able to turn uniform draws into costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from costgrade.core.arrays import Floats
from costgrade.cost.dataset import Rows
from costgrade.cost.model import ModelData
from costgrade.cost.spread import ProportionalSpread
from costgrade.programme.triangle import Triangle

# A log-t has no mean, so a model's error is held at its quantiles this far from each end. Holding, where cutting
# would not, leaves every percentile between them as `predict` gives it.
ERROR_TAIL = 0.005


@dataclass(frozen=True)
class StatedElement:
    name: str
    cost: Triangle
    dimensions = 1

    @property
    def likely(self) -> float:
        return self.cost.likely

    def draw(self, uniforms: Floats) -> Floats:
        return self.cost.quantile(uniforms[:, 0])


@dataclass(frozen=True)
class ModelledElement:
    """A saved model at uncertain drivers, which vary independently of each other and of the model's error."""

    name: str
    model: ModelData
    numbers: Mapping[str, Triangle]
    categories: Mapping[str, str]

    @property
    def dimensions(self) -> int:
        return 1 + len(self._uncertain)

    @property
    def likely(self) -> float:
        return float(self.model.forecast(self.at_likely()).point[0])

    def at_likely(self) -> Rows:
        return self._rows((self.name,), {})

    def at_ends(self) -> Rows:
        """Every driver at its low, and every driver at its high."""
        ends = {
            driver: np.array([self.numbers[driver].low, self.numbers[driver].high])
            for driver in self._uncertain
        }
        return self._rows((f"{self.name}, at its lows", f"{self.name}, at its highs") if ends else (), ends)

    def draw(self, uniforms: Floats) -> Floats:
        """From uniforms (draws, dimensions). A linear model's draws can be negative."""
        drawn = {d: self.numbers[d].quantile(u) for d, u in zip(self._uncertain, uniforms.T[1:], strict=True)}
        forecast = self.model.forecast(self._rows(("",) * (len(uniforms) if drawn else 1), drawn))
        normal = ndtri(uniforms[:, 0])
        if isinstance(self.model.spread, ProportionalSpread):
            return _lognormal(forecast.centre, forecast.scale, normal)
        return forecast.at(np.interp(normal, *self._error_quantiles))

    @property
    def error_is_held(self) -> bool:
        """Whether its error is a Student t, which is held at `ERROR_TAIL`."""
        return not isinstance(self.model.spread, ProportionalSpread)

    @cached_property
    def _uncertain(self) -> list[str]:
        return [
            d for d in self.model.drivers if d in self.numbers and self.numbers[d].low < self.numbers[d].high
        ]

    @cached_property
    def _error_quantiles(self) -> tuple[Floats, Floats]:
        """Normal deviates and the matching t deviates, since inverting t for each draw is far slower."""
        normal = np.linspace(ndtri(ERROR_TAIL), -ndtri(ERROR_TAIL), 1025)
        return normal, stdtrit(self.model.spread.df, ndtr(normal))

    def _rows(self, names: tuple[str, ...], varied: Mapping[str, Floats]) -> Rows:
        numbers = {driver: np.full(len(names), value.likely) for driver, value in self.numbers.items()}
        labels = {driver: np.full(len(names), label) for driver, label in self.categories.items()}
        return Rows(names, {**numbers, **varied}, labels)


def _lognormal(mean: Floats, sd: Floats, normal: Floats) -> Floats:
    """An error in proportion to the cost is skewed, and cannot take it below zero."""
    variance = np.log1p((sd / np.where(mean == 0, 1.0, mean)) ** 2)
    return np.asarray(mean * np.exp(np.sqrt(variance) * normal - variance / 2))


Element: TypeAlias = StatedElement | ModelledElement
