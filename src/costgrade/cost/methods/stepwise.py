"""Stepwise regression: forward selection that drops a driver again once later ones have made it needless."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from costgrade.core.arrays import Bools, Floats, Ints
from costgrade.core.parameters import Parameters
from costgrade.cost.methods.least_squares import solve_centred
from costgrade.cost.methods.method import Batch, Method, MethodOutput, Problem
from costgrade.cost.methods.scaling import centred_response, linear_estimates, standard_scaler
from costgrade.cost.methods.selection import (
    DEPENDENT,
    EXACT,
    Stop,
    conclude,
    critical_t,
    first_largest,
    labelled,
    t_from_share,
)
from costgrade.cost.methods.workings import Step
from costgrade.cost.predictors import Line


class StepwiseParameters(Parameters, frozen=True):
    alpha: Annotated[float, Meta(gt=0, le=1, description="Significance level to enter")] = 0.05
    removal: Annotated[
        float, Meta(gt=0, le=1, description="Significance level to stay; never below alpha")
    ] = 0.10


@dataclass(frozen=True)
class _Move:
    """One pass over the sets still running: the column at issue, and the t of each that it was picked from."""

    column: Ints
    t: Floats
    critical: Floats
    df: Ints
    removes: Bools
    enters: Bools
    stop: Ints


def _regress(z: Floats, response: Floats, inside: Bools) -> tuple[Floats, Floats, Floats]:
    """Regress the response (b, n) on the columns of z (b, p, n) that are inside. All have length 1 or 0.

    Gives the pivots and products (b, p), and the share left unexplained (b, 1). For a column inside they are the
    diagonal of (Z'Z)⁻¹ and its slope; for one outside, what is left of its squared length and of its product.
    """
    each = np.arange(len(z))[:, None]
    # Sets with fewer columns inside are padded, at the end, with columns of zeros that take no part.
    chosen = np.argsort(~inside, axis=1, kind="stable")[:, : inside.sum(axis=1).max()]
    real = inside[each, chosen]
    q, r = np.linalg.qr((z[each, chosen] * real[..., None]).mT)
    q *= real[:, None]
    root = np.linalg.inv(r + np.eye(real.shape[1]) * ~real[:, None])
    along, overlaps = response[:, None] @ q, z @ q
    residual = response - np.vecdot(q, along)
    pivots, products = np.vecdot(z, z) - np.vecdot(overlaps, overlaps), np.vecdot(z, residual[:, None])
    pivots[inside], products[inside] = np.vecdot(root, root)[real], np.vecdot(root, along)[real]
    return pivots, products, np.vecdot(residual, residual)[:, None]


def _next_move(
    regression: tuple[Floats, Floats, Floats], inside: Bools, rows: int, parameters: StepwiseParameters
) -> _Move:
    each = np.arange(len(inside))
    pivots, products, unexplained = regression
    left = np.maximum(unexplained, EXACT)
    df = rows - inside.sum(axis=1) - 1
    signed_shares = np.sign(products) * products**2 / (np.maximum(pivots, DEPENDENT) * left)

    t_inside = np.where(inside, np.sign(products) * np.sqrt(np.abs(signed_shares) * df[:, None]), np.nan)
    weakest = first_largest(np.where(inside, -np.abs(signed_shares), -np.inf))
    to_stay = critical_t(max(parameters.removal, parameters.alpha), df)
    removes = np.abs(t_inside[each, weakest]) < to_stay

    candidate = ~inside & (pivots > DEPENDENT)
    stop = np.select(
        [left[:, 0] <= EXACT, ~candidate.any(axis=1), df < 2],
        [Stop.EXACT_FIT, Stop.NO_CANDIDATES, Stop.NO_FREEDOM],
        Stop.NONE_PASSES,
    )
    t_outside = np.where(candidate, t_from_share(signed_shares, df[:, None] - 1), np.nan)
    strongest = first_largest(np.where(candidate, np.abs(signed_shares), -1.0))
    to_enter = critical_t(parameters.alpha, np.maximum(df - 1, 1))
    enters = ~removes & (stop == Stop.NONE_PASSES) & (np.abs(t_outside[each, strongest]) > to_enter)
    return _Move(
        column=np.where(removes, weakest, strongest),
        t=np.where(removes[:, None], t_inside, t_outside),
        critical=np.where(removes, to_stay, to_enter),
        df=df - ~removes,
        removes=removes,
        enters=enters,
        stop=stop,
    )


def _run(batch: Batch, parameters: StepwiseParameters) -> tuple[Bools, Floats, list[_Move]]:
    """The chosen columns (b, p), their slopes on standardised columns (b, p), and the moves made."""
    sets, rows, width = batch.x.shape
    z = np.ascontiguousarray(standard_scaler(batch.x)(batch.x).mT) / np.sqrt(rows)
    _, response = centred_response(batch.y)
    size = np.linalg.norm(response, axis=1, keepdims=True)
    response /= np.where(size > 0, size, 1.0)
    inside = np.zeros((sets, width), dtype=bool)
    live = np.arange(sets)
    moves: list[_Move] = []
    # Equal thresholds could swap one column in and out for ever through rounding.
    while live.size and len(moves) < 4 * width:
        regression = _regress(z[live], response[live], inside[live])
        moves.append(move := _next_move(regression, inside[live], rows, parameters))
        going = move.removes | move.enters
        live = live[going]
        inside[live, move.column[going]] ^= True
    return inside, inside * _regress(z, response, inside)[1] * size / np.sqrt(rows), moves


def select(batch: Batch, parameters: StepwiseParameters) -> Bools:
    return _run(batch, parameters)[0]


def held_out(batch: Batch, new: Floats, parameters: StepwiseParameters) -> Floats:
    return linear_estimates(batch, new, _run(batch, parameters)[1])


def fit(problem: Problem, parameters: StepwiseParameters) -> MethodOutput:
    inside, _, moves = _run(problem.batch, parameters)
    steps = [
        Step(
            term=problem.terms[move.column[0]].label,
            action="removed" if move.removes[0] else "entered" if move.enters[0] else "rejected",
            t=float(move.t[0, move.column[0]]),
            critical_t=float(move.critical[0]),
            df=int(move.df[0]),
            t_values=labelled(problem, move.t[0]),
        )
        for move in moves
        if move.removes[0] or move.stop[0] == Stop.NONE_PASSES
    ]
    used = np.flatnonzero(inside[0])
    intercept, solution = solve_centred(problem.x[:, used], problem.y)
    selection, notices = conclude(steps, Stop(moves[-1].stop[0]) if moves else Stop.NO_CANDIDATES, len(used))
    return MethodOutput(
        Line(intercept, solution.coefficients.tolist()), used, workings=selection, notices=notices
    )


METHOD = Method(
    "stepwise",
    "Forward selection with removal",
    StepwiseParameters,
    fit,
    held_out,
    select,
    inference="least-squares",
)
