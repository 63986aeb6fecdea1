"""Options of the commands that fit a cost table."""

import csv
from collections.abc import Callable
from typing import Any, TypeVar

import click

from costgrade.cli import options
from costgrade.core.parameters import describe_parameters
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.validation.noise import DEFAULT_NOISE, DEFAULT_TRIALS
from costgrade.io.meaning.gaps import GAP_POLICIES

F = TypeVar("F", bound=Callable[..., Any])


def _names(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    """Split as a line of CSV, so that a header with a comma in it can be quoted."""
    names = [name.strip() for row in csv.reader(given, skipinitialspace=True) for name in row if name.strip()]
    return names if given else None


year = click.option("--year", metavar="COLUMN", help="The column that gives each cost's dollar year.")
index = click.option(
    "--index", type=options.FILE, metavar="TABLE", help="Price levels or multipliers, by year."
)
index_sheet = click.option("--index-sheet", metavar="NAME", help="The worksheet that holds the price index.")

_SHARED = [
    click.option("--for", "new", type=options.FILE, metavar="NEW", help="A table of more rows to estimate."),
    click.option(
        "--cost", metavar="COLUMN", help='The cost column. By default the one with "cost" in its header.'
    ),
    click.option(
        "--drivers", multiple=True, callback=_names, metavar="A,B", help="Candidate drivers. By default all."
    ),
    click.option(
        "--ignore", multiple=True, metavar="COLUMN", help="A column that is not a driver. Repeatable."
    ),
    click.option("--exclude", multiple=True, metavar="NAME", help="A programme to leave out. Repeatable."),
    click.option(
        "--gaps",
        type=click.Choice(GAP_POLICIES),
        help="Use past rows that lack a driver, inferring it (the default), or drop them as a textbook would.",
    ),
    click.option(
        "--group", metavar="COLUMN", help="Rows with one value here are lots or versions of one programme."
    ),
    click.option(
        "--as-given",
        multiple=True,
        metavar="COLUMN",
        help="A driver whose lone negative value, 0 or 9999 is real, and no code for a gap. Repeatable.",
    ),
    options.sheet,
    click.option(
        "--for-sheet",
        "new_sheet",
        metavar="NAME",
        help="The worksheet of rows to estimate, in NEW or else in TABLE.",
    ),
    options.parameters,
    click.option(
        "--sign",
        "signs",
        multiple=True,
        callback=options.key_values,
        metavar="DRIVER=+|-",
        help="State that a driver raises or lowers cost. Repeatable.",
    ),
    click.option(
        "--prior",
        "priors",
        multiple=True,
        callback=options.key_values,
        metavar="DRIVER=EXPONENT[:SD]",
        help="State the exponent that you expect, for bayes. Repeatable.",
    ),
    options.level,
    options.budget,
    click.option("--unit", metavar="TEXT", help="The unit of cost, if its header does not give it."),
    year,
    index,
    index_sheet,
    click.option("--base-year", type=int, metavar="YEAR", help="The year to bring costs to."),
    click.option(
        "--noise",
        type=float,
        is_flag=False,
        flag_value=DEFAULT_NOISE,
        metavar="[SHARE]",
        help=f"Refit with noise of this share of each column's range ({DEFAULT_NOISE} if not given).",
    ),
    click.option(
        "--noise-trials", default=DEFAULT_TRIALS, show_default=True, help="Refits in the noise test."
    ),
    options.seed,
]


def shared(command: F) -> F:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def methods_help() -> str:
    """Each method, with the keys that --set takes. The backspace stops click from rewrapping the lines."""
    lines = ["\b", "Methods, and their keys for --set:"]
    for method in METHODS.values():
        lines.append(f"  {method.name:<13} {method.summary}")
        for key, (default, description) in describe_parameters(method.parameters).items():
            lines.append(
                f"      {key:<11} {description}" + ("" if default is None else f" [{str(default).lower()}]")
            )
    return "\n".join(lines)
