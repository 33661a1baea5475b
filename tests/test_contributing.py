"""Each recipe in CONTRIBUTING.md works when it is pasted into a copy of the project."""

import re
import shutil
import sys

import pytest

from tests.support import PROJECT, Folder

PLACE = r"# (?:At the end of|In a new file,|In) (?P<path>[\w/.]+)(?:, below the line: (?P<anchor>.+))?"
RECIPES = dict(re.findall(r"(?ms)^## (Add [^\n]+)\n(.*?)(?=^## |\Z)", (PROJECT / "CONTRIBUTING.md").read_text("utf-8")))
# The tests that look at every rule, which a new one must not break.
CATALOG_TESTS = ("tests/engine/test_catalog.py", "tests/engine/test_runner.py::test_every_rule_is_described")
READ_BY = {"tests/secrets/format_samples.txt": "tests/secrets/test_formats.py"}


def paste(project, block):
    """Put a block where its first line says, and give the file's path."""
    first_line, code = block.split("\n", 1)
    path, anchor = re.fullmatch(PLACE, first_line).groups()
    if anchor:
        above, found, below = project.read(path).partition(f"{anchor}\n")
        assert found, f"{path} has no line {anchor}"
        code = above + found + code + below
    elif "At the end of" in first_line:
        code = f"{project.read(path)}\n\n{code}"
    project.write({path: code})
    return path


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_makes_its_own_test_pass(title, tmp_path):
    project = Folder(tmp_path / "project")
    for name in ("agentguard", "tests"):
        shutil.copytree(PROJECT / name, project.path / name)
    shutil.copy(PROJECT / "pyproject.toml", project.path)
    changed = [paste(project, block) for block in re.findall(r"(?s)```(?:python|text)\n(.*?)```", RECIPES[title])]
    new_tests = [READ_BY.get(path, path) for path in changed if path.startswith("tests/")]
    assert new_tests
    run = project.run(sys.executable, "-m", "pytest", "-q", *new_tests, *CATALOG_TESTS)
    assert run.code == 0, run.text
    lint = project.run(sys.executable, "-m", "ruff", "check", *(path for path in changed if path.endswith(".py")))
    assert lint.code == 0, lint.text


def test_the_links_of_the_guides_lead_somewhere():
    for guide in ("CONTRIBUTING.md", "SECURITY.md"):
        for target in re.findall(r"\]\(([^)#]+)", (PROJECT / guide).read_text("utf-8")):
            assert (PROJECT / target).exists(), target
