"""Every method, by name. Command choices, workbench forms and the contract tests all come from here."""

from typing import Any

from costgrade.cost.methods import (
    analogy,
    bayes,
    bp,
    gram_schmidt,
    mupe,
    ols,
    pls,
    rbf,
    ridge,
    stepwise,
    zmpe,
)
from costgrade.cost.methods.method import Method

METHODS: dict[str, Method[Any]] = {
    module.METHOD.name: module.METHOD
    for module in (
        bayes,
        gram_schmidt,
        stepwise,
        ols,
        pls,
        rbf,
        bp,
        ridge,
        analogy,
        mupe,
        zmpe,
    )
}
DEFAULT_METHOD = "bayes"
