"""What a network learnt."""

from costgrade.core.text import pluralise
from costgrade.render.blocks import Column, Section, View, from_columns
from costgrade.studies.update import UpdateResult
from costgrade.views.facts import in_money
from costgrade.views.predict import model_sentences


def view(result: UpdateResult) -> View:
    learnt, model = result.learnt, result.model.model_data
    summary = (
        f"Learnt {pluralise(len(learnt), 'programme')}. "
        f"The network had {pluralise(result.clusters_before, 'cluster')}, and now has {result.clusters}."
    )
    exhibit = from_columns(
        "learnt",
        f"Programmes learnt{in_money(model.money)}",
        [
            (Column("Programme"), learnt.rows.names),
            (Column("Actual", "number"), learnt.cost),
            (Column("Estimate beforehand", "number"), result.before.point),
            (Column("Error", "percent"), result.before.point / learnt.cost - 1),
        ],
        "The network's ranges now allow for these errors too.",
    )
    return View(
        f"Network updated: {result.inputs[0].name}",
        [summary, *model_sentences(model)],
        [Section("Programmes"), exhibit],
    )
