"""Minimum unbiased percentage error: least squares, reweighted by 1 / fitted² until nothing changes.

Its fixed point minimises the Gamma deviance, which lets every step be checked. See Hu and Smith, "Why ZMPE When
You Can MUPE?", 2007.
"""

import numpy as np

from costgrade.core.parameters import Parameters
from costgrade.cost.methods.method import Method, MethodOutput, Problem
from costgrade.cost.methods.proportional import Criterion, fit_proportional
from costgrade.cost.terms import FORMS

_CRITERION = Criterion(
    "mupe",
    loss=lambda ratios: float(np.sum(ratios - 1 - np.log(ratios))),
    linearise=lambda ratios, gradient: (gradient, ratios - 1),
    constraints=0,
)


def fit(problem: Problem, parameters: Parameters) -> MethodOutput:
    return fit_proportional(problem, _CRITERION)


METHOD = Method(
    "mupe", "Minimum unbiased percentage error", Parameters, fit, inference="proportional", forms=FORMS
)
