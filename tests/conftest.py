import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from costgrade.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public tables that may not be redistributed with the project."""
    folder = os.environ.get("COSTGRADE_DATA")
    if not folder:
        pytest.skip("set COSTGRADE_DATA to the folder of reference tables")
    return Path(folder).resolve()


@pytest.fixture
def run():
    """Run a command in this process. Anything that would show a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def run_json(run):
    def document(*arguments):
        result = run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout, parse_constant=pytest.fail)

    return document
