"""Users' text stays text."""

from html import escape

from costgrade.core.text import plain


def as_text(text: str) -> str:
    """Safe between tags and inside a quoted attribute."""
    return escape(plain(text))
