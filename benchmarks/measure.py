"""Timing and targets, shared by the benchmarks. Times are processor time, which other work disturbs least."""

import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

EXAMPLES = Path(str(files("costgrade") / "examples"))


def best_seconds(work, repeats=3):
    def once():
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(once() for _ in range(repeats))


# A child's peak memory counts its parent's, so a small Python stands between the benchmark and the work.
_METER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


def whole_process(*arguments, repeats=1):
    """The seconds and peak megabytes of `python ARGUMENTS`, from starting it to its last line."""
    command = [sys.executable, "-S", "-c", _METER, sys.executable, *map(os.fspath, arguments)]
    runs = (
        subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split() for _ in range(repeats)
    )
    seconds, peak = min(tuple(map(float, run)) for run in runs)
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def whole_command(*arguments, repeats=1):
    return whole_process("-m", "costgrade", *arguments, repeats=repeats)


def conclude(targets):
    """Print whether each target is met, and fail if any is not."""
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))
