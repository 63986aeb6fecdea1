"""Options and output that the grading commands share."""

from dataclasses import replace
from pathlib import Path

import click

from costgrade.cli import options
from costgrade.grading.registry import DEFAULT_RULE, RULES
from costgrade.render.blocks import Layout

rule = click.option("--rule", type=click.Choice(list(RULES)), default=DEFAULT_RULE, show_default=True)
ignore = click.option(
    "--ignore",
    multiple=True,
    metavar="COLUMN",
    help="A column of numbers that is not an indicator. Repeatable.",
)
scheme_sheet = click.option("--scheme-sheet", metavar="NAME", help="The worksheet that holds the scheme.")
save = click.option(
    "--save", type=options.FILE, metavar="FILE", help="Write the new scheme, as .csv or .xlsx."
)


def with_saving(layout: Layout, path: Path | None) -> Layout:
    """The layout, with a line on where the new scheme went."""
    line = (
        f"The new scheme is in {path}."
        if path
        else "Nothing is saved yet: add --save FILE for the new scheme."
    )
    return replace(layout, summary=[*layout.summary, line])
