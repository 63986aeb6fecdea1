"""What an Excel number format says about the numbers that it shows."""

import re
from functools import lru_cache

from costgrade.io.formats.units import CURRENCY, MEASURE, SCALE

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


@lru_cache(maxsize=256)
def display_of(number_format: str) -> tuple[str, int]:
    """The stored number's sign or unit, and what it is divided by for show: each trailing comma is a thousand."""
    digits = _LITERAL.sub("", number_format)
    # A quoted or escaped per cent sign is only a label: the number is not shown a hundred times larger.
    if "%" in digits:
        return "%", 1
    shown = re.sub(r"[_*].|\[(?:\$([^-\]]*))?[^\]]*\]", lambda found: found[1] or "", number_format)
    words = re.sub(r'[\\"]', "", shown.partition(";")[0])
    currency = found[0] if (found := re.search(CURRENCY, words)) else ""
    if commas := re.search(r"[0#?](,+)(?![,0#?])", digits):
        return currency, 1000 ** len(commas[1])
    label = re.search(rf"[0#?] ?({SCALE}|{MEASURE}) ?(?:{CURRENCY})? *$", words)
    return currency + (label[1] if label else ""), 1
