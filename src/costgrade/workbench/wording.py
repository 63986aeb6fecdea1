"""Remedies that name an option of the command line, in terms of the page's controls."""

import re

PHRASES = {
    "Name the cost column with --cost.": "Choose the cost column.",
    "leave the row out with --exclude.": "untick the row.",
    "see what --exclude does.": "see what unticking the row does.",
    "leave it out with --ignore.": "untick its column.",
    "name it in --drivers to": "tick its column to",
    "Name fewer drivers with --drivers,": "Untick some drivers,",
    "or try --drivers": "or try ticking only",
    "--index, after saving it as": "Replace, after saving it as",
    "or drop --unit.": "or clear the unit of cost.",
    "drop --year and --index.": "clear the column of dollar years and the price index.",
    "and give --year and --index.": "and a price index.",
    "or use --form linear.": "or choose the linear form.",
    "leave the column out with --ignore.": "tick it under Columns to ignore.",
    "or use --for": "or try What if",
    "Make one with: costgrade estimate TABLE --save MODEL.json": "Download one from Estimate.",
}


def for_the_page(text: str) -> str:
    for phrase, replacement in PHRASES.items():
        text = text.replace(phrase, replacement)
    return re.sub(r"(?<=Choose )(one|another) with --[a-z-]*sheet", r"\1 under Worksheet", text)
