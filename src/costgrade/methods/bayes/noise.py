"""How costs scatter about the equation: mostly a little, sometimes more, and now and then by mistake."""

import numpy as np

from costgrade.core.arrays import Floats

# Ordinary rows, unusual rows and stray values.
CHANCES = np.array([0.75, 0.24, 0.01])
_RATIOS = np.array([1.0, 4.0, 100.0])
STRAY = 2

_USUAL_LOG_NOISE, _LOG_NOISE_SD = np.log(0.2), 1.2
_CHANCE_OF_FORMULA = 0.01
# The least noise considered, as a share of the costs' own spread.
LEAST_NOISE = 1e-4


def error_variances(log_noise: Floats) -> Floats:
    """(3, s), for the three kinds of row at each of s noise levels."""
    return np.asarray(_RATIOS[:, None] * np.exp(2 * log_noise))


def genuine_variance(log_noise: Floats) -> Floats:
    """The variance of a row that is not a stray value."""
    return np.asarray(CHANCES[:STRAY] @ error_variances(log_noise)[:STRAY] / CHANCES[:STRAY].sum())


def log_noise_prior(log_noise: Floats) -> Floats:
    """Log-normal, with a floor for tables whose costs came from a formula."""
    usual = np.exp(-(((log_noise - _USUAL_LOG_NOISE) / _LOG_NOISE_SD) ** 2) / 2)
    return np.asarray(np.log(usual + _CHANCE_OF_FORMULA * (log_noise < _USUAL_LOG_NOISE) + 1e-12))


def likeliest_log_noise(x: Floats, y: Floats) -> float:
    """From least-squares residuals, by expectation-maximisation. Only for many more rows than columns."""
    coefficients, _, rank, _ = np.linalg.lstsq(x, y)
    squared = (y - x @ coefficients) ** 2 * len(y) / (len(y) - rank)
    least = (LEAST_NOISE * y.std()) ** 2
    noise = max(squared.mean(), least)
    for _ in range(20):
        variances = error_variances(np.log([noise]) / 2)
        log_shares = np.log(CHANCES[:, None]) - (np.log(variances) + squared / variances) / 2
        shares = np.exp(log_shares - log_shares.max(axis=0))
        genuine = (shares / shares.sum(axis=0))[:STRAY]
        noise = max((genuine * squared / _RATIOS[:STRAY, None]).sum() / genuine.sum(), least)
    return float(np.log(noise) / 2)
