"""Compare: every method under the same validation."""

from costgrade.cost.methods.recipe import DEFAULT_FORM
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.terms import FORMS
from costgrade.studies.compare import CompareRequest
from costgrade.workbench.downloads import named_after, report_of
from costgrade.workbench.form import EntryError, key
from costgrade.workbench.views.estimate import COST_SLOTS, cost_options, run_study
from costgrade.workbench.views.shared import present
from costgrade.workbench.work import Work


def fill(work: Work) -> None:
    if "table" not in work.files:
        return
    form = work.form
    methods = [name for name in METHODS if form.ticked(key("methods", name), True)]
    shapes = [name for name in FORMS if form.ticked(key("forms", name), name == DEFAULT_FORM)]
    work.screen.parts |= {"all_forms": FORMS, "forms": shapes, "takes_priors": True}
    options = cost_options(work, takes_priors=True)
    for entry, chosen in (("methods", methods), ("forms", shapes)):
        if not chosen:
            raise EntryError(entry, f"Tick at least one of the {entry}.")
    options |= {"methods": methods if len(methods) < len(METHODS) else [], "form": shapes}
    result = run_study(work, CompareRequest, options, showing=True)
    present(work, result, {slot: work.files.get(slot) for slot in COST_SLOTS})
    work.screen.outputs = {"report": report_of(result, named_after(work.files["table"], "comparison"))}
