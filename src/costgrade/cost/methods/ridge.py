"""Ridge regression on standardised drivers, its penalty chosen by closed-form leave-one-out."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from costgrade.core.arrays import Floats
from costgrade.core.parameters import Parameters
from costgrade.cost.methods.method import Batch, Method, MethodOutput, Problem
from costgrade.cost.methods.scaling import centred_response, linear_estimates, standard_scaler
from costgrade.cost.methods.tuning import first_best, tuning_record

PENALTIES = np.geomspace(1e3, 1e-3, 25)


class RidgeParameters(Parameters, frozen=True):
    penalty: Annotated[
        Annotated[float, Meta(ge=1e-9, le=1e12)] | None,
        Meta(description="Weight of the squared standardised slopes; by default cross-validated"),
    ] = None


def _solve(batch: Batch, penalties: Floats) -> tuple[Floats, Floats]:
    """The best penalty's slopes on standardised columns (b, p), and each penalty's error (b, penalties)."""
    u, singular, vt = np.linalg.svd(standard_scaler(batch.x)(batch.x), full_matrices=False)
    _, y = centred_response(batch.y)
    along = (y[:, None] @ u)[:, 0]
    kept = singular[..., None] ** 2 / (singular[..., None] ** 2 + penalties)
    residuals = y[..., None] - u @ (kept * along[..., None])
    leverage = 1 / y.shape[1] + u**2 @ kept
    errors = np.mean((residuals / (1 - leverage)) ** 2, axis=1)
    weights = along * singular / (singular**2 + penalties[first_best(errors), None])
    return (weights[:, None] @ vt)[:, 0], errors


def _penalties(parameters: RidgeParameters) -> Floats:
    return np.array([parameters.penalty]) if parameters.penalty else PENALTIES


def held_out(batch: Batch, new: Floats, parameters: RidgeParameters) -> Floats:
    return linear_estimates(batch, new, _solve(batch, _penalties(parameters))[0])


def fit(problem: Problem, parameters: RidgeParameters) -> MethodOutput:
    penalties = _penalties(parameters)
    slopes, errors = _solve(problem.batch, penalties)
    tuning = tuning_record("penalty", penalties, errors[0])
    return MethodOutput(
        standard_scaler(problem.x).line(problem.y.mean(), slopes),
        chosen={"penalty": tuning.chosen},
        workings=None if parameters.penalty else tuning,
    )


METHOD = Method("ridge", "Least squares with the slopes shrunk toward zero", RidgeParameters, fit, held_out)
