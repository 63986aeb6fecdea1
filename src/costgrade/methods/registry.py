"""Every method, by name. Command choices, workbench forms and the contract tests all come from here."""

from typing import Any

from costgrade.methods import gram_schmidt, ols
from costgrade.methods.method import Method

METHODS: dict[str, Method[Any]] = {
    module.METHOD.name: module.METHOD
    for module in (
        gram_schmidt,
        ols,
    )
}
DEFAULT_METHOD = "gram-schmidt"
