"""Where a scheme, a sheet of subjects or a panel came from."""

from dataclasses import dataclass
from pathlib import Path

from costgrade.core.notices import Notice
from costgrade.core.provenance import Fingerprint


@dataclass(frozen=True)
class Origin:
    """The files read, what reading them noticed, and whether any of them is made up."""

    inputs: tuple[Fingerprint, ...] = ()
    notices: tuple[Notice, ...] = ()
    illustrative: bool = False
    sources: tuple[Path, ...] = ()

    def __add__(self, other: "Origin") -> "Origin":
        return Origin(
            tuple(dict.fromkeys(self.inputs + other.inputs)),
            self.notices + other.notices,
            self.illustrative or other.illustrative,
            self.sources + other.sources,
        )

    def passed_on(self, sources: tuple[Path, ...]) -> "Origin":
        """For a scheme derived from these files, which must not be saved over them."""
        return Origin(self.inputs, (), self.illustrative, self.sources + sources)

    @property
    def all_notices(self) -> tuple[Notice, ...]:
        """The notices, led by the label that every output from made-up inputs carries."""
        message = "The inputs are illustrative: they are made up, and describe no real system or panel."
        return (Notice("illustrative", message, "note"), *self.notices) if self.illustrative else self.notices
