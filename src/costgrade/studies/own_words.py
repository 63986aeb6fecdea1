"""What the user has to say on a study: its title and notes."""

from typing import Annotated, NamedTuple, TypeAlias

from costgrade.studies.request import Option

Title: TypeAlias = Annotated[str | None, Option("Your own title for the report and the workbook.", "TEXT")]
Notes: TypeAlias = Annotated[str | None, Option("Ground rules and sources, for the reviewer.", "TEXT")]


class OwnWords(NamedTuple):
    title: str | None = None
    notes: str | None = None

    def record(self) -> dict[str, object]:
        return {key: text for key, text in self._asdict().items() if text}
