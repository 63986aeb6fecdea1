"""The default method: the average of every plausible power law, which is again one power law."""

from costgrade.core.parameters import Parameters
from costgrade.cost.methods.bayes.equation import posterior_equation
from costgrade.cost.methods.bayes.notices import doubted_rows
from costgrade.cost.methods.bayes.tails import tails_for_outliers
from costgrade.cost.methods.method import Method, MethodOutput, Problem
from costgrade.cost.methods.workings import Posterior


def fit(problem: Problem, parameters: Parameters) -> MethodOutput:
    equation = posterior_equation(problem)
    variation = equation.effects**2
    shares = variation / (variation.sum() or 1)
    importance = {term.label: float(share) for term, share in zip(problem.terms, shares, strict=True)}
    return MethodOutput(
        equation.line,
        spread=equation.spread,
        workings=Posterior(importance, equation.outlier_probability.tolist()),
        notices=tuple(doubted_rows(problem, equation)),
        tails=tails_for_outliers(
            problem.y - equation.line(problem.x),
            equation.outlier_probability,
            problem.groups,
            equation.spread,
        ),
    )


METHOD = Method(
    "bayes", "Bayesian average of the plausible equations", Parameters, fit, inference="posterior"
)
