"""Results as sentences and tables, shared by the terminal, pages and workbooks."""

from collections.abc import Callable, Sequence
from importlib import import_module

from costgrade.render.blocks import Layout
from costgrade.studies.result import Result


def layout_of(result: Result, explain: Sequence[int | str] = ()) -> Layout:
    """`explain` is for a grading, and chooses the subjects to explain in full."""
    lay_out: Callable[..., Layout] = import_module(f"{__name__}.{result.study}").layout
    return lay_out(result, explain) if explain else lay_out(result)
