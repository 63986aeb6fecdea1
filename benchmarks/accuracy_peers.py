"""General-purpose regressors from scikit-learn, given the logged, standardised columns that our methods get."""

import warnings

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel
from sklearn.linear_model import ARDRegression, BayesianRidge, LassoCV, LinearRegression, RidgeCV

from costgrade.core.terms import term_values
from costgrade.methods.design import make_design
from costgrade.methods.scaling import standard_scaler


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


def peer_estimates(name, training, rows, levels):
    """Each row's estimate, and its range at each level where the peer gives a standard deviation."""
    design = make_design(training, "power")
    scaler = standard_scaler(design.x)
    new = scaler(term_values(design.terms, rows))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(over="ignore"):
        peer = PEERS[name]().fit(scaler(design.x), design.y)
        if not isinstance(peer, _WITH_RANGES):
            return np.exp(peer.predict(new)), None
        mean, sd = peer.predict(new, return_std=True)
        widths = [ndtri((1 + level) / 2) * sd for level in levels]
        return np.exp(mean), [(np.exp(mean - width), np.exp(mean + width)) for width in widths]
