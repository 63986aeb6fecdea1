#!/bin/sh
# Install the project and its development tools into .venv, then run the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --constraint requirements.lock --editable ".[dev]"
# One thread to each worker: the matrices are tiny, and more threads only compete.
OPENBLAS_NUM_THREADS=1 exec .venv/bin/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
