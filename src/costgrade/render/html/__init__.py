"""A view as HTML, with no script and no outside request."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from costgrade.core.version import VERSION
from costgrade.render.blocks import View
from costgrade.render.escaping import as_text
from costgrade.render.html.sections import arrange


def page_html(view: View, *, standalone: bool = True) -> str:
    """A whole page. One that is not `standalone` has no table of contents and no ids."""
    return _render("report/page.html", view, standalone)


def article_html(view: View) -> str:
    """The page's `<article>` alone."""
    return _render("report/body.html", view, False)


@cache
def stylesheet() -> str:
    """The CSS that `render_fragment` needs.

    Returns:
        Rules that style nothing outside an element of class `report`.

    Example:
        >>> ".report" in costgrade.report.stylesheet()
        True
    """
    return (files(__name__) / "static" / "report.css").read_text(encoding="utf-8")


@cache
def templates() -> Environment:
    """`report/parts.html` has macros for a headline, notices, a chart and a table."""
    return Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        finalize=lambda value: Markup(as_text(value)) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _render(template: str, view: View, standalone: bool) -> str:
    sections, appendix = arrange(view)
    parts = {"view": view, "headline": view.headline, "sections": sections, "appendix": appendix}
    return (
        templates()
        .get_template(template)
        .render(parts, version=VERSION, stylesheet=Markup(stylesheet()), standalone=standalone)
    )
