"""The options that every cost study takes, and the reading of its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from costgrade.cost.dataset import join_rows
from costgrade.cost.methods.extent import domain_of
from costgrade.cost.methods.recipe import GivenPriors, GivenSigns, Recipe, make_recipe
from costgrade.cost.terms import LOGS_DRIVERS
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.programmes import Programmes, read_new_rows, read_programmes


class TableOptions(TypedDict, total=False):
    cost: str | None
    drivers: Sequence[str] | None
    ignore: Sequence[str] | None
    exclude: Sequence[str] | None
    sheet: str | None
    new_sheet: str | None
    unit: str | None
    year: str | None
    index: Source | None
    index_sheet: str | None
    base_year: int | None
    gaps: str | None
    group: str | None
    as_given: Sequence[str] | None


class FitOptions(TableOptions, total=False):
    method: str
    form: str
    parameters: Mapping[str, object] | None
    signs: GivenSigns | None
    priors: GivenPriors | None
    seed: int


def prepare(table: Source, options: FitOptions, new: Source | None = None) -> tuple[Programmes, Recipe]:
    given: dict[str, Any] = dict(options)
    if unknown := given.keys() - FitOptions.__optional_keys__:
        known = ", ".join(sorted(FitOptions.__optional_keys__))
        raise TypeError(
            f"Unknown option {min(unknown)!r}. The options are {known}; a method's own go in parameters."
        )
    reading = {key: given.pop(key) for key in TableOptions.__optional_keys__ & given.keys()}
    recipe = make_recipe(**given)
    programmes = read_with_new_rows(table, new, reading, [recipe])
    return programmes, recipe.for_dataset(programmes.past)


def read_with_new_rows(
    table: Source, new: Source | None, options: Mapping[str, Any], recipes: Sequence[Recipe]
) -> Programmes:
    """The table's own rows to estimate come first, then those of `new`."""
    reading = dict(options)
    new_sheet = reading.pop("new_sheet", None)
    programmes = read_programmes(
        table, logs_drivers=any(each.form in LOGS_DRIVERS for each in recipes), **reading
    )
    if new is None and new_sheet is None:
        return programmes
    more = read_new_rows(
        table if new is None else new,
        programmes.past.drivers,
        sheet=new_sheet,
        domain=domain_of(programmes.past),
        sheet_option="--for-sheet",
    )
    return replace(
        programmes,
        new=join_rows(programmes.new, more.rows),
        notices=(*programmes.notices, *more.notices),
        inputs=(*programmes.inputs, more.table.fingerprint),
    )
