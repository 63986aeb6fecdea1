from pathlib import Path
from typing import Any

import click

from costgrade.cli import grading_options, options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.studies.trade import trade


@click.command("trade")
@click.argument("model", type=options.FILE)
@click.argument("scheme", type=options.FILE)
@click.argument("candidates", type=options.FILE)
@options.budget
@options.level
@grading_options.rule
@options.parameters
@grading_options.ignore
@options.sheet
@grading_options.scheme_sheet
@options.seed
@with_outputs("report")
def command(model: Path, scheme: Path, candidates: Path, outputs: Outputs, **given: Any) -> None:
    """Set cost against grade for candidate designs.

    CANDIDATES has a row for each design, with the drivers of the saved MODEL and the indicators of SCHEME.
    """
    outputs.check(model, scheme, candidates)
    outputs.deliver(trade(model, scheme, candidates, **given))
