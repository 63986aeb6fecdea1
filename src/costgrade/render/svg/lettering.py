"""How much room text takes. The reader's font is unknown, so these allow for a wide one."""

from itertools import accumulate
from unicodedata import east_asian_width

SIZE = 12
_NARROW = frozenset(" .,:;'|!()[]/-fijlrtI")
_BROAD = frozenset("%@mwMW…<>=+^~#&")


def text_width(text: str, size: float = SIZE) -> float:
    return size * sum(map(_ems, text))


def shorten(text: str, width: float, size: float = SIZE) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    if text_width(text, size) <= width + 0.01:
        return text
    room = width / size - _ems("…")
    head = sum(used <= 0.6 * room for used in accumulate(map(_ems, text)))
    tail = sum(used <= 0.4 * room for used in accumulate(map(_ems, reversed(text))))
    return f"{text[:head].rstrip()}…{text[len(text) - tail :].lstrip()}"


def _ems(character: str) -> float:
    if character in _NARROW:
        return 0.36
    if character in _BROAD or east_asian_width(character) in "WF":
        return 1.0
    return 0.7 if character.isupper() else 0.62
