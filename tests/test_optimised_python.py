"""PYTHONOPTIMIZE=2 strips docstrings, which hold the texts of rules and the help of commands."""

import sys

import pytest

from agentguard.cli import COMMANDS
from tests.features.mcp.servers import python_tool
from tests.support import github_token

RUN_EACH = """
import contextlib, sys
from agentguard.cli import main
for line in sys.stdin:
    with contextlib.suppress(SystemExit):
        main(line.split())
"""


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["hook"], "secret store"),
        (["mcp"], "Tools Implementation         25/25"),
        (
            ["rules", "rules --format json", "explain S-003", "explain DR-001", "explain AF-004"],
            "Install a current git",
        ),
        ([f"{name} --help" for name in (*COMMANDS, "spec evidence", "state init")], "nothing is run or contacted"),
    ],
)
def test_output_is_the_same_without_docstrings(repo, commands, expected):
    repo.stage({"settings.py": f'token = "{github_token()}"\n', **python_tool("return name")})
    plain, optimised = (
        repo.run(sys.executable, "-c", RUN_EACH, env={"PYTHONOPTIMIZE": level}, stdin="\n".join(commands))
        for level in ("", "2")
    )
    assert optimised == plain
    assert expected in optimised.text
