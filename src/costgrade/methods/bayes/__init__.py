"""The default method: the average of every plausible power law, which is again one power law."""

from costgrade.core.parameters import Parameters
from costgrade.methods.bayes.doubts import contradicted_beliefs, doubted_rows
from costgrade.methods.bayes.equation import posterior_equation
from costgrade.methods.method import Fit, Method, Problem
from costgrade.methods.workings import Posterior


def fit(problem: Problem, parameters: Parameters) -> Fit:
    equation = posterior_equation(problem)
    variation = equation.effects**2
    shares = variation / (variation.sum() or 1)
    importance = {term.label: float(share) for term, share in zip(problem.terms, shares, strict=True)}
    return Fit(
        equation.line,
        spread=equation.spread,
        workings=Posterior(importance, equation.doubt.tolist()),
        notices=(*doubted_rows(problem, equation), *contradicted_beliefs(problem)),
    )


METHOD = Method(
    "bayes", "Bayesian average of the plausible equations", Parameters, fit, inference="posterior"
)
