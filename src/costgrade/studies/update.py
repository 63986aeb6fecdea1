"""Teach a saved RBF network more programmes, without the table that it came from."""

from collections.abc import Iterator
from dataclasses import dataclass

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.text import listing
from costgrade.cost.dataset import Dataset
from costgrade.cost.estimates import Estimates, estimate_rows
from costgrade.cost.methods.online import already_centres, network_of, teach
from costgrade.cost.model import Model
from costgrade.io.files import FilePath, Upload
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.programmes import read_more_programmes
from costgrade.studies.command import command_line
from costgrade.studies.model import CostModel, as_model
from costgrade.studies.predict import model_record, standing_notices
from costgrade.studies.result import Result, paths_among


@dataclass(frozen=True, kw_only=True)
class UpdateResult(Result):
    """`before` is what the network estimated for the new programmes before it learnt them."""

    model: CostModel
    learnt: Dataset
    before: Estimates
    clusters_before: int
    clusters: int

    def _content(self) -> dict[str, object]:
        learnt = zip(self.learnt.rows.names, self.learnt.cost, self.before.point, strict=True)
        return {
            "model": model_record(self.model.fitted),
            "learnt": [
                {"name": name, "actual": cost, "estimate_before": point} for name, cost, point in learnt
            ],
            "clusters_before": self.clusters_before,
            "clusters": self.clusters,
        }


def update(
    model: CostModel | FilePath | Upload,
    rows: Source,
    *,
    sheet: str | None = None,
    year: str | None = None,
    index: Source | None = None,
    index_sheet: str | None = None,
) -> UpdateResult:
    """The result's `model` is the extended network. `year` and `index` bring the costs to the model's base year."""
    saved = as_model(model)
    old = saved.fitted
    clusters_before = len(network_of(old).centres)
    needed = {driver: old.driver_kinds[driver] for driver in old.drivers}
    base_year = old.money.base_year
    if base_year is None and (year is not None or index is not None):
        problem = "The model has no base year to bring these costs to."
        raise CostgradeError("incomplete-dollar-years", problem, "Fit it again with --base-year.")
    more = read_more_programmes(
        rows,
        needed,
        old.cost_name,
        sheet=sheet,
        domain=old.domain,
        year=year,
        index=index,
        index_sheet=index_sheet,
        base_year=base_year,
    )
    if old.money.unit and more.past.money.unit not in (None, old.money.unit):
        problem = f"These costs are in {more.past.money.unit}, and the model's in {old.money.unit}."
        raise CostgradeError("mixed-units", problem, "Convert them first.", more.table.origin)
    if old.money.prices and more.past.money.prices not in ("", old.money.prices):
        problem = f"These costs are in {more.past.money.prices}, and the model's in {old.money.prices}."
        raise CostgradeError("mixed-dollar-years", problem, "Convert them first.", more.table.origin)
    before = estimate_rows(old, more.past.rows)
    new = teach(old, more.past)
    return UpdateResult(
        model=CostModel(new, standing_notices(new), sources=paths_among(rows, index)),
        learnt=more.past,
        before=before,
        clusters_before=clusters_before,
        clusters=len(network_of(new).centres),
        notices=(*more.notices, *_notices(old, before, None if year else base_year), *standing_notices(new)),
        inputs=(saved.fingerprint, *more.inputs),
        command=command_line(
            "update",
            saved.fingerprint,
            more.inputs[0],
            sheet=sheet,
            year=year,
            index=index,
            index_sheet=index_sheet,
        ),
    )


def _notices(old: Model, before: Estimates, assumed_year: int | None) -> Iterator[Notice]:
    if known := already_centres(old, before.rows):
        message = (
            f"The network already had programmes with the very drivers of {listing(known)}. If these are the same "
            "ones, they now count twice and the ranges are too narrow: give update only the new rows."
        )
        yield Notice("learnt-twice", message)
    if assumed_year:
        message = f"The new costs are taken to be in {assumed_year} prices. If they are not, give --year and --index."
        yield Notice("dollar-years", message)
    yield Notice(
        "network-limits",
        "The rows were learnt in order, under the saved scaling and radius. To choose those afresh and validate "
        "the result, run estimate on the whole table.",
        "note",
    )
    named = zip(before.rows.names, before.warnings, strict=True)
    if strangers := [name for name, codes in named if "unseen-category" in codes]:
        message = f"Learnt as an average category, because the network has no input for theirs: {listing(strangers)}."
        yield Notice("unseen-category", message)
