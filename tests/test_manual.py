"""The README's commands work as written, and the manual's examples and links are true."""

import os
import re
import shutil
import sys

import pytest

from agentguard.base import config
from tests.support import AGENT_FILES, PROJECT, Folder, Repo, github_token, require

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
posix_only = pytest.mark.skipif(os.name == "nt", reason="lays out a POSIX virtual environment")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def clone(tmp_path):
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__")
    return Folder(shutil.copytree(PROJECT, tmp_path / "path/to/agentguard", ignore=ignored))


@posix_only
def test_the_demo_shows_what_the_readme_shows(clone, repo):
    demo, tests = (line.split()[0] for line in blocks(PAGES[0], "sh")[0].splitlines())
    assert os.access(clone.path / tests, os.X_OK)
    run = clone.run(demo, env={"PYTHON": sys.executable})
    assert run.code == 0, run.text
    shown = blocks(PAGES[0], "console")[0].partition("\n")[2]
    assert re.search(re.sub("[0-9a-f]{16}", "[0-9a-f]{16}", re.escape(shown)), run.out)
    assert "Repaired on disk" in run.out
    assert "a.py:1: S-003" in clone.run(demo, repo.write({"a.py": github_token()}).path).out


@posix_only
def test_the_install_commands_guard_a_repository(clone, tmp_path):
    yours = Repo(tmp_path / "your-repository").init().write(AGENT_FILES | {".gitignore": ""})
    script = f"'{sys.executable}' -m venv env\n. env/bin/activate\n{blocks(PAGES[0], 'sh')[1]}"
    run = Folder(tmp_path).run(require("sh"), "-ec", script)
    assert run.code == 0, run.text
    assert yours.stage().try_commit().code == 0
    assert "a.py:1: S-003" in yours.stage({"a.py": github_token()}).try_commit().err
    assert yours.run(tmp_path / "env/bin/agentguard", "check", "--format", "html").out.startswith("<!")


def test_the_pre_commit_snippet_is_valid(folder):
    folder.write({"config.yaml": blocks(PAGES[0], "yaml")[0]})
    assert folder.run("pre-commit", "validate-config", "config.yaml").code == 0


def test_the_config_example_loads():
    (example,) = blocks(PROJECT / "docs/configuration.md", "toml")
    assert "tests/fixtures/" in config.parse(example.encode()).exclude


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_each_page(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")
