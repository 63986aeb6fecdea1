"""The grading rules by name. A new rule is one file and one entry here."""

from typing import Any

from costgrade.core.errors import CostgradeError
from costgrade.core.text import listing
from costgrade.grading import hopfield, max_certainty, ordinal
from costgrade.grading.rule import Rule

_ALL: tuple[Rule[Any], ...] = (ordinal.RULE, max_certainty.RULE, hopfield.RULE, ordinal.WORST)
RULES = {rule.name: rule for rule in _ALL}
DEFAULT_RULE = ordinal.RULE.name


def find_rule(name: str) -> Rule[Any]:
    if name not in RULES:
        raise CostgradeError(
            "unknown-rule", f"There is no rule '{name}'.", f"The rules are {listing(RULES)}."
        )
    return RULES[name]
