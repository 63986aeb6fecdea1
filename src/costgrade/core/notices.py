"""Things the user should know about a result that still stands."""

from typing import Literal

import msgspec

from costgrade.core.place import Place


class Notice(msgspec.Struct, frozen=True):
    """A `warning` is a reason to doubt the result; a `note` says what was done.

    The message is whole by itself, remedy included. `place` lets a front end mark the cell.
    """

    code: str
    message: str
    severity: Literal["warning", "note"] = "warning"
    place: Place | None = None
