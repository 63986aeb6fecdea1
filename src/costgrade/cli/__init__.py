"""The command line: one small file per command."""

from importlib import import_module

import click

from costgrade.cli.terminal import use_unicode_streams
from costgrade.core.errors import CostgradeError
from costgrade.core.text import plain
from costgrade.core.version import VERSION

COMMANDS = (
    "demo",
    "estimate",
    "compare",
    "predict",
    "update",
    "sensitivity",
    "risk",
    "grade",
    "weights",
    "boundaries",
    "trade",
    "serve",
)


class _Commands(click.Group):
    """Imports a command only when it is asked for, and turns bad input into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"costgrade.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        use_unicode_streams()
        try:
            return super().invoke(ctx)
        except CostgradeError as error:
            click.echo(f"Error: {plain(str(error))}", err=True)
            ctx.exit(2)
        except BrokenPipeError:
            raise  # the reader has seen enough, and click leaves quietly
        except OSError as error:
            raise click.ClickException(plain(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="costgrade")
def main() -> None:
    """Estimate what a programme will cost, and grade how capable it is.

    New here? Run: costgrade demo
    """
