"""Things the user should know about a result that still stands."""

from dataclasses import dataclass, replace
from typing import Literal

from costgrade.core.options import Message, Wording, in_python, mentioned, worded
from costgrade.core.place import Place


@dataclass(frozen=True, repr=False)
class Notice:
    """A `warning` is a reason to doubt the result; a `note` says what was done.

    The `text` is whole by itself, remedy included, and may mention options. `place` lets a front end mark the cell.
    """

    code: str
    text: str
    severity: Literal["warning", "note"] = "warning"
    place: Place | None = None

    def __repr__(self) -> str:
        return f"<{self.severity} {self.code}: {self.message}>"

    @property
    def message(self) -> str:
        """The text, as Python users read it."""
        return worded(self.text, in_python)

    @property
    def options(self) -> tuple[str, ...]:
        return mentioned(self.text)

    def worded(self, wording: Wording) -> "Notice":
        return replace(self, text=worded(self.text, wording))

    def record(self) -> dict[str, object]:
        return {
            "code": self.code,
            "message": Message(self.text),
            "severity": self.severity,
            "place": self.place,
        }
