from pathlib import Path
from typing import Any

import click

from costgrade.cli import options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.studies.sensitivity import DEFAULT_STEP, sensitivity


@click.command("sensitivity")
@click.argument("model", type=options.FILE)
@click.argument("new", type=options.FILE)
@click.option("--step", default=DEFAULT_STEP, show_default=True, help="The share by which each driver moves.")
@options.level
@options.sheet
@with_outputs("report")
def command(model: Path, new: Path, outputs: Outputs, **given: Any) -> None:
    """Show how each driver moves an estimate."""
    outputs.check(model, new)
    outputs.deliver(sensitivity(model, new, **given))
