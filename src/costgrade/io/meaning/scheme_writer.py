"""A scheme as the table that `read_scheme` reads."""

import csv
import io
from collections.abc import Mapping
from typing import TypeAlias

from costgrade.grading.scheme import Scheme
from costgrade.io.meaning.grading_sheets import guarded

SchemeCell: TypeAlias = str | float


def scheme_rows(scheme: Scheme) -> list[list[SchemeCell]]:
    """The header, then the indicators, groups and grades. A column with nothing in it is left out."""
    records: list[Mapping[str, SchemeCell | None]] = [
        {
            "indicator": each.name,
            "group": "/".join(each.group),
            "weight": each.weight,
            "unit": each.unit,
            "scale": "log" if each.log else "",
            "start": each.start,
            **dict(zip(scheme.cut_headings, each.cuts, strict=True)),
            "end": each.end,
            "description": each.description,
            "illustrative": "yes" if scheme.origin.illustrative else "",
            **dict(each.notes),
        }
        for each in scheme.indicators
    ]
    records += [
        {
            "group": "/".join(each.path),
            "weight": each.weight,
            "description": each.description,
            **dict(each.notes),
        }
        for each in scheme.groups
    ]
    records += [
        {"grade": each.name, "description": each.description, **dict(each.notes)}
        for each in scheme.grades
        if each.description or each.notes
    ]
    filled = [
        {name: cell for name, cell in each.items() if cell is not None and cell != ""} for each in records
    ]
    order = ["indicator", "group", "weight", "unit", "scale", "start", *scheme.cut_headings, "end", "grade"]
    order += ["description", *(name for record in records for name in record)]
    header = [name for name in dict.fromkeys(order) if any(name in record for record in filled)]
    return [[*header], *([record.get(name, "") for name in header] for record in filled)]


def scheme_csv(scheme: Scheme) -> bytes:
    """UTF-8 with the mark that Excel needs to see it as such, and every digit of every number."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [guarded(cell) if isinstance(cell, str) else repr(float(cell)).removesuffix(".0") for cell in row]
        for row in scheme_rows(scheme)
    )
    return text.getvalue().encode("utf-8-sig")
