"""Costs that are counted in work, and so have no dollar year."""

from costgrade.core.text import words
from costgrade.cost.dataset import Money

_WORK = {"effort", "fte", "h", "hr", "hrs", "manhours", "hour", "hours", "days", "weeks", "months", "years"}
_MONEY = {"/", "per", "rate", "dollars", "euros", "pounds", "usd", "eur", "gbp"}


def is_effort(money: Money, cost_name: str = "") -> bool:
    """By the unit or, if there is none, by the cost's header. A cost per hour is money."""
    said = set(words(money.unit or cost_name))
    return bool(said & _WORK) and not said & _MONEY and not money.prices
