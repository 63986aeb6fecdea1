"""What a network learnt."""

from costgrade.core.text import counted
from costgrade.render.blocks import Column, Layout, from_columns
from costgrade.studies.update import UpdateResult
from costgrade.views.predict import in_money, model_sentences


def layout(result: UpdateResult) -> Layout:
    learnt, model = result.learnt, result.model.fitted
    summary = (
        f"Learnt {counted(len(learnt), 'programme')}. "
        f"The network had {counted(result.clusters_before, 'cluster')}, and now has {result.clusters}."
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
    return Layout(
        f"Network updated: {result.inputs[0].name}",
        [summary, *model_sentences(model)],
        result.notices,
        [exhibit],
    )
