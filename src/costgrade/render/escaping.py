"""Users' text stays text."""

from html import escape

from costgrade.core.text import strip_controls


def as_text(text: str) -> str:
    """Safe between tags and inside a quoted attribute."""
    return escape(strip_controls(text))
