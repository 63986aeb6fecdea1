"""The files that a tab can hold, one to a slot."""

from dataclasses import dataclass

from costgrade.io.layout.build import RowKind


@dataclass(frozen=True)
class Slot:
    name: str
    label: str
    hint: str
    is_table: bool = True
    rows: RowKind = "observed"


SLOTS = {
    slot.name: slot
    for slot in (
        Slot("table", "Past programmes", "A row for each programme, with its drivers and its cost."),
        Slot("new", "More rows to estimate", "Optional. Columns are matched by name.", rows="to estimate"),
        Slot("index", "Price index", "A column of years, and one of price levels or multipliers."),
        Slot("model", "Saved model", "A model that you downloaded earlier.", is_table=False),
        Slot(
            "scheme",
            "Scheme",
            "A row for each indicator, with its cuts under headers such as I|II.",
            rows="indicators",
        ),
        Slot("subjects", "Subjects", "A row for each system, with a column for each indicator."),
        Slot("candidates", "Candidates", "A row for each design, with its drivers and its indicators."),
    )
}
