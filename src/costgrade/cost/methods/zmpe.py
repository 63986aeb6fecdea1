"""Zero-bias minimum percentage error: the least squared percentage errors among fits whose errors sum to zero.

Every form can be multiplied by a constant, so the constraint is met by dividing the ratios of actual to fitted
cost by their mean. It costs a degree of freedom; see Hu, "Generalized Degrees of Freedom", 2015.
"""

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.parameters import Parameters
from costgrade.cost.methods.method import Method, MethodOutput, Problem
from costgrade.cost.methods.proportional import Criterion, fit_proportional
from costgrade.cost.terms import FORMS


def _loss(ratios: Floats) -> float:
    errors = ratios / ratios.mean() - 1
    return float(errors @ errors)


def _linearise(ratios: Floats, gradient: Floats) -> tuple[Floats, Floats]:
    unbiased = ratios / ratios.mean()
    centred = gradient - unbiased @ gradient / len(ratios)
    # A parameter that only scales the curve has no effect, and its rounding must not pass for one.
    centred[:, np.ptp(gradient, axis=0) == 0] = 0
    return unbiased[:, None] * centred, unbiased - 1


def fit(problem: Problem, parameters: Parameters) -> MethodOutput:
    return fit_proportional(problem, Criterion("zmpe", _loss, _linearise, constraints=1))


METHOD = Method(
    "zmpe", "Minimum percentage error with zero bias", Parameters, fit, inference="proportional", forms=FORMS
)
