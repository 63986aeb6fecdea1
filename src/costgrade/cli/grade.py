import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from costgrade.cli import grading_options, options
from costgrade.cli.deliver import Outputs, with_outputs
from costgrade.core.parameters import describe_parameters
from costgrade.grading.registry import RULES
from costgrade.studies.grade import WEIGHT_CHANGE, grade

_RULES_HELP = "\n\n".join(
    f"{rule.name}: {rule.summary}. --set takes {', '.join(describe_parameters(rule.parameters))}."
    for rule in RULES.values()
)


@click.command("grade", epilog=_RULES_HELP)
@click.argument("scheme", type=options.FILE)
@click.argument("subjects", type=options.FILE)
@grading_options.rule
@options.parameters
@click.option("--compare", is_flag=True, help="Show every rule's grade side by side.")
@click.option("--explain", multiple=True, metavar="NAME", help="A subject to explain in full. Repeatable.")
@click.option(
    "--weight-change",
    type=float,
    default=WEIGHT_CHANGE,
    show_default=True,
    help="How far each weight may move when testing whether a grade survives.",
)
@grading_options.ignore
@options.sheet
@grading_options.scheme_sheet
@options.seed
@with_outputs("report", "excel")
def command(scheme: Path, subjects: Path, explain: tuple[str, ...], outputs: Outputs, **given: Any) -> None:
    """Grade subjects against a scheme.

    SCHEME has a row for each indicator, with its cuts under headers such as I|II. SUBJECTS has a column of
    names, then one for each indicator. They may be two sheets of one workbook: name it twice.
    """
    outputs.check(scheme, subjects)
    result = grade(scheme, subjects, **given)
    chosen = "".join(f" --explain {shlex.quote(name)}" for name in explain)
    outputs.deliver(replace(result, command=result.command + chosen), explain=explain)
