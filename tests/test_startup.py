"""What a commit loads decides how long it takes."""

import shutil

import pytest

from agentguard.cli import hook
from agentguard.cli.parser import Parser
from tests.support import PROJECT, Repo

NEVER = {"git", "anthropic", "croniter", "apscheduler", "tree_sitter", "mcp", "jsonschema", "pathspec", "socket"}
NEVER |= {"argparse"}
SLOW = {"yaml", "json", "tomllib", "dataclasses", "hashlib", "logging", "shutil"}
LIST_MODULES = """
import sys
before = set(sys.modules)
from agentguard.cli import main
assert main(["hook"]) == 0
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""


@pytest.fixture
def example(tmp_path):
    repo = Repo(shutil.copytree(PROJECT / "examples/scout", tmp_path / "scout")).init()
    repo.commit()
    return repo


@pytest.mark.parametrize(
    ("name", "unwanted"), [("CLAUDE.md", NEVER | SLOW), ("tool.py", NEVER | SLOW), ("template.yaml", NEVER | {"yaml"})]
)
def test_a_clean_commit_imports_nothing_heavy(example, name, unwanted):
    with (example.path / name).open("a") as file:
        file.write("# One more line.\n")
    run = example.stage().run("python", "-c", LIST_MODULES)
    assert run.code == 0, run.text
    assert "agentguard" in run.out.split()
    assert not unwanted & set(run.out.split())


def test_the_bare_hook_has_the_defaults_of_its_parser():
    parser = Parser("agentguard hook")
    hook.configure(parser)
    assert vars(hook.defaults()) == vars(parser.parse_args([]))
