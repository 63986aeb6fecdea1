"""Compare: every method under the same validation."""

from costgrade.cost.methods.recipe import DEFAULT_FORM
from costgrade.cost.methods.registry import DEFAULT_METHOD, METHODS
from costgrade.cost.terms import FORMS
from costgrade.studies.compare import CompareRequest
from costgrade.workbench.downloads import documents_of, named_after
from costgrade.workbench.form import EntryError, key
from costgrade.workbench.views.estimate import cost_inputs, cost_options, run_study
from costgrade.workbench.views.shared import present
from costgrade.workbench.work import Work


def fill(work: Work) -> None:
    if "table" not in work.files:
        return
    form = work.form
    methods = [name for name in METHODS if form.ticked(key("methods", name), True)]
    own = METHODS[form.choice("method", METHODS, DEFAULT_METHOD)]
    own_shape = form.choice("form", own.forms, DEFAULT_FORM)
    shapes = [name for name in FORMS if form.ticked(key("forms", name), name == own_shape)]
    work.screen.parts |= {"all_forms": FORMS, "own": own, "own_form": own_shape, "takes_priors": True}
    options = cost_options(work, takes_priors=True)
    for entry, chosen in (("methods", methods), ("forms", shapes)):
        if not chosen:
            raise EntryError(entry, f"Tick at least one of the {entry}.")
    options |= {"methods": methods if len(methods) < len(METHODS) else [], "form": shapes}
    options["parameters"] = form.parameters(own.name, own.parameters) if own.name in methods else {}
    result = run_study(work, CompareRequest, options, showing=True)
    work.screen.parts["trials"] = result.comparison.trials
    present(work, result, cost_inputs(result))
    work.screen.outputs = documents_of(result, named_after(work.files["table"], "comparison"))
