"""Errors that the user can act on."""

from costgrade.core.place import Place


class CostgradeError(ValueError):
    """Bad input: a stable code, what is wrong, what to do about it, and where."""

    def __init__(self, code: str, problem: str, remedy: str = "", place: Place | None = None) -> None:
        super().__init__(code, problem, remedy, place)
        self.code = code
        self.problem = problem
        self.remedy = remedy
        self.place = place

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.problem} {self.remedy}".strip()


class CannotFitError(CostgradeError):
    """The table is sound, but this method cannot run on it."""
