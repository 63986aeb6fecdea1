"""Remedies that name an option of the command line, in terms of the page's controls."""

import re

PHRASES = {
    "Name the cost column with --cost.": "Choose the cost column.",
    "leave the row out with --exclude.": "untick the row.",
    "see what --exclude does.": "see what unticking the row does.",
    "leave it out with --ignore.": "untick its column.",
    "name it in --drivers.": "tick its column.",
    "name them in --drivers.": "tick them.",
    "Leave it out with --ignore.": "Untick it.",
    "name the column in --as-given.": "say so under Gaps and related rows.",
    "give --gaps drop.": "leave the others out under Gaps and related rows.",
    "give --group a column": "choose, under Gaps and related rows, a column",
    "give --group.": "choose a column under Gaps and related rows.",
    "say so with --group.": "say so under Gaps and related rows.",
    "Name fewer drivers with --drivers,": "Untick some drivers,",
    "or try --drivers": "or try ticking only",
    "or drop --unit.": "or clear the unit of cost.",
    "drop --year and --index.": "clear the column of dollar years and the price index.",
    "and give --year, --index and --base-year.": "and fill in Dollar years.",
    "or use --form linear.": "or choose the linear form.",
    "leave the column out with --ignore.": "tick it under Columns to ignore.",
    "or use --for": "or try What if",
    "Make one with: costgrade estimate TABLE --save MODEL.json": "Download one from Estimate.",
}


def for_the_page(text: str) -> str:
    for phrase, replacement in PHRASES.items():
        text = text.replace(phrase, replacement)
    text = re.sub(r"say so with --sign .*?=[-+]\.", "say so under What you already know.", text)
    return re.sub(r"(?<=Choose )(one|another) with --[a-z-]*sheet", r"\1 under Worksheet", text)
