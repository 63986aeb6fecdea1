"""From a study to the screen and to files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from costgrade.cli import options
from costgrade.cli.terminal import show
from costgrade.core.text import plain
from costgrade.cost.model import Model
from costgrade.io.files import FilePath, check_outputs, write_files
from costgrade.studies.result import Result
from costgrade.views import layout_of


@dataclass(frozen=True)
class Outputs:
    """Where a command was asked to put its result."""

    as_json: bool = False
    details: bool = False
    save: Path | None = None
    report: Path | None = None
    excel: Path | None = None

    def check(self, *inputs: FilePath | None) -> None:
        """Before the work, so that nobody waits for a result that cannot be kept."""
        wanted = [(self.save, ".json"), (self.report, ".html"), (self.excel, ".xlsx")]
        check_outputs([(path, suffix) for path, suffix in wanted if path], filter(None, inputs))

    def deliver(self, result: Result, model: Model | None = None, explain: Sequence[str] = ()) -> None:
        """`model` is what --save writes, and `explain` names the graded subjects to explain in full."""
        self.check(*result.sources)
        files: dict[FilePath, bytes] = {}
        if self.save and model:
            from costgrade.io.models import encode_model, saving_notices

            files[self.save] = encode_model(model)
            shown = replace(result, notices=(*result.notices, *saving_notices(model)))
        else:
            shown = result
        if self.report:
            from costgrade.report import render_report

            files[self.report] = render_report(result, explain).encode()
        if self.excel:
            from costgrade.render.excel import render_workbook

            files[self.excel] = render_workbook(result)
        write_files(files)
        if self.as_json:
            click.echo(shown.to_json())
        else:
            show(layout_of(shown, explain), details=self.details)
        for path in files:
            click.echo(f"Wrote {plain(str(path))}", err=self.as_json)


_FILE_OPTIONS = {
    "save": ("MODEL.json", "Save the fitted model."),
    "report": ("REPORT.html", "Write a self-contained report."),
    "excel": ("BOOK.xlsx", "Write a workbook."),
}


def with_outputs(*files: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add --json, --details and the named file options, and hand them to the command as `outputs`."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def command(**given: Any) -> None:
            outputs = Outputs(**{key: given.pop(key) for key in ("as_json", "details", *files)})
            function(outputs=outputs, **given)

        command = options.details(options.as_json(command))
        for name in reversed(files):
            metavar, text = _FILE_OPTIONS[name]
            command = click.option(f"--{name}", type=options.FILE, metavar=metavar, help=text)(command)
        return command

    return decorate
