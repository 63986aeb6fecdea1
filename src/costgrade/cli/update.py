from pathlib import Path
from typing import Any

import click

from costgrade.cli import fit_options, options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.studies.update import update


@click.command("update")
@click.argument("model", type=options.FILE)
@click.argument("rows", type=options.FILE)
@options.sheet
@fit_options.year
@fit_options.index
@fit_options.index_sheet
@with_outputs("save")
def command(model: Path, rows: Path, outputs: Outputs, **given: Any) -> None:
    """Teach a saved RBF network more programmes.

    ROWS has the model's drivers and its cost column. Say where the extended network goes with --save.
    """
    if not outputs.save:
        raise click.UsageError("Give --save, the file for the extended network.")
    outputs.check(model, rows, given["index"])
    result = update(model, rows, **given)
    outputs.deliver(result, result.model.fitted)
