from pathlib import Path
from typing import Any

import click

from costgrade.cli import fit_options, options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.cli.terminal import progress_bar
from costgrade.cost.methods.recipe import DEFAULT_FORM
from costgrade.cost.methods.registry import DEFAULT_METHOD, METHODS
from costgrade.cost.terms import FORMS
from costgrade.studies.estimate import estimate


@click.command("estimate", epilog=fit_options.methods_help())
@click.argument("table", type=options.FILE)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default=DEFAULT_METHOD,
    show_default=True,
    metavar="NAME",
    help="See below.",
)
@click.option(
    "--form",
    type=click.Choice(FORMS),
    default=DEFAULT_FORM,
    show_default=True,
    help="The last two are for mupe and zmpe.",
)
@fit_options.shared
@click.option(
    "--compare/--no-compare", default=None, help="Run the other methods too. By default only for a report."
)
@with_outputs("save", "report", "excel")
def command(table: Path, compare: bool | None, outputs: Outputs, **given: Any) -> None:
    """Fit past programmes and estimate new ones.

    TABLE has a row for each programme. Rows with an empty cost are the ones to estimate.
    """
    outputs.check(table, given["new"], given["index"])
    with progress_bar() as progress:
        result = estimate(
            table, compare=bool(outputs.report) if compare is None else compare, progress=progress, **given
        )
    outputs.deliver(result, result.fitted)
