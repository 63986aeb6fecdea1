"""A result as a page, a fragment of one, its charts, or a workbook."""

from html import escape
from pathlib import Path

from costgrade.io.files import FilePath, check_outputs, write_files
from costgrade.io.folders import check_folder, made_folder
from costgrade.render.blocks import View
from costgrade.render.excel import workbook_bytes
from costgrade.render.html import article_html, page_html, stylesheet
from costgrade.render.svg.canvas import Chart
from costgrade.render.svg.standalone import svg_file
from costgrade.studies.result import Result
from costgrade.views import view_of

__all__ = [
    "charts",
    "render_fragment",
    "render_report",
    "stylesheet",
    "write_figures",
    "write_report",
    "write_workbook",
]


def render_report(result: Result) -> str:
    """Lay a result out as one self-contained page, with no script and no outside request.

    Args:
        result: That of any study.

    Returns:
        The page's HTML.

    Example:
        >>> costgrade.report.render_report(costgrade.estimate("uav_programmes.csv"))[:15]
        '<!DOCTYPE html>'
    """
    return page_html(view_of(result))


def render_fragment(result: Result) -> str:
    """Lay a result out for a page of your own, which must serve `stylesheet()`.

    Args:
        result: That of any study.

    Returns:
        The report's `<article>`, with no id and no inline style.

    Example:
        >>> costgrade.report.render_fragment(costgrade.estimate("uav_programmes.csv"))[:24]
        '<article class="report">'
    """
    return article_html(view_of(result))


def charts(result: Result) -> dict[str, Chart]:
    """Draw every chart of a result's report.

    Args:
        result: That of any study.

    Returns:
        The charts by name, in the page's order. Each has a `title`, its `svg` and a `note`.

    Example:
        >>> costgrade.report.charts(costgrade.estimate("uav_programmes.csv"))["s-curve"].title
        'The chance that a budget is enough for K'
    """
    return {figure.name: figure.draw() for figure in view_of(result).figures()}


def write_figures(result: Result, folder: FilePath) -> list[Path]:
    """Write every chart of a result's report as an SVG file that stands alone, all of them or none.

    Args:
        result: That of any study.
        folder: Where to write. It is made if it is not there. Files of the same names are replaced.

    Returns:
        The files, which are named as in `charts`.

    Example:
        >>> costgrade.report.write_figures(costgrade.estimate("uav_programmes.csv"), "figures")[0].suffix
        '.svg'
    """
    check_folder(folder)
    files = figure_files(view_of(result), folder)
    with made_folder(folder):
        check_outputs([(path, ".svg") for path in files], result.protected_paths)
        write_files(files)
    return list(map(Path, files))


def figure_files(view: View, folder: FilePath) -> dict[FilePath, bytes]:
    return {Path(folder, f"{each.name}.svg"): svg_file(each.draw(), view.title) for each in view.figures()}


def write_report(result: Result, path: FilePath) -> None:
    """Write a result as one self-contained HTML page, whole or not at all.

    Args:
        result: That of any study.
        path: Where to write. It may not be one of the result's inputs.

    Example:
        >>> costgrade.write_report(costgrade.estimate("uav_programmes.csv"), "report.html")
    """
    check_outputs([(path, ".html")], result.protected_paths)
    write_files({path: render_report(result).encode()})


def write_workbook(result: Result, path: FilePath) -> None:
    """Write a result as a workbook, whole or not at all. An estimate's has live formulas.

    Args:
        result: That of any study.
        path: Where to write. It may not be one of the result's inputs, or a workbook that anyone has edited.

    Example:
        >>> costgrade.write_workbook(costgrade.estimate("uav_programmes.csv"), "mine.xlsx")
    """
    check_outputs([(path, ".xlsx")], result.protected_paths)
    write_files({path: render_workbook(result)})


def render_workbook(result: Result) -> bytes:
    return workbook_bytes(view_of(result))


def render_notebook(result: Result) -> str:
    """In a frame, which keeps the notebook's theme and its typesetting of `$x$` out, and the report's styles in."""
    page = page_html(view_of(result), standalone=False)
    return (
        f'<iframe sandbox title="costgrade report" srcdoc="{escape(page)}" '
        'style="width:100%;height:720px;border:1px solid #9aa4b1;background:#fff;resize:vertical"></iframe>'
    )


def render_summary(result: Result) -> str:
    """A few lines of plain text."""
    view = view_of(result)
    warnings = (f"Warning: {notice.text}" for notice in view.notices if notice.severity == "warning")
    return "\n".join([view.title, *view.summary, *warnings])
