"""General-purpose regressors from scikit-learn, given the logged, standardised columns that our methods get."""

import statistics
import warnings
from dataclasses import replace

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel
from sklearn.linear_model import ARDRegression, BayesianRidge, LassoCV, LinearRegression, RidgeCV

from costgrade.cost.methods.design import make_design
from costgrade.cost.methods.scaling import standard_scaler
from costgrade.cost.terms import term_values


def _gaussian_process():
    kernel = ConstantKernel(0.1) * DotProduct() + ConstantKernel(0.1) * RBF(3.0) + WhiteKernel(0.1)
    return GaussianProcessRegressor(kernel, normalize_y=True)


PEERS = {
    "LassoCV": lambda: LassoCV(cv=5),
    "RidgeCV": lambda: RidgeCV(np.logspace(-3, 3, 25)),
    "BayesianRidge": BayesianRidge,
    "ARDRegression": ARDRegression,
    "GaussianProcess": _gaussian_process,
    "RandomForest": lambda: RandomForestRegressor(random_state=0),
    "LinearRegression": LinearRegression,
}
_WITH_RANGES = (BayesianRidge, ARDRegression, GaussianProcessRegressor)


def _filled(rows, training):
    """With the training median, or the commonest level, in each gap."""
    numbers, categories = dict(rows.numbers), dict(rows.categories)
    for name, values in {**training.numbers, **training.categories}.items():
        if (known := values[~training.missing(name)]).size:
            columns = numbers if name in numbers else categories
            usual = np.median(known) if name in numbers else statistics.mode(known.tolist())
            columns[name] = np.where(rows.missing(name), usual, columns[name])
    return replace(rows, numbers=numbers, categories=categories)


def peer_estimates(name, training, rows, levels):
    """Each row's estimate, and its range at each level where the peer gives a standard deviation."""
    design = make_design(replace(training, rows=_filled(training.rows, training.rows)), "power")
    rows = _filled(rows, training.rows)
    scaler = standard_scaler(design.x)
    new = scaler(term_values(design.terms, rows))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(over="ignore"):
        peer = PEERS[name]().fit(scaler(design.x), design.y)
        if not isinstance(peer, _WITH_RANGES):
            return np.exp(peer.predict(new)), None
        mean, sd = peer.predict(new, return_std=True)
        widths = [ndtri((1 + level) / 2) * sd for level in levels]
        return np.exp(mean), [(np.exp(mean - width), np.exp(mean + width)) for width in widths]
