"""Users' text stays text."""

import re
from html import escape

# Control characters are not allowed in SVG, and direction marks would reorder the figures beside a name.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def as_text(text: str) -> str:
    """Safe between tags and inside a quoted attribute."""
    return escape(_CONTROLS.sub(" ", text))
