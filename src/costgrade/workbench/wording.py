"""Remedies that name an option of the command line, in terms of the page's controls."""

PHRASES = {
    "Name the cost column with --cost.": "Choose the cost column.",
    "leave the row out with --exclude.": "untick the row.",
    "see what --exclude does.": "see what unticking the row does.",
    "leave it out with --drivers.": "untick its column.",
    "name it in --drivers to": "tick its column to",
    "Name fewer drivers with --drivers,": "Untick some drivers,",
    "Choose one with --sheet.": "Choose one.",
    "Choose one with --scheme-sheet.": "Choose one.",
    "Choose another with --sheet.": "Choose another under Worksheet.",
    "Choose another with --scheme-sheet.": "Choose another under Worksheet.",
    "or use --form linear.": "or choose the linear form.",
    "leave the column out with --ignore.": "tick it under Columns to ignore.",
    "or use --for": "or try What if",
    "Make one with: costgrade estimate TABLE --save MODEL.json": "Download one from Estimate.",
}


def for_the_page(text: str) -> str:
    for phrase, replacement in PHRASES.items():
        text = text.replace(phrase, replacement)
    return text
