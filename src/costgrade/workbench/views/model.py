"""The cost model that What if and Trade use: a saved one, or else the one fitted in Estimate."""

from dataclasses import dataclass

from costgrade.cost.dataset import Rows
from costgrade.io.files import InputFile
from costgrade.io.models import encode_model
from costgrade.studies.model import CostModel, load
from costgrade.workbench.downloads import copy_of, model_of, named_after
from costgrade.workbench.form import EntryError
from costgrade.workbench.views.estimate import estimated
from costgrade.workbench.work import Work


@dataclass(frozen=True)
class ChosenModel:
    """`slot` holds the file that it came from. One fitted here has `rows`: the new ones, then the past ones."""

    model: CostModel
    slot: str
    rows: tuple[Rows, ...] = ()


def chosen_model(work: Work, slot: str = "model") -> ChosenModel | None:
    """It is always opened from its saved form, so that the command on the screen reads the very same model."""
    if file := work.files.get(slot):
        with work.attach_errors_to(slot):
            chosen = ChosenModel(work.remember("saved model", file, lambda: load(file)), slot)
        work.screen.inputs["model"] = copy_of(file)
    elif table := work.files.get("table"):
        try:
            result = estimated(work)
        except EntryError as problem:
            raise EntryError("fit", problem.message) from problem
        name = named_after(table, "model.json")
        with work.attach_errors_to("fit"):
            _, model = work.remember(
                "fitted model",
                id(result),
                lambda: (result, load(InputFile(name, encode_model(result.model_data)))),
            )
        chosen = ChosenModel(model, "table", (result.estimates.rows, result.past.rows))
        work.screen.inputs["model"] = model_of(result.model_data, name)
    else:
        return None
    work.screen.parts["model"] = chosen.model.model_data
    return chosen
