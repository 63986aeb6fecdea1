"""Trade: cost against grade, for candidate designs."""

from costgrade.studies.trade import trade
from costgrade.workbench.downloads import documents_of, named_after
from costgrade.workbench.examples import EXAMPLES
from costgrade.workbench.form import EntryError
from costgrade.workbench.views.model import chosen_model
from costgrade.workbench.views.scheme import (
    ignored_columns,
    loaded_scheme,
    reweighted,
    rule_options,
    subjects_table,
)
from costgrade.workbench.views.shared import present, range_options
from costgrade.workbench.work import Work


def fill(work: Work) -> None:
    # The example is offered only where it would replace none of the user's own files.
    held = (slot for slot in ("model", "table", "scheme", "candidates") if slot in work.files)
    work.screen.parts["example_fits"] = all(work.files[slot].name == EXAMPLES.get(slot) for slot in held)
    chosen = chosen_model(work)
    loaded = loaded_scheme(work) if "scheme" in work.files else None
    if not (chosen and loaded and "candidates" in work.files):
        return
    try:
        weighted = reweighted(work.form, loaded)
    except EntryError as problem:
        raise EntryError("weights", f"A weight typed in Grade is not valid. {problem.message}") from problem
    work.screen.parts["reweighted"] = weighted is not loaded
    model, file, sheet = chosen.model, work.files["candidates"], work.sheet("candidates")
    expected = [*model.model_data.domain, model.model_data.cost_name]
    table = subjects_table(work, "candidates", sheet, loaded.scheme)
    options = {
        "ignore": ignored_columns(work, "candidates", table, loaded.scheme, expected),
        **range_options(work, "candidates/budget", "trade-level", model.model_data.money.unit),
        **rule_options(work, loaded.scheme),
        "sheet": sheet,
        "scheme_sheet": weighted.sheet,
    }
    with work.attach_errors_to("candidates"):
        result = work.remember(
            "trade",
            (model.fingerprint, weighted.file, file, options),
            lambda: trade(model, weighted.file, file, **options),
            "Estimating and grading",
        )
    present(work, result, {"scheme": weighted.file, "candidates": file})
    work.screen.outputs = documents_of(result, named_after(file, "trade"))
