"""What a numeric driver stands for, as far as its header and the cost's say. English headers only."""

import re
from enum import Enum, auto

from costgrade.core.text import PER_CENT, words
from costgrade.cost.dataset import Dataset


class Role(Enum):
    SIZE = auto()
    """More of it tends to cost more."""
    LEARNING = auto()
    """A place in a production run, or the quantity behind a unit cost: more of it tends to cost less."""
    QUANTITY = auto()
    """A quantity against a cost that may be of one unit or of them all."""
    CONDITION = auto()
    """An age, a ratio or a score, which says nothing of size and may go either way."""
    INFLATION = auto()
    """A date, against costs that have not been brought to one year's prices."""


_NUMBER = r"(no|nr|num|number|#)"
_PLACE_IN_RUN = re.compile(
    rf"\b(cum|cumulative|midpoint|(unit|lot|batch|hull|production) {_NUMBER})\b|^(lot|batch|unit)$"
    r"|\b(prior|previous) (units|quantity|production)\b"
)
_QUANTITY = re.compile(
    r"\b(quantity|qty|built|produced|procured|ordered|purchased|buy|(lot|batch|order|run|fleet) size)\b"
    rf"|\b(production|order|annual|sales) (run|rate|volume|units)\b|^(total |({_NUMBER}|n) (of )?)?units$"
)
_CONDITION = re.compile(
    r"\b(age|vintage|mileage|experience|exp|maturity|trl|readiness|heritage|reuse|reused|commonality"
    r"|ratio|share|fraction|percent|percentage|pct|efficiency|rank|bidders|competitors|discount|tolerance)\b"
)
_OF_ONE_UNIT = re.compile(r"\b(unit|each|per|average|avg|flyaway|auc|apuc|pauc)\b|/")
_OF_ALL_UNITS = re.compile(r"\b(total|lot|batch|order|contract|fleet|programme|program)\b")


def role_of(driver: str, dataset: Dataset) -> Role:
    """The role of one of the dataset's drivers."""
    if dataset.drivers[driver] == "date":
        return Role.CONDITION if dataset.money.base_year else Role.INFLATION
    header, cost = " ".join(words(driver)), " ".join(words(dataset.cost_name))
    if dataset.units.get(driver) in ("%", PER_CENT) or "%" in driver or _CONDITION.search(header):
        return Role.CONDITION
    if _PLACE_IN_RUN.search(header):
        return Role.LEARNING
    if not _QUANTITY.search(header):
        return Role.SIZE
    if _OF_ONE_UNIT.search(cost):
        return Role.LEARNING
    return Role.SIZE if _OF_ALL_UNITS.search(cost) else Role.QUANTITY


def counts_production(driver: str) -> bool:
    """Whether the header is that of a quantity or a place in a production run."""
    header = " ".join(words(driver))
    return bool(_PLACE_IN_RUN.search(header) or _QUANTITY.search(header))
