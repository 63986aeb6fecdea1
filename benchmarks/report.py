"""The time and size of reports, each written by a fresh process.

python -m benchmarks.report [DATA]

DATA is the folder of reference tables, and adds cost/china.csv.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import costgrade
from benchmarks.measure import EXAMPLES, best_seconds, conclude, whole_command
from costgrade.views.charts.cost import s_curve

UAV = "UAV estimate, with every method compared"


def commands(folder, data):
    table, scheme = folder / "uav_programmes.csv", folder / "odas_illustrative_scheme.csv"
    yield UAV, ["estimate", table, "--budget", "2.2"]
    yield "UAV risk plan", ["risk", folder / "uav_illustrative_plan.toml"]
    yield "Grades of 3 subjects on 31 indicators", ["grade", scheme, folder / "odas_illustrative_uavs.csv"]
    candidates = folder / "odas_illustrative_candidates.csv"
    yield "Trade of 7 candidates", ["trade", folder / "uav_model.json", scheme, candidates]
    if data:
        yield "499 projects, with --no-compare", ["estimate", data / "cost/china.csv", "--no-compare"]
        yield "499 projects, with every method compared", ["estimate", data / "cost/china.csv"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    data, seconds, kilobytes = parser.parse_args().data, {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(EXAMPLES, Path(scratch) / "examples")
        result, report = costgrade.estimate(folder / "uav_programmes.csv", budget=2.2), folder / "report.html"
        result.model.save(folder / "uav_model.json")
        for name, arguments in commands(folder, data):
            seconds[name], _ = whole_command(*arguments, "--report", report, repeats=3)
            kilobytes[name] = report.stat().st_size / 1000
            print(f"{name:44}{seconds[name]:6.1f} s{kilobytes[name]:6.0f} KB", flush=True)
    curve = best_seconds(lambda: s_curve(result.estimates, 0, result.model_data.money))
    print(f"One S-curve, in a running process: {1000 * curve:.1f} ms")
    conclude({"the UAV report in 3 s": seconds[UAV] < 3, "and under 1 MB": kilobytes[UAV] < 1000})


if __name__ == "__main__":
    main()
