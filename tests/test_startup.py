"""What a commit loads decides how long it takes."""

import shutil

import pytest

from agentguard import rules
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


def test_every_gate_names_a_family():
    assert set(rules.READS) <= {check.judge.__module__.rpartition(".")[2] for check in rules.catalog()}


@pytest.mark.parametrize(
    "damage", [None, "", "x: [\n<<<<<<< a\n=======\n>>>>>>> b\n"], ids=["deleted", "empty", "wrecked"]
)
def test_gates_hide_no_finding(example, monkeypatch, damage):
    def verdict():
        checks = example.checks("hook", "--no-fix")
        return [(check["id"], check["evidence"]["findings"]) for check in checks if check["evidence"]["findings"]]

    for name in example.git("ls-files").splitlines():
        example.stage({name: damage})
        gated = verdict()
        with monkeypatch.context() as patch:
            patch.setattr(rules, "READS", {})
            assert verdict() == gated, name
        example.git("reset", "-q", "--hard")
