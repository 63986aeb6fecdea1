"""The posterior of a linear model in which every prior and every error is normal, for many settings at once."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats


@dataclass(frozen=True)
class Normal:
    """For s settings, the means and variances (s, d + n) of d coefficients and then of n fitted values.

    The coefficients' covariance is diag(`diagonal`) + `left` @ `right`, which is never formed for a wide table.
    `log_determinant` (s,) is that of its inverse.
    """

    means: Floats
    variances: Floats
    log_determinant: Floats
    diagonal: Floats
    left: Floats
    right: Floats

    def covariance(self, weights: Floats) -> Floats:
        """The weighted sum over the settings, (d, d)."""
        product = np.tensordot(weights[:, None, None] * self.left, self.right, axes=([0, 2], [0, 1]))
        return np.asarray(np.diag(weights @ self.diagonal) + product)


def solve_normal(x: Floats, precision: Floats, shift: Floats) -> Normal:
    """x is (n, d). Each coefficient, then each row, has a precision, and a shift: its mean times that."""
    rows, width = x.shape
    return (_by_rows if width > 1.5 * rows else _by_coefficients)(x, precision, shift)


def _by_coefficients(x: Floats, precision: Floats, shift: Floats) -> Normal:
    width = x.shape[1]
    weighted = x * np.sqrt(precision[:, width:, None])
    information = weighted.mT @ weighted  # a matrix times itself takes half the work
    _diagonal(information)[:] += precision[:, :width]
    lower = np.asarray(np.linalg.cholesky(information))
    root = _inverse(lower)
    mean = (root.mT @ (root @ (shift[:, :width] + shift[:, width:] @ x)[..., None]))[..., 0]
    at_rows = x @ root.mT
    return Normal(
        np.hstack([mean, mean @ x.T]),
        np.hstack([np.einsum("sij,sij->sj", root, root), np.vecdot(at_rows, at_rows)]),
        2 * np.log(_diagonal(lower)).sum(axis=1),
        np.zeros_like(mean),
        root.mT,
        root,
    )


def _by_rows(x: Floats, precision: Floats, shift: Floats) -> Normal:
    """The same through n × n matrices (Woodbury's identity)."""
    width = x.shape[1]
    variance, centre = 1 / precision, shift / precision
    prior, noise = variance[:, :width], variance[:, width:]
    crossed = x * prior[:, None]
    between_rows = crossed @ x.T
    _diagonal(between_rows)[:] += noise
    lower = np.asarray(np.linalg.cholesky(between_rows))
    root = _inverse(lower)
    gain = root @ crossed
    surprise = root @ (centre[:, width:] - centre[:, :width] @ x.T)[..., None]
    mean = centre[:, :width] + (gain.mT @ surprise)[..., 0]
    return Normal(
        np.hstack([mean, centre[:, width:] - noise * (root.mT @ surprise)[..., 0]]),
        variance - np.hstack([(gain**2).sum(axis=1), noise**2 * (root**2).sum(axis=1)]),
        2 * np.log(_diagonal(lower)).sum(axis=1) + np.log(precision).sum(axis=1),
        prior,
        -gain.mT,
        gain,
    )


def _inverse(lower: Floats) -> Floats:
    """Of lower triangular matrices, by halves. NumPy's own inverse does several times the work."""
    half = lower.shape[1] // 2
    if half < 8:
        return np.asarray(np.linalg.inv(lower))
    inverse = np.zeros_like(lower)
    inverse[:, :half, :half] = first = _inverse(lower[:, :half, :half])
    inverse[:, half:, half:] = second = _inverse(lower[:, half:, half:])
    inverse[:, half:, :half] = -second @ lower[:, half:, :half] @ first
    return inverse


def _diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.asarray(np.einsum("sii->si", matrices))
