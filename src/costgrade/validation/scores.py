"""How far a set of estimates is from the actual costs."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats


@dataclass(frozen=True)
class Scores:
    """Errors are in per cent of the actual cost, and a positive bias is an overestimate.

    `pred_25` is the share within 25%, and `range_coverage` the share inside their range.
    """

    mean_abs_pct_error: float
    median_abs_pct_error: float
    pred_25: float
    bias_pct: float
    range_coverage: float


def percent_errors(estimate: Floats, actual: Floats) -> Floats:
    return 100 * (estimate - actual) / actual


def mean_abs_pct_error(estimate: Floats, actual: Floats) -> float:
    return float(np.abs(percent_errors(estimate, actual)).mean())


def within(actual: Floats, lower: Floats, upper: Floats) -> Floats:
    """1 or 0. The allowance is for an exact fit, whose range has no width."""
    return ((lower <= actual * (1 + 1e-9)) & (actual * (1 - 1e-9) <= upper)).astype(float)


def score(actual: Floats, point: Floats, lower: Floats, upper: Floats) -> Scores:
    errors = percent_errors(point, actual)
    return Scores(
        mean_abs_pct_error=mean_abs_pct_error(point, actual),
        median_abs_pct_error=float(np.median(np.abs(errors))),
        pred_25=float(np.mean(np.abs(errors) <= 25)),
        bias_pct=float(errors.mean()),
        range_coverage=float(within(actual, lower, upper).mean()),
    )
