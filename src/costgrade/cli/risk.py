from pathlib import Path
from typing import Any

import click

from costgrade.cli import options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.cli.terminal import progress_bar
from costgrade.studies.risk import DEFAULT_DRAWS, roll_up


@click.command("risk")
@click.argument("plan", type=options.FILE)
@options.budget
@options.level
@click.option("--draws", default=DEFAULT_DRAWS, show_default=True, help="Simulated outcomes.")
@options.seed
@with_outputs("report")
def command(plan: Path, outputs: Outputs, **given: Any) -> None:
    """Roll uncertain elements up into one S-curve.

    PLAN is a TOML file of elements, each a three-point cost or a saved model with its drivers.
    costgrade demo writes an example.
    """
    outputs.check(plan)
    with progress_bar() as progress:
        result = roll_up(plan, progress=progress, **given)
    outputs.deliver(result)
