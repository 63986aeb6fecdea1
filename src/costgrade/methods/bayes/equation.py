"""From a training set to one equation and its spread."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.predictors import Line
from costgrade.core.spread import Spread
from costgrade.core.terms import LOGS_COST
from costgrade.methods.bayes.averaging import average
from costgrade.methods.bayes.prior import make_prior
from costgrade.methods.bayes.twins import find_twins
from costgrade.methods.method import Problem
from costgrade.methods.scaling import centred_response, standard_scaler

# However many rows there are, errors keep tails about as heavy as a Student t with this many degrees of freedom.
_MOST_DF = 12
# No real cost follows one law at every size. For each standard deviation that an estimate lies from the
# middle of the past costs, the law may be off by this share of the noise, whatever the number of rows.
_DRIFT = 0.25


@dataclass(frozen=True)
class Equation:
    """`effects` are the slopes per standard deviation of each term, and `doubt` is by row."""

    line: Line
    spread: Spread
    effects: Floats
    doubt: Floats


def posterior_equation(problem: Problem) -> Equation:
    rows, width = problem.x.shape
    scaler = standard_scaler(problem.x)
    z, spreads, offsets = scaler(problem.x), scaler.width.ravel(), scaler.offset.ravel()
    (level,), y = centred_response(problem.y)
    df = 1 / (1 / (rows + 1) + 1 / _MOST_DF)
    if not y.any():
        flat = np.zeros(width)
        return Equation(scaler.line(level, flat), Spread(df, 0.0, offsets.tolist(), []), flat, np.zeros(rows))

    unit = 1.0 if problem.form in LOGS_COST else y.std()
    twins = find_twins(problem, z, spreads)
    result = average(z, y / unit, make_prior(problem, z, twins))
    slopes = result.mean[:-1]
    # The approximation can leave a slope that is pressed against zero a hair on the wrong side.
    slopes = np.where(slopes * problem.beliefs.signs < 0, 0.0, slopes)
    drivers = [term.driver for term in problem.terms]
    covariance = result.covariance[:-1, :-1] + twins.doubt_about_shares(slopes, drivers)
    root, surest, least = _complete_square(covariance, result.covariance[-1, :-1], result.covariance[-1, -1])
    # A Student t's squared scale is less than its variance.
    scale = unit * np.sqrt(df / (df + 2))
    # Against the noise too, so that an equation which explains nothing has no direction to drift in.
    drift = _DRIFT * slopes * np.sqrt(result.noise / (result.noise + (z @ slopes).var()))
    spread = Spread(
        df,
        float(scale**2 * (result.noise + least)),
        (offsets + surest * spreads).tolist(),
        (scale * root / spreads).tolist(),
        (scale * drift / spreads).tolist(),
    )
    line = scaler.line(level + unit * result.mean[-1], unit * slopes)
    return Equation(line, spread, slopes, result.doubt)


def _complete_square(slopes: Floats, cross: Floats, level: float) -> tuple[Floats, Floats, float]:
    """Write the variance level + 2 cross·z + z' slopes z as least + |root (z - surest)|²."""
    variances, axes = np.linalg.eigh(slopes)
    kept = variances > 1e-13 * variances.max(initial=0)
    variances, axes = variances[kept], axes[:, kept]
    surest = -axes @ (cross @ axes / variances)
    return (axes * np.sqrt(variances)).T, surest, max(float(level + cross @ surest), 0.0)
