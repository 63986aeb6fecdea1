"""From a view's work to HTML, or to a download."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from costgrade.core.errors import CostgradeError
from costgrade.core.parameters import describe_parameters
from costgrade.core.text import number, percent, pluralise
from costgrade.core.version import VERSION
from costgrade.cost.methods.registry import METHODS
from costgrade.grading.registry import DEFAULT_RULE, RULES
from costgrade.render.html import templates
from costgrade.workbench.examples import EXAMPLES
from costgrade.workbench.form import EntryError, key
from costgrade.workbench.jobs import Message
from costgrade.workbench.slots import SLOTS
from costgrade.workbench.views import VIEWS, WorkbenchView
from costgrade.workbench.wording import page_message
from costgrade.workbench.work import Work


def render_shell(most_file_bytes: int) -> str:
    return _templates().get_template("workbench/shell.html").render(most_file_bytes=most_file_bytes)


def draw(view: WorkbenchView, work: Work) -> None:
    """Tell the tab its screen, with as much filled in as its input allows."""
    work.show_so_far = lambda: work.tell({"html": _render(view, work, pending=True)})
    try:
        view.fill(work)
    except EntryError as error:
        work.screen.problem = error
    except CostgradeError as error:
        work.screen.problem = EntryError("", page_message(error), error.place)
    screen = work.screen
    summary = screen.problem.message if screen.problem else screen.summary
    work.tell({"html": _render(view, work, pending=False), "summary": summary})


def make_download(view: WorkbenchView, work: Work, name: str) -> Message:
    try:
        view.fill(work)
        offered = work.screen.outputs | work.screen.inputs
        return {"content": offered[name].make()} if name in offered else {"failure": "There is no such file."}
    except (EntryError, CostgradeError) as error:
        return {"failure": page_message(error) if isinstance(error, CostgradeError) else error.message}


def _render(view: WorkbenchView, work: Work, *, pending: bool) -> str:
    template = _templates().get_template(f"workbench/{view.name}.html")
    screen = work.screen
    return template.render(
        screen.parts,
        screen=screen,
        problem=screen.problem,
        report=Markup(screen.report),
        form=work.form,
        files=work.files,
        pending=pending,
    )


@cache
def _templates() -> Environment:
    """The report's, so that text is escaped in the same way and its parts can be used."""
    loaders = [PackageLoader("costgrade.workbench"), PackageLoader("costgrade.render.html")]
    environment = templates().overlay(loader=ChoiceLoader(loaders))
    environment.globals = {
        **environment.globals,
        **{each.__name__: each for each in (key, number, percent, pluralise)},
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
