"""Install the project and its development tools into .venv, then run the tests. Arguments go to pytest.

With --lowest, use an environment of its own, which has the oldest dependencies that pyproject.toml allows,
and run the demo first.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path) -> None:
    # One thread to each worker: the matrices are tiny, and more threads only compete.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    if status := subprocess.call(command, cwd=ROOT, env=environment):
        sys.exit(status)


def install(folder: Path, *requirements: str) -> Path:
    """Make the environment if it is not there, install into it, and return its Python."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not any(programs.glob("pip*")):
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = programs / ("python.exe" if os.name == "nt" else "python")
    run(python, "-m", "pip", "install", "--quiet", *requirements)
    return python


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    floors = [*project["dependencies"], *project["optional-dependencies"]["sklearn"]]
    return [floor.replace(">=", "==") for floor in floors]


def main(arguments: list[str]) -> None:
    if "--lowest" in arguments:
        arguments.remove("--lowest")
        python = install(ROOT / ".venv" / "lowest", "--editable", ".[dev]", *lowest_versions())
        with tempfile.TemporaryDirectory() as folder:
            run(python, "-m", "costgrade", "demo", folder)
    else:
        python = install(ROOT / ".venv", "--constraint", "requirements.lock", "--editable", ".[dev]")
    workers = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
    run(python, "-m", "pytest", "--quiet", *workers, *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
