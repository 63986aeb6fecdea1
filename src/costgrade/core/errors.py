"""Errors that the user can act on."""

from costgrade.core.options import in_python, mentioned, worded
from costgrade.core.place import Place


class CostgradeError(ValueError):
    """Bad input.

    Attributes:
        code: A stable name for the kind of fault.
        problem: What is wrong.
        remedy: What to do about it.
        place: The file, sheet and cell, where there is one.
        options: The names of the options that the message mentions.
    """

    def __init__(self, code: str, problem: str, remedy: str = "", place: Place | None = None) -> None:
        super().__init__(code, problem, remedy, place)
        self.code, self.place = code, place
        self.problem, self.remedy = worded(problem, in_python), worded(remedy, in_python)
        self.advice = f"{problem} {remedy}".strip()
        self.options = mentioned(self.advice)

    @property
    def text(self) -> str:
        """The whole message, for a front end to word."""
        return f"{self.place}: {self.advice}" if self.place else self.advice

    def within(self, part: str, place: Place | None) -> "CostgradeError":
        """The same error as one of a larger input at `place`, of which `part` names the part at fault."""
        code, problem, remedy, own = self.args
        where = "" if own in (None, place) else f"{own}: "
        return type(self)(code, f"{part}: {where}{problem}", remedy, place)

    def __str__(self) -> str:
        return worded(self.text, in_python)


class CannotFitError(CostgradeError):
    """The table is sound, but this method cannot run on it."""
