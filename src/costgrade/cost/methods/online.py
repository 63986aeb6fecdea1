"""Online learning: extend a saved RBF network, its range and its valid ranges, by more programmes."""

import numpy as np
from msgspec.structs import replace

from costgrade.core.arrays import Floats
from costgrade.core.errors import CostgradeError
from costgrade.cost.dataset import Dataset, Rows
from costgrade.cost.domain import Choices, Span
from costgrade.cost.methods.rbf import learn
from costgrade.cost.model import ModelData
from costgrade.cost.predictors import RadialNetwork
from costgrade.cost.spread import Spread


def network_of(model: ModelData) -> RadialNetwork:
    if not isinstance(model.predictor, RadialNetwork):
        raise CostgradeError(
            "cannot-update",
            f"Only an rbf network learns row by row, and this is a {model.method} model.",
            "Add the rows to the table and run estimate again.",
        )
    return model.predictor


def already_centres(model: ModelData, rows: Rows) -> list[str]:
    network = network_of(model)
    centres = set(map(tuple, network.centres))
    scaled = network.scaling(model.complete(rows)[0]).tolist()
    return [name for name, position in zip(rows.names, scaled, strict=True) if tuple(position) in centres]


def update_network(model: ModelData, more: Dataset) -> ModelData:
    """The transforms, scaling and radius stay as saved. The held-out error is dropped: it was the old network's."""
    network, spread = network_of(model), model.spread
    assert isinstance(spread, Spread)
    x = model.complete(more.rows)[0]
    y = np.log(more.cost) if model.logs_cost else more.cost
    return replace(
        model,
        programmes=model.programmes + len(more),
        predictor=learn(network, x, y),
        spread=_pooled(spread, y - network(x), spread.variance(x)),
        domain={driver: _widened(extent, driver, more) for driver, extent in model.domain.items()},
        pattern=replace(
            model.pattern, furthest=float(max(model.pattern.furthest, *model.pattern.distances(more.rows)))
        ),
        held_out_error=None,
    )


def _pooled(spread: Spread, errors: Floats, variances: Floats) -> Spread:
    """The new rows were estimated before they were learnt, so their errors are held-out errors like the old."""
    df = spread.df + len(errors)
    if spread.base == 0:
        return replace(spread, df=df, base=float(errors @ errors) / df)
    ratio = (spread.df + float(np.sum(errors**2 / variances))) / df
    return replace(
        spread, df=df, base=spread.base * ratio, root=(np.array(spread.root) * np.sqrt(ratio)).tolist()
    )


def _widened(extent: Span | Choices, driver: str, more: Dataset) -> Span | Choices:
    """A new level stays unknown, since the network has no input for it."""
    if isinstance(extent, Choices):
        return extent
    values = np.append(more.rows.numbers_of(driver), [extent.low, extent.high])
    return replace(extent, low=float(np.nanmin(values)), high=float(np.nanmax(values)))
