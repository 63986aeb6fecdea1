"""Write a result as a report or a workbook: whole or not at all, and never over one of its inputs."""

from costgrade.io.files import FilePath, check_outputs, write_files
from costgrade.render.excel import render_workbook
from costgrade.report import render_report
from costgrade.studies.result import Result


def write_report(result: Result, path: FilePath) -> None:
    """One self-contained HTML page."""
    check_outputs([(path, ".html")], result.sources)
    write_files({path: render_report(result).encode()})


def write_workbook(result: Result, path: FilePath) -> None:
    """Live formulas for an estimate, and tidy tables for grades."""
    check_outputs([(path, ".xlsx")], result.sources)
    write_files({path: render_workbook(result)})
