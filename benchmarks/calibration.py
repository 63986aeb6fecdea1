"""Calibration against classifiers, on held-out subjects: python -m benchmarks.calibration FOLDER

FOLDER holds a folder for each case, with scheme.csv, subjects.csv, and expected.csv whose column `observed` counts the
grades from 1. Every method gets the same ten folds, for each of several seeds. The peers have scikit-learn's defaults.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import costgrade
from benchmarks.measure import conclude
from costgrade.grading.agreement import agreement
from costgrade.grading.calibration import folds_of

SEEDS = range(10)
CASES = ("rockburst_db246", "rockburst_xue2017", "rockburst_zhou2013")
PEERS = {
    "logistic regression, on logs": make_pipeline(
        SimpleImputer(strategy="median"), FunctionTransformer(np.log), StandardScaler(), LogisticRegression()
    ),
    "random forest": RandomForestClassifier(random_state=0),
}


def measure(folder: Path) -> dict[str, np.ndarray]:
    """For each method: exact matches, gross errors and seconds, by seed."""
    observed = pd.read_csv(folder / "expected.csv", dtype=str)[["subject", "observed"]]
    table = pd.read_csv(folder / "subjects.csv", dtype={"subject": str}).merge(observed)
    found = {name: [] for name in ("starting scheme", "calibrate", *PEERS)}
    for seed in SEEDS:
        started = time.process_time()
        result = costgrade.calibrate(folder / "scheme.csv", table, known="observed", seed=seed)
        found["calibrate"].append(
            (result.validation.exact, result.validation.gross, time.process_time() - started)
        )
        found["starting scheme"].append((result.start.exact, result.start.gross, 0))
        values = result.subjects.values[result.rows]
        folds = PredefinedSplit(folds_of(values, 10, seed))
        for name, peer in PEERS.items():
            started = time.process_time()
            given = cross_val_predict(peer, values, result.known[:, 0], cv=folds)
            scored = agreement(given, result.known, len(result.scheme.grades))
            found[name].append((scored.exact, scored.gross, time.process_time() - started))
    return {name: np.array(rows) for name, rows in found.items()}


def main() -> None:
    measured = {case: measure(Path(sys.argv[1], case)) for case in CASES}
    for case, methods in measured.items():
        print(case)
        for name, rows in methods.items():
            exact, gross = (
                f"{each.mean():5.1f} ({each.min():.0f} to {each.max():.0f})" for each in rows.T[:2]
            )
            print(f"  {name:30} exact {exact:19} gross {gross:17} {np.median(rows[:, 2]):.2f} s")
    ours, forest = (measured[CASES[0]][name].mean(axis=0) for name in ("calibrate", "random forest"))
    print(
        f"Goal, not required: beat the random forest. Exact: {ours[0] > forest[0]}. Gross: {ours[1] < forest[1]}."
    )
    conclude({"at least 145 exact": ours[0] >= 145, "at most 14 gross errors": ours[1] <= 14})


if __name__ == "__main__":
    main()
