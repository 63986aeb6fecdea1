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


def mean_abs_pct_error(estimate: Floats, actual: Floats, weights: Floats | None = None) -> float:
    return float(np.average(np.abs(percent_errors(estimate, actual)), weights=weights))


def within(actual: Floats, lower: Floats, upper: Floats) -> Floats:
    """1 or 0. The allowance is for an exact fit, whose range has no width."""
    return ((lower <= actual * (1 + 1e-9)) & (actual * (1 - 1e-9) <= upper)).astype(float)


def score(
    actual: Floats, point: Floats, lower: Floats, upper: Floats, weights: Floats | None = None
) -> Scores:
    errors = percent_errors(point, actual)
    sizes = np.abs(errors)
    median = (
        np.median(sizes)
        if weights is None
        else np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf")
    )
    return Scores(
        mean_abs_pct_error=mean_abs_pct_error(point, actual, weights),
        median_abs_pct_error=float(median),
        pred_25=float(np.average(sizes <= 25, weights=weights)),
        bias_pct=float(np.average(errors, weights=weights)),
        range_coverage=float(np.average(within(actual, lower, upper), weights=weights)),
    )
