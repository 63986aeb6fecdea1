"""Ordinary least squares on every given driver, with the textbook prediction range."""

import numpy as np

from costgrade.core.parameters import Parameters
from costgrade.cost.methods.least_squares import column_notices, independent_columns, solve_centred
from costgrade.cost.methods.method import Method, MethodOutput, Problem
from costgrade.cost.predictors import Line
from costgrade.cost.spread import Spread


def fit(problem: Problem, parameters: Parameters) -> MethodOutput:
    used = independent_columns(problem, fixed=1, spare=1, method="ols")
    x = problem.x[:, used]
    intercept, solution = solve_centred(x, problem.y)
    rows = len(x)
    df = rows - len(used) - 1
    noise = float(solution.residuals @ solution.residuals) / df
    spread = Spread(
        df, noise * (1 + 1 / rows), x.mean(axis=0).tolist(), (np.sqrt(noise) * solution.root).tolist()
    )
    return MethodOutput(
        Line(intercept, solution.coefficients.tolist()),
        used,
        spread,
        # The PING factor.
        mean_factor=float(np.exp(min(df / rows * noise / 2, 700))) if problem.form == "power" else None,
        notices=column_notices(problem, used, len(used) + 1),
    )


METHOD = Method("ols", "Least squares on every driver", Parameters, fit, inference="least-squares")
