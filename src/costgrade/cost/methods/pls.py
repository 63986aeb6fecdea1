"""Partial least squares on standardised drivers.

With one response, k components equal k steps of conjugate gradients on the normal equations (Wold, Ruhe, Wold
and Dunn, 1984). That needs no deflation, so every inner fold can share one copy of the data.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from costgrade.core.arrays import Floats, Ints
from costgrade.core.parameters import Parameters
from costgrade.cost.methods.method import Batch, Method, MethodOutput, Problem
from costgrade.cost.methods.scaling import centred_response, linear_estimates, standard_scaler
from costgrade.cost.methods.tuning import first_best, inner_folds, tuning_record

_MOST_TRIED = 10
# Once the squared gradient has fallen to this share of its start, the fold's rank is used up.
_EXHAUSTED = 1e-22
_CONSTANT_VARIANCE = 1e-12


class PlsParameters(Parameters, frozen=True):
    components: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="Number of components; by default cross-validated"),
    ] = None


def _components(z: Floats, y: Floats, training: Floats, count: int) -> Iterator[tuple[Floats, Floats]]:
    """Slopes on z (b, f, p) and every row's residual (b, f, n), after each of `count` components.

    z is (b, n, p); `training` (f, n) is 1 for the rows of each fold, which centres and scales for itself.
    """
    averaging = training / training.sum(axis=1, keepdims=True)
    mean = averaging @ z
    variance = averaging @ z**2 - mean**2
    per_sd = 1 / np.sqrt(np.where(variance > _CONSTANT_VARIANCE, variance, np.inf))
    residuals = y[:, None] - (y @ averaging.T)[..., None]
    transposed = np.ascontiguousarray(z.mT)
    slopes, direction = np.zeros_like(mean), np.zeros_like(mean)
    earlier = np.zeros((*mean.shape[:2], count, mean.shape[2]))
    previous = np.full(mean.shape[:2], np.inf)
    floor = _EXHAUSTED * z.shape[1] * np.vecdot(residuals * training, residuals)
    for component in range(count):
        gradient = (residuals * training) @ z * per_sd
        # Orthogonal to the earlier ones in theory; rounding undoes that unless it is enforced.
        basis = earlier[:, :, :component]
        gradient -= np.einsum("bfk,bfkp->bfp", np.vecdot(basis, gradient[:, :, None]), basis)
        squared = np.vecdot(gradient, gradient)
        alive = squared > floor
        kept = np.where(alive, squared, np.inf)
        earlier[:, :, component] = gradient / np.sqrt(kept)[..., None]
        direction = gradient + (squared / previous)[..., None] * direction
        previous = kept
        on_z = direction * per_sd
        scores = on_z @ transposed - np.vecdot(on_z, mean)[..., None]
        stride = (squared / np.where(alive, np.vecdot(scores * training, scores), np.inf))[..., None]
        slopes, residuals = slopes + stride * on_z, residuals - stride * scores
        yield slopes, residuals


def _solve(batch: Batch, parameters: PlsParameters) -> tuple[Floats, Ints, Floats | None]:
    """Slopes on standardised columns (b, p), the components used (b,), and the inner errors (b, tried)."""
    sets, rows, width = batch.x.shape
    z, (_, y) = standard_scaler(batch.x)(batch.x), centred_response(batch.y)
    errors = None
    if parameters.components:
        chosen = np.full(sets, max(min(parameters.components, width, rows - 1), 1))
    else:
        fold = inner_folds(batch)
        training = (fold != np.arange(fold.max() + 1)[:, None]).astype(float)
        tried = max(min(_MOST_TRIED, width, rows - 2), 1)
        missed = [residuals[:, fold, np.arange(rows)] for _, residuals in _components(z, y, training, tried)]
        errors = np.mean(np.square(missed), axis=2).T
        chosen = first_best(errors) + 1
    path = np.array([slopes[:, 0] for slopes, _ in _components(z, y, np.ones((1, rows)), chosen.max())])
    return path[chosen - 1, np.arange(sets)], chosen, errors


def held_out(batch: Batch, new: Floats, parameters: PlsParameters) -> Floats:
    return linear_estimates(batch, new, _solve(batch, parameters)[0])


def fit(problem: Problem, parameters: PlsParameters) -> MethodOutput:
    slopes, chosen, errors = _solve(problem.batch, parameters)
    return MethodOutput(
        standard_scaler(problem.x).line(problem.y.mean(), slopes),
        chosen={"components": int(chosen[0])},
        workings=None
        if errors is None
        else tuning_record("components", np.arange(1, errors.size + 1, dtype=float), errors[0]),
    )


METHOD = Method("pls", "Partial least squares", PlsParameters, fit, held_out)
