"""The command line: one small file per command."""

import click

from costgrade.core.errors import CostgradeError
from costgrade.core.options import on_command_line, worded
from costgrade.core.text import strip_controls
from costgrade.core.version import VERSION
from costgrade.render.terminal import use_unicode_streams
from costgrade.studies.registry import STUDIES, load_part

_COMMANDS = {
    "demo": "cli.demo:command",
    **{name: study.command for name, study in STUDIES.items() if study.command},
    "run": "cli.run:command",
    "serve": "cli.serve:command",
}


class _Commands(click.Group):
    """Imports a command only when it is asked for, and turns bad input into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_part(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        use_unicode_streams()
        try:
            return super().invoke(ctx)
        except CostgradeError as error:
            click.echo(f"Error: {strip_controls(worded(error.text, on_command_line))}", err=True)
            ctx.exit(2)
        except BrokenPipeError:
            raise  # the reader has seen enough, and click leaves quietly
        except OSError as error:
            raise click.ClickException(strip_controls(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="costgrade")
def main() -> None:
    """Estimate what a programme will cost, and grade how capable it is.

    New here? Run: costgrade demo
    """
