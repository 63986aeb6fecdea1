"""The examples in docstrings and in the manual run as they are written, in the demo's folder."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import costgrade
import costgrade.report
from costgrade.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {
    **{name: getattr(costgrade, name) for name in costgrade.__all__},
    **{name: getattr(costgrade.report, name) for name in costgrade.report.__all__},
    "CostModel.predict": costgrade.CostModel.predict,
    "CostModel.save": costgrade.CostModel.save,
}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert CliRunner().invoke(main, ["demo", str(folder)]).exit_code == 0
    return folder


@pytest.fixture
def in_demo(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_its_parameters_and_has_an_example_that_runs(name, in_demo):
    function = FUNCTIONS[name]
    parameters = inspect.signature(function).parameters.keys() - {"self"}
    assert [each for each in parameters if f" {each}: " not in function.__doc__] == []
    example = doctest.DocTestParser().get_doctest(function.__doc__, {"costgrade": costgrade}, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed


def _commands(text):
    lines = re.findall(r"^ *(costgrade .*)$", text.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True)[1:] for line in lines if "'" not in line.partition("#")[0]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_on_a_page_run(page, in_demo, run):
    """A command on a file that the demo lacks is a pattern for the reader's own, and is passed over."""
    text = page.read_text(encoding="utf-8")
    for words in _commands(text):
        if len(words) > 1 and Path(words[1]).is_file():
            result = run(*words)
            assert result.exit_code == 0, (words, result.stderr)
    names = {"costgrade": costgrade}
    for code in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(code, names)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
