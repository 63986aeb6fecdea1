"""Options that several commands share."""

from pathlib import Path

import click

from costgrade.core.arrays import DEFAULT_SEED

FILE = click.Path(path_type=Path)


def key_values(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """The callback of a repeatable KEY=VALUE option."""
    pairs = {}
    for entry in given:
        key, _, value = entry.rpartition("=")
        if not key.strip():
            raise click.BadParameter(f"write it as {param.metavar}, not {entry!r}.")
        pairs[key.strip()] = value.strip()
    return pairs


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
details = click.option("--details", is_flag=True, help="Print all the workings.")
sheet = click.option("--sheet", metavar="NAME", help="The worksheet to read.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=DEFAULT_SEED, help="Seed of the random draws."
)
parameters = click.option(
    "--set",
    "parameters",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="A parameter of the method or rule. Repeatable.",
)
level = click.option(
    "--level",
    type=float,
    default=0.8,
    show_default=True,
    help="The share of outcomes that a range should hold.",
)
budget = click.option("--budget", type=float, help="Give the chance that this much is enough.")
