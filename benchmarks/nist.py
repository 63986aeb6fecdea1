"""Digits of agreement with NIST's certified coefficients: python -m benchmarks.nist FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np

from costgrade.cost.methods.curves import Exponential
from costgrade.cost.methods.least_squares import solve, solve_centred
from costgrade.cost.methods.proportional import Criterion, descend


def fit_linear(x, y, model):
    if model["degree"] > 1:
        x = x ** np.arange(1, model["degree"] + 1)
    if not model["intercept"]:
        return solve(x, y).coefficients
    intercept, solution = solve_centred(x, y)
    return np.append(intercept, solution.coefficients)


def fit_danwood(x, y):
    """y = b1 × x^b2 with additive errors: the solver of MUPE and ZMPE, under NIST's unweighted criterion."""
    criterion = Criterion(
        "unweighted",
        loss=lambda ratios: float(np.sum((y - y / ratios) ** 2)),
        linearise=lambda ratios, gradient: (gradient * (y / ratios)[:, None], y - y / ratios),
        constraints=0,
    )
    curve = Exponential(np.log(x))
    _, (log_multiplier, exponent) = descend(curve, criterion, y, curve.starts(y)[0])
    return np.array([np.exp(log_multiplier), exponent])


def digits_reached(folder):
    """For each set, the digits of its worst coefficient, up to the 15 that are certified."""
    digits = {}
    for name, model in json.loads((folder / "certified.json").read_text()).items():
        table = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        x, y = table[:, 1:], table[:, 0]
        found = fit_danwood(x, y) if name == "DanWood" else fit_linear(x, y, model)
        digits[name] = -np.log10(max(np.abs(found / model["estimates"] - 1).max(), 1e-15))
    return digits


if __name__ == "__main__":
    for name, digits in digits_reached(Path(sys.argv[1])).items():
        print(f"{name:<10}{digits:5.1f}")
