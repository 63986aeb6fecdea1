"""Speed and memory of the cost methods, with their peers in the same run: python -m benchmarks.speed

The tables are made up. R's leaps is timed too, if Rscript and the package are installed.
"""

import shutil
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from threadpoolctl import threadpool_limits

import costgrade
from benchmarks.measure import EXAMPLES, best_seconds, conclude, whole_command, whole_process

RESAMPLES = 2000


def table_of(rows, drivers):
    """Correlated drivers, of which three matter."""
    rng = np.random.default_rng(0)
    x = 0.8 * rng.normal(size=(rows, drivers)) + 0.6 * rng.normal(size=(rows, 1))
    table = pd.DataFrame(np.exp(0.3 * x + 3)).add_prefix("x")
    return table.assign(cost=np.exp(0.3 * (x[:, :3] @ [0.6, 0.4, 0.3] + rng.normal(0, 0.4, rows))))


def forward_selection(x, y):
    chosen = []
    while left := [column for column in range(1, x.shape[1]) if column not in chosen]:
        p_values = [sm.OLS(y, x[:, [0, *chosen, column]]).fit().pvalues[-1] for column in left]
        if min(p_values) >= 0.10:
            break
        chosen.append(left[np.argmin(p_values)])
    return chosen


def statsmodels_seconds(table, resamples=100):
    x, y = sm.add_constant(table.drop(columns="cost").to_numpy()), table["cost"].to_numpy()
    draws = np.random.default_rng(0).integers(len(y), size=(resamples, len(y)))
    return best_seconds(lambda: [forward_selection(x[rows], y[rows]) for rows in draws], 1) / resamples


def leaps_seconds(path):
    if not shutil.which("Rscript"):
        return None
    run = subprocess.run(
        ["Rscript", Path(__file__).with_name("leaps.R"), path, str(RESAMPLES)], capture_output=True
    )
    return None if run.returncode else float(run.stdout.split()[-1])


def bootstrap(folder):
    for rows, drivers in ((30, 10), (100, 20)):
        table = table_of(rows, drivers)
        table.to_csv(path := folder / "bootstrap.csv", index=False)
        whole, reading = (
            best_seconds(partial(costgrade.stability, path, form="linear", resamples=count), 9)
            for count in (RESAMPLES + 1, 1)
        )
        ours = (whole - reading) / RESAMPLES  # the peers' times leave out reading the table too
        loop, leaps = statsmodels_seconds(table), leaps_seconds(path)
        size = f"{rows} x {drivers}"
        print(f"bootstrap {size}: {ours * 1e6:.1f} µs a resample")
        print(f"    statsmodels {loop * 1e6:,.0f} µs ({loop / ours:.0f} times)")
        print(
            f"    leaps {leaps * 1e6:.0f} µs ({leaps / ours:.1f} times)"
            if leaps
            else "    leaps is not installed"
        )
        if rows == 30:
            yield f"bootstrap at {size} at least 150 times as fast as statsmodels", loop / ours >= 150
        if leaps:
            yield f"bootstrap at {size} at least 10 times as fast as leaps", leaps / ours >= 10


def nested_pls():
    table = table_of(30, 10)
    x, y = table.drop(columns="cost").to_numpy(), table["cost"].to_numpy()
    search = GridSearchCV(
        PLSRegression(), {"n_components": range(1, 11)}, cv=LeaveOneOut(), scoring="neg_mean_squared_error"
    )
    found = {}
    ours = best_seconds(lambda: found.update(ours=costgrade.validate(table, method="pls", form="linear")))
    theirs = best_seconds(lambda: found.update(theirs=cross_val_predict(search, x, y, cv=LeaveOneOut())), 1)
    print(
        f"nested PLS 30 x 10: {ours:.3f} s with ranges; scikit-learn {theirs:.1f} s without ({theirs / ours:.0f} times)"
    )
    yield (
        "nested PLS gives scikit-learn's estimates",
        np.allclose(found["ours"].validation.point, found["theirs"]),
    )
    yield "nested PLS at least 20 times as fast as scikit-learn", theirs / ours >= 20


def bayes(folder):
    small = table_of(32, 10)
    seconds = best_seconds(lambda: costgrade.fit(small))
    print(f"bayes fit 32 x 10: {seconds:.3f} s")
    yield "one bayes fit at 32 rows in about 0.1 s", seconds < 0.15
    measured = {}
    for rows in (1_000, 10_000):
        table_of(rows, 50).to_csv(path := folder / "large.csv", index=False, float_format="%.6g")
        measured[rows] = whole_process("-c", "import sys, costgrade; costgrade.fit(sys.argv[1])", path)
        print("bayes fit {:,} x 50, whole process: {:.1f} s, {:.0f} MB".format(rows, *measured[rows]))
    yield "bayes at 1,000 x 50 in under 3 s and 300 MB", measured[1_000][0] < 3 and measured[1_000][1] < 300
    yield "ten times the rows in at most ten times the time", measured[10_000][0] <= 10 * measured[1_000][0]


def commands(folder):
    uav = EXAMPLES / "uav_programmes.csv"
    costgrade.fit(table_of(16, 3)).save(folder / "model.json")
    stated = "cost = { low = 1, likely = 2, high = 4 }"
    modelled = (
        'model = "model.json"\ndrivers = { x0 = { low = 18, likely = 20, high = 25 }, x1 = 20, x2 = 20 }'
    )
    plan = "".join(f'[[element]]\nname = "E{i}"\n{modelled if i % 2 else stated}\n' for i in range(50))
    (folder / "plan.toml").write_text(plan)
    for label, arguments, most_seconds, most_megabytes in [
        ("estimate, UAV table, gram-schmidt", ["estimate", uav, "--method", "gram-schmidt"], 1.2, 150),
        ("estimate, UAV table", ["estimate", uav], 2, 150),
        ("compare, UAV table", ["compare", uav], 10, 150),
        ("risk, 100,000 draws of 50 elements, half of them models", ["risk", folder / "plan.toml"], 2.5, 500),
    ]:
        seconds, megabytes = whole_command(*arguments, repeats=3)
        print(f"{label}: {seconds:.2f} s, {megabytes:.0f} MB")
        yield (
            f"{label} in under {most_seconds} s and {most_megabytes} MB",
            seconds < most_seconds and megabytes < most_megabytes,
        )


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        targets = dict([*bootstrap(folder), *nested_pls(), *bayes(folder), *commands(folder)])
    conclude(targets)


if __name__ == "__main__":
    main()
