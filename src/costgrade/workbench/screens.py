"""From a view's work to HTML, or to a download."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from costgrade.core.errors import CostgradeError
from costgrade.core.options import cmd_line, shell_line
from costgrade.core.parameters import describe_parameters
from costgrade.core.text import listing, number, percent, pluralise
from costgrade.core.version import VERSION
from costgrade.cost.methods.registry import METHODS
from costgrade.grading.registry import DEFAULT_RULE, RULES
from costgrade.io.formats.corrections import reference_to
from costgrade.render.html import article_html, templates
from costgrade.studies.result import Result
from costgrade.views import view_of
from costgrade.workbench.carrying import carrying
from costgrade.workbench.corrections import correction_entry
from costgrade.workbench.examples import EXAMPLES
from costgrade.workbench.form import EntryError, key
from costgrade.workbench.jobs import Message, Tell
from costgrade.workbench.slots import SLOTS
from costgrade.workbench.tabs import Limits
from costgrade.workbench.views import VIEWS, WorkbenchView
from costgrade.workbench.views.shared import show_faulty_table
from costgrade.workbench.wording import on_the_page, page_message
from costgrade.workbench.work import Work


def render_shell(limits: Limits) -> str:
    return _templates().get_template("workbench/shell.html").render(limits=limits)


def draw(view: WorkbenchView, work: Work, tell: Tell) -> None:
    """Tell the tab its screen, with as much filled in as its input allows."""
    screen, report = work.screen, ""
    work.show_so_far = lambda: tell({"html": _render(view, work, pending=True)})
    try:
        view.fill(work)
    except EntryError as error:
        screen.problem = error
    except CostgradeError as error:
        screen.problem = EntryError("", page_message(error), error.place)
    if screen.problem:
        screen.summary, screen.result = screen.problem.message, None
        show_faulty_table(work, screen.problem)
    elif screen.result and view.shows_report:
        report, summary = _report(work, screen.marked or screen.result)
        screen.summary = screen.summary or summary
    tell({"html": _render(view, work, report=report), "summary": screen.summary})


def make_download(view: WorkbenchView, work: Work, name: str) -> Message:
    try:
        if name not in work.screen.extras:
            view.fill(work)
        offered = work.screen.outputs | work.screen.inputs | work.screen.extras
        return {"content": offered[name].make()} if name in offered else {"failure": "There is no such file."}
    except (EntryError, CostgradeError) as error:
        return {"failure": page_message(error) if isinstance(error, CostgradeError) else error.message}


def _report(work: Work, result: Result) -> tuple[str, str]:
    def render() -> tuple[Result, str, str]:
        # The result is kept too, so that no other can take its identity.
        view = view_of(result, on_the_page)
        return result, article_html(view), " ".join(view.summary[:1])

    return work.remember(f"report of {type(result).__name__}", id(result), render, "Drawing the report")[1:]


def _render(view: WorkbenchView, work: Work, *, report: str = "", pending: bool = False) -> str:
    screen, form = work.screen, work.form
    request = screen.result and screen.result.request
    return (
        _templates()
        .get_template(f"workbench/{view.template or view.name}.html")
        .render(
            screen.parts,
            screen=screen,
            problem=screen.problem,
            report=Markup(report),
            commands=list(dict.fromkeys([shell_line(request.words), cmd_line(request.words)]))
            if request
            else [],
            carryings=[
                found for slot in view.slots if slot in work.files and (found := carrying(form, slot))
            ],
            main_slot=view.slots[0],
            form=form,
            files=work.files,
            pending=pending,
        )
    )


@cache
def _templates() -> Environment:
    """The report's, so that text is escaped in the same way and its parts can be used."""
    loaders = [PackageLoader("costgrade.workbench"), PackageLoader("costgrade.render.html")]
    environment = templates().overlay(loader=ChoiceLoader(loaders))
    environment.globals = {
        **environment.globals,
        **{
            each.__name__: each
            for each in (correction_entry, key, listing, number, percent, pluralise, reference_to)
        },
        "describe_parameters": cache(describe_parameters),
        "DEFAULT_RULE": DEFAULT_RULE,
        "EXAMPLES": EXAMPLES,
        "METHODS": METHODS,
        "RULES": RULES,
        "SLOTS": SLOTS,
        "VERSION": VERSION,
        "VIEWS": VIEWS,
    }
    environment.filters = {**environment.filters, "number": number}
    return environment
