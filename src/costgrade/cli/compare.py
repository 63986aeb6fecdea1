from pathlib import Path
from typing import Any

import click

from costgrade.cli import fit_options, options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.cli.terminal import progress_bar
from costgrade.cost.methods.recipe import DEFAULT_FORM
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.terms import FORMS
from costgrade.studies.compare import compare


@click.command("compare", epilog=fit_options.methods_help())
@click.argument("table", type=options.FILE)
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(METHODS)),
    multiple=True,
    metavar="NAME",
    help="Run only this method. Repeatable.",
)
@click.option(
    "--form",
    type=click.Choice(FORMS),
    multiple=True,
    default=[DEFAULT_FORM],
    show_default=True,
    help="Repeatable.",
)
@fit_options.shared
@with_outputs("report")
def command(table: Path, outputs: Outputs, **given: Any) -> None:
    """Put every method through the same validation."""
    outputs.check(table, given["new"], given["index"])
    with progress_bar() as progress:
        result = compare(table, progress=progress, **given)
    outputs.deliver(result)
