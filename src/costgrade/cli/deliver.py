"""From a result to the screen and to files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from costgrade.core.notices import Notice
from costgrade.core.options import on_command_line
from costgrade.core.text import pluralise, strip_controls
from costgrade.io.files import FilePath, check_outputs, write_files
from costgrade.io.folders import check_folder, made_folder
from costgrade.io.models import encode_model, saving_notices
from costgrade.render.excel import workbook_bytes
from costgrade.render.terminal import progress_bar, show
from costgrade.studies.result import Result
from costgrade.views import view_of


@dataclass(frozen=True)
class Saving:
    """What a command's --save writes. `encode` takes the result and the path, and gives the bytes and any notices.

    `suffix` is that of the content, unless the path chooses it. `reminder` is said if nothing is saved.
    """

    metavar: str
    help: str
    encode: Callable[[Any, Path], tuple[bytes, tuple[Notice, ...]]]
    suffix: str | None = None
    reminder: str = ""


def _scheme(result: Any, path: Path) -> tuple[bytes, tuple[Notice, ...]]:
    from costgrade.render.excel.scheme import scheme_bytes

    return scheme_bytes(result.scheme, path), ()


MODEL = Saving(
    "MODEL.json",
    "Save the fitted model.",
    lambda result, path: (encode_model(result.model.model_data), saving_notices(result.model.model_data)),
    ".json",
)
SCHEME = Saving(
    "FILE",
    "Write the new scheme, as .csv or .xlsx.",
    _scheme,
    reminder="Nothing is saved yet: add --save FILE for the new scheme.",
)


@dataclass(frozen=True)
class Outputs:
    """Where a command was asked to put its result."""

    as_json: bool = False
    details: bool = False
    saving: Saving | None = None
    save: Path | None = None
    report: Path | None = None
    excel: Path | None = None
    figures: Path | None = None

    def check(self, inputs: Iterable[Path], charts: Iterable[FilePath] = ()) -> None:
        """Before the work, so that nobody waits for a result that cannot be kept; and again with the `charts`."""
        wanted: list[tuple[FilePath | None, str]] = [(self.report, ".html"), (self.excel, ".xlsx")]
        if self.save and self.saving:
            wanted.insert(0, (self.save, self.saving.suffix or self.save.suffix.lower()))
        files = [(path, suffix) for path, suffix in wanted if path]
        check_outputs([*files, *((path, ".svg") for path in charts)], inputs)
        if self.figures:
            check_folder(self.figures, (path for path, _ in files))

    def deliver(self, result: Result) -> None:
        with progress_bar("Laying out the result"):
            files: dict[FilePath, bytes] = {}
            notices: tuple[Notice, ...] = ()
            if self.save and self.saving:
                files[self.save], notices = self.saving.encode(result, self.save)
            view = (
                view_of(result, on_command_line)
                if self.report or self.excel or self.figures or not self.as_json
                else None
            )
            if view and self.report:
                from costgrade.render.html import page_html

                files[self.report] = page_html(view).encode()
            if view and self.excel:
                files[self.excel] = workbook_bytes(view)
            charts: dict[FilePath, bytes] = {}
            if view and self.figures:
                from costgrade.report import figure_files

                charts = figure_files(view, self.figures)
            with made_folder(self.figures if charts else None):
                if charts:
                    self.check(result.protected_paths, charts)
                write_files(files | charts)
        if self.as_json:
            click.echo(replace(result, notices=(*result.notices, *notices)).to_json(on_command_line))
        elif view:
            reminder = (
                [self.saving.reminder] if self.saving and self.saving.reminder and not self.save else []
            )
            show(
                replace(view, summary=[*view.summary, *reminder], notices=[*view.notices, *notices]),
                details=self.details,
            )
        for path in files:
            click.echo(f"Wrote {strip_controls(str(path))}", err=self.as_json)
        if self.figures:
            written = f"Wrote {pluralise(len(charts), 'chart')} in {strip_controls(str(self.figures))}"
            click.echo(written if charts else "This result has no charts to write.", err=self.as_json)
