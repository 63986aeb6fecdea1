"""A control for each of a request's options, and the option's value from what was entered there."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from costgrade.studies.request import Field
from costgrade.workbench.form import Form, key
from costgrade.workbench.wording import label_of

_MOST_WHOLE = 2**32 - 1


@dataclass(frozen=True)
class Control:
    """`options` are its choices, or the table's headers if it names columns."""

    field: Field
    entry: str
    kind: Literal["menu", "tick", "ticks", "prose", "text", "number"]
    options: Sequence[str]

    @property
    def label(self) -> str:
        return f"{label_of(self.field.name)}{', %' * self._in_per_cent}"

    @property
    def placeholder(self) -> str:
        default = self.field.default
        return f"{default * (100 if self._in_per_cent else 1):g}" if isinstance(default, int | float) else ""

    @property
    def _in_per_cent(self) -> bool:
        return self.field.name == "level"

    def value(self, form: Form) -> object:
        """None stands for the default."""
        field, entry, text = self.field, self.entry, form.text(self.entry).strip()
        match self.kind:
            case "menu":
                return form.choice(entry, self.options, None)
            case "tick":
                return form.ticked(entry, field.default)
            case "ticks":
                return [each for each in self.options if form.ticked(f"{entry}/{key(each)}")]
            case "number" if self._in_per_cent:
                return form.share(entry)
            case "number" if int in field.kinds:
                return (
                    form.year(entry)
                    if field.option.metavar == "YEAR"
                    else form.whole_number(entry, 0, _MOST_WHOLE)
                )
            case "number":
                return form.number(entry, "%" if text.endswith("%") else None)
        if int in field.kinds and text.isdecimal():
            return form.whole_number(entry, 0, _MOST_WHOLE)
        if tuple in field.kinds:
            return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row] or None
        return text or None


def control_for(field: Field, slot: str, headers: Sequence[str]) -> Control:
    """Its entry belongs to the file in `slot`, whose `headers` these are."""
    entry, several = key(slot, field.name), tuple in field.kinds
    if field.option.metavar == "COLUMN":
        return Control(field, entry, "ticks" if several else "menu", headers)
    if field.option.choices:
        return Control(field, entry, "menu", field.option.choices)
    if bool in field.kinds:
        return Control(field, entry, "tick", ())
    if several or str in field.kinds:
        return Control(field, entry, "prose" if field.name == "notes" else "text", ())
    return Control(field, entry, "number", ())
