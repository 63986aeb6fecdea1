"""The inputs and options that the grading studies share."""

from typing import Annotated, TypeAlias

from costgrade.grading.origin import Origin
from costgrade.grading.registry import RULES
from costgrade.grading.scheme import Scheme
from costgrade.grading.subjects import Subjects
from costgrade.io.files import HeldInput, InputFile
from costgrade.io.layout.reader import Source, table_file
from costgrade.io.meaning.scheme import read_scheme
from costgrade.io.meaning.scheme_writer import scheme_csv
from costgrade.studies.request import Option


def scheme_input(scheme: Source | Scheme) -> InputFile:
    if not isinstance(scheme, Scheme):
        return table_file(scheme)
    return HeldInput(
        _name(scheme.origin), b"", value=scheme, encode=lambda: InputFile("scheme.csv", scheme_csv(scheme))
    )


def subjects_input(subjects: Source | Subjects) -> InputFile:
    if not isinstance(subjects, Subjects):
        return table_file(subjects)
    columns = {"subject": subjects.names, **dict(zip(subjects.indicators, subjects.values.T, strict=True))}
    return HeldInput(_name(subjects.origin), b"", value=subjects, encode=lambda: table_file(columns))


def open_scheme(file: InputFile, sheet: str | None) -> Scheme:
    """A request's scheme, which is read unless the caller gave it ready-made."""
    held = getattr(file, "value", None)
    return held if isinstance(held, Scheme) else read_scheme(file, sheet=sheet)


def _name(origin: Origin) -> str:
    return origin.inputs[0].name if origin.inputs else "the data"


SchemeInput: TypeAlias = Annotated[
    InputFile, Option("A row for each indicator, with its cuts; or a result's scheme.", read=scheme_input)
]
SchemeSheet: TypeAlias = Annotated[str | None, Option("The worksheet that holds the scheme.", "NAME")]
RuleName: TypeAlias = Annotated[
    str, Option("How the indicators' evidence becomes a grade.", None, tuple(RULES))
]
NotIndicators: TypeAlias = Annotated[
    tuple[str, ...], Option("Columns of numbers that are not indicators.", "COLUMN")
]
