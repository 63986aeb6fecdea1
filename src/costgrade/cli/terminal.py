"""Layouts and progress on the terminal."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from costgrade.core.progress import Progress
from costgrade.core.text import plain
from costgrade.exhibits.layout import Exhibit, Layout

_REDIRECTED_WIDTH = 160


def use_unicode_streams() -> None:
    """Redirected output on Windows is otherwise in a code page that cannot hold every name."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def show(layout: Layout, *, details: bool = False) -> None:
    console = Console(width=None if sys.stdout.isatty() else _REDIRECTED_WIDTH)
    console.print(Text(plain(layout.title), style="bold"), soft_wrap=True)
    console.print()
    for sentence in layout.summary:
        console.print(Text(plain(sentence)), soft_wrap=True)
    if layout.notices:
        console.print()
    for notice in sorted(layout.notices, key=lambda notice: notice.severity != "warning"):
        label = ("Warning: ", "bold yellow") if notice.severity == "warning" else ("Note: ", "bold")
        console.print(Text.assemble(label, plain(notice.message)), soft_wrap=True)
    for exhibit in layout.exhibits:
        if details or not exhibit.detail:
            _show_exhibit(console, exhibit)
    if not details and any(exhibit.detail for exhibit in layout.exhibits):
        console.print(Text("\nAdd --details for the rest of the workings.", style="dim"))


def _show_exhibit(console: Console, exhibit: Exhibit) -> None:
    console.print(Text(f"\n{plain(exhibit.title)}", style="bold"), soft_wrap=True)
    if exhibit.rows:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in exhibit.columns:
            justify = "left" if column.style == "text" else "right"
            table.add_column(Text(plain(column.heading)), justify=justify, overflow="fold")  # type: ignore[arg-type]
        for row in exhibit.rows:
            cells = zip(exhibit.columns, row, strict=True)
            table.add_row(*(Text(plain(column.show(value))) for column, value in cells))
        console.print(Padding(table, (0, 0, 0, 2), expand=False))
    if exhibit.note:
        console.print(Text(plain(exhibit.note)), soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error that vanishes when the work is done."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with ProgressBar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        line = bar.add_task("", visible=False)
        yield lambda task, done, total: bar.update(
            line, description=task, completed=done, total=total, visible=True
        )
