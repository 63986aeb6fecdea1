"""Results as HTML: a self-contained page, a fragment for another page, or a notebook's output."""

from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from costgrade.core.version import VERSION
from costgrade.render.escaping import as_text
from costgrade.render.html.sections import arrange
from costgrade.studies.result import Result
from costgrade.views import layout_of
from costgrade.views.pages import lay_out

__all__ = ["render_fragment", "render_notebook", "render_report", "render_summary", "stylesheet", "templates"]


def render_report(result: Result, explain: Sequence[str] = ()) -> str:
    """A whole page, with no script and no outside request. `explain` chooses a grading's subjects to explain."""
    return _render("report/page.html", result, explain, standalone=True)


def render_fragment(result: Result, explain: Sequence[str] = ()) -> str:
    """The report's `<article>`, with no id and no inline style, for a page that serves `stylesheet()` itself."""
    return _render("report/body.html", result, explain, standalone=False)


def render_notebook(result: Result) -> str:
    """In a frame, which keeps the notebook's theme and its typesetting of `$x$` out, and the report's styles in."""
    page = _render("report/page.html", result, (), standalone=False)
    return (
        f'<iframe sandbox title="costgrade report" srcdoc="{escape(page)}" '
        'style="width:100%;height:720px;border:1px solid #9aa4b1;background:#fff;resize:vertical"></iframe>'
    )


def render_summary(result: Result) -> str:
    """A few lines of plain text."""
    layout = layout_of(result)
    warnings = (f"Warning: {notice.message}" for notice in layout.notices if notice.severity == "warning")
    return "\n".join([layout.title, *layout.summary, *warnings])


@cache
def stylesheet() -> str:
    """static/report.css. It styles nothing outside an element of class `report`."""
    return (files("costgrade.render.html") / "static" / "report.css").read_text(encoding="utf-8")


@cache
def templates() -> Environment:
    """`report/parts.html` has macros for a headline, notices, a chart and a table."""
    return Environment(
        loader=PackageLoader("costgrade.render.html"),
        autoescape=True,
        finalize=lambda value: Markup(as_text(value)) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _render(template: str, result: Result, explain: Sequence[str], *, standalone: bool) -> str:
    layout, design = lay_out(result, explain)
    sections, appendix = arrange(layout, design)
    return (
        templates()
        .get_template(template)
        .render(
            result=result,
            layout=layout,
            headline=design.headline,
            sections=sections,
            appendix=appendix,
            version=VERSION,
            stylesheet=Markup(stylesheet()),
            standalone=standalone,
        )
    )
