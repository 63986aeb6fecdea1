from pathlib import Path
from typing import Any

import click

from costgrade.cli import grading_options, options
from costgrade.cli.terminal import show
from costgrade.render.excel.scheme import save_scheme
from costgrade.studies.boundaries import DEFAULT_GRADES, derive_boundaries
from costgrade.views.boundaries import layout


def _grades(ctx: click.Context, param: click.Parameter, given: str | None) -> int | list[str] | None:
    if given is None:
        return None
    return int(given) if given.isdecimal() else given.split(",")


@click.command("boundaries")
@click.argument("observed", type=options.FILE)
@click.option(
    "--grades",
    metavar="N|A,B,C",
    callback=_grades,
    help=f"How many grades, or their names, lowest first.  [default: {DEFAULT_GRADES}]",
)
@click.option(
    "--falling", multiple=True, metavar="COLUMN", help="A column in which smaller is better. Repeatable."
)
@click.option("--scheme", type=options.FILE, metavar="FILE", help="A scheme to keep, with new boundaries.")
@grading_options.save
@grading_options.ignore
@options.sheet
@grading_options.scheme_sheet
@options.as_json
def command(observed: Path, save: Path | None, as_json: bool, **choices: Any) -> None:
    """Derive grade boundaries from observed values.

    OBSERVED has a column of names, then one for each indicator. Each is cut into groups of equal count.
    """
    result = derive_boundaries(observed, **choices)
    if save:
        save_scheme(result.scheme, save)
    if as_json:
        click.echo(result.to_json())
    else:
        show(grading_options.with_saving(layout(result), save))
