"""Results as sentences and tables, shared by the terminal, pages and workbooks."""

from importlib import import_module

from costgrade.exhibits.layout import Layout
from costgrade.studies.result import Result


def layout_of(result: Result) -> Layout:
    layout: Layout = import_module(f"{__name__}.{result.study}").layout(result)
    return layout
