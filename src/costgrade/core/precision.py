"""How precisely numbers were written down, judged from their own digits."""

import numpy as np

from costgrade.core.arrays import Floats

_MOST_DIGITS = 13


def significant_digits(values: Floats) -> Floats:
    """2 for 1200 and for 0.26, and 13 for a number that was never rounded. NaN for 0 and for NaN."""
    with np.errstate(invalid="ignore", divide="ignore"):
        mantissa = np.abs(values) / _leading_place(values)
    digits = np.where(np.isnan(mantissa), np.nan, float(_MOST_DIGITS))
    for count in range(_MOST_DIGITS - 1, 0, -1):
        scaled = mantissa * 10.0 ** (count - 1)
        digits[np.abs(scaled - np.rint(scaled)) <= 4e-15 * scaled] = count
    return digits


def last_place(values: Floats) -> Floats:
    """What each value's last digit counts: 100 for 1200, and 0.01 for 0.26."""
    return np.asarray(_leading_place(values) * 10.0 ** (1 - significant_digits(values)))


def rounding_error(column: Floats) -> Floats:
    """How far rounding may have moved each value, the column having fixed decimals or fixed significant digits."""
    if not np.nan_to_num(column).any():
        return np.zeros(len(column))
    by_digits = _leading_place(column) * 10.0 ** (1 - np.nanmax(significant_digits(column)))
    return np.asarray(np.fmax(by_digits, np.nanmin(last_place(column))) / 2)


def _leading_place(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(10.0 ** np.floor(np.log10(np.abs(values))))
