from pathlib import Path
from typing import Any

import click

from costgrade.cli import options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.studies.model import load


@click.command("predict")
@click.argument("model", type=options.FILE)
@click.argument("new", type=options.FILE)
@options.level
@options.budget
@options.sheet
@with_outputs("report", "excel")
def command(model: Path, new: Path, outputs: Outputs, **given: Any) -> None:
    """Estimate from a saved model.

    Every row of NEW is estimated. Its columns are matched to the model's drivers by name.
    """
    outputs.check(model, new)
    outputs.deliver(load(model).predict(new, **given))
