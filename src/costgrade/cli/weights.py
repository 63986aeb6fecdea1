from pathlib import Path
from typing import Any

import click

from costgrade.cli import grading_options, options
from costgrade.cli.terminal import show
from costgrade.render.excel.scheme import save_scheme
from costgrade.studies.weights import derive_weights
from costgrade.views.weights import layout


@click.command("weights")
@click.argument("scheme", type=options.FILE)
@click.option("--panel", type=options.FILE, metavar="FILE", help="Experts' ratings of what matters.")
@click.option(
    "--data", type=options.FILE, metavar="FILE", help="Three or more subjects, for entropy weights."
)
@grading_options.save
@grading_options.ignore
@options.sheet
@grading_options.scheme_sheet
@click.option("--panel-sheet", metavar="NAME", help="The worksheet that holds the ratings.")
@options.details
@options.as_json
def command(scheme: Path, save: Path | None, details: bool, as_json: bool, **choices: Any) -> None:
    """Derive a scheme's weights from experts, from data, or from both.

    The panel has a row for each group or indicator rated and a column for each expert. A rating is very low,
    low, medium, high or very high, or a cloud from 0 to 1 such as "0.7 0.05 0.01".
    """
    result = derive_weights(scheme, **choices)
    if save:
        save_scheme(result.scheme, save)
    if as_json:
        click.echo(result.to_json())
    else:
        show(grading_options.with_saving(layout(result), save), details=details)
