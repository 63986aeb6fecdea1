"""How often each driver is chosen when the programmes are resampled."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import chunks
from costgrade.core.errors import CostgradeError
from costgrade.core.text import listing
from costgrade.cost.methods.design import Design
from costgrade.cost.methods.recipe import Recipe
from costgrade.cost.methods.registry import METHODS

DEFAULT_RESAMPLES = 2000
MOST_RESAMPLES = 1_000_000
_FEWEST_AFFORDED = 50
_AFFORDABLE_CELLS = 20_000_000


@dataclass(frozen=True)
class Stability:
    """A category counts as chosen when any of its levels is."""

    resamples: int
    shares: dict[str, float]


def affordable_resamples(design: Design) -> int:
    """The default, or fewer on a table so large that it would dwarf the rest of the study."""
    return int(np.clip(_AFFORDABLE_CELLS // max(design.x.size, 1), _FEWEST_AFFORDED, DEFAULT_RESAMPLES))


def bootstrap_selection(design: Design, recipe: Recipe, resamples: int) -> Stability:
    select = recipe.method.select
    if select is None:
        selecting = listing(name for name, method in METHODS.items() if method.select)
        raise CostgradeError(
            "no-selection", f"{recipe.method.name} does not choose drivers.", f"{selecting} do."
        )
    if not 1 <= resamples <= MOST_RESAMPLES:
        raise CostgradeError(
            "bad-resamples", f"Cannot draw {resamples} resamples.", f"Give from 1 to {MOST_RESAMPLES:,}."
        )
    drivers = list(design.dataset.drivers)
    belongs = np.array([term.driver for term in design.terms], dtype=str)[:, None] == np.array(
        drivers, dtype=str
    )
    design = design.one_row_a_design()
    rows = len(design.y)
    generator = np.random.default_rng(recipe.seed)
    times = np.zeros(len(drivers))
    for part in chunks(resamples, max(design.x.size, rows)):
        train = generator.integers(rows, size=(len(range(resamples)[part]), rows))
        batch, _ = design.resample(train, train[:, :0], recipe.seed)
        times += (select(batch, recipe.parameters) @ belongs).sum(axis=0)
    return Stability(resamples, dict(zip(drivers, (times / resamples).tolist(), strict=True)))
