"""Ranges for methods that select or tune, from the errors of the whole procedure on rows it did not see."""

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.core.folds import chunks, fold_of_each_row, splits
from costgrade.core.spread import Spread
from costgrade.methods.design import Design
from costgrade.methods.recipe import Recipe
from costgrade.methods.scaling import standard_scaler

_SINGLY_UP_TO = 20
# Worth one row spread evenly over the terms: it keeps leverage finite with more terms than rows.
_LEVERAGE_PENALTY = 1.0


def held_out_errors(design: Design, recipe: Recipe) -> Floats:
    """Each row's cost less its estimate from the other folds, on the form's scale."""
    held_out = recipe.method.held_out
    assert held_out is not None
    rows = len(design.y)
    errors = np.empty(rows)
    for train, test in splits(fold_of_each_row(rows, recipe.seed, singly_up_to=_SINGLY_UP_TO, inner=True)):
        for part in chunks(len(train), design.x.size):
            batch, new = design.resample(train[part], test[part], recipe.seed)
            errors[test[part]] = design.y[test[part]] - held_out(batch, new, recipe.parameters)
    return errors


def spread_from_errors(errors: Floats, x: Floats) -> Spread:
    """A variance that grows with leverage in the terms x (n, p), sized to match the held-out errors.

    Each error is first discounted by the leverage that its row had when held out, or distance would count twice.
    """
    rows, width = x.shape
    scaler = standard_scaler(x)
    z = scaler(x)
    penalty = _LEVERAGE_PENALTY * max(width, 1)
    whiten = np.linalg.inv(np.linalg.cholesky(z.T @ z + penalty * np.eye(width)))
    leverage = 1 / rows + ((z @ whiten.T) ** 2).sum(axis=1)
    noise = float(np.mean(errors**2 * (1 - leverage)))
    return Spread(
        df=rows,
        base=noise * (1 + 1 / rows),
        centre=scaler.offset.ravel().tolist(),
        root=(np.sqrt(noise) * whiten / scaler.width).tolist(),
    )
