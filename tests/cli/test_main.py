import json
import os
import subprocess
import sys

import pytest

from agentguard import __version__
from agentguard.cli import COMMANDS
from tests.support import github_token


def test_the_module_and_the_script_give_the_version(folder):
    for command in ([sys.executable, "-m", "agentguard"], ["agentguard"]):
        assert folder.run(*command, "--version").out.strip() == f"agentguard {__version__}"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["hook"], "not in a git repository"),
        (["install"], "not in a git repository"),
        (["check", "--staged"], "not in a git repository"),
        (["check", "--history"], "has no history"),
        (["check", "nowhere"], "nowhere: no such file"),
        (["check", "--select", "S-03"], "did you mean S-003?"),
        (["check", "--format", "pdf"], "invalid choice"),
        (["chek"], "did you mean check?"),
        (["explain", "S-3"], "no rule has the code"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(folder, arguments, complaint):
    code, out, err = folder.agentguard(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert complaint in err


@pytest.mark.parametrize("command", ["hook", "check", "install"])
def test_without_git(repo, monkeypatch, command):
    monkeypatch.setenv("PATH", str(repo.path))
    code, _, err = repo.agentguard(command)
    assert (code, err.count("\n")) == (2, 1)
    assert "cannot run git" in err


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(folder, command):
    run = folder.agentguard(*command.split(), "--help")
    assert run.code == 0
    assert "agentguard" in run.out.partition("examples:")[2]


def test_rules_and_explain(folder):
    rules = json.loads(folder.agentguard("rules", "--format", "json").out)
    assert {tuple(rule) for rule in rules} == {("code", "id", "severity", "kind", "title")}
    assert folder.agentguard("rules").out.count("\n") == len(rules)
    assert "Remedy: " in folder.agentguard("explain", "s-001").out


def test_a_cp1252_console_and_a_hostile_name(repo):
    name = "日本.py" if os.name == "nt" else "日本\x1b[2J.py"
    run = repo.write({name: github_token()}).run("agentguard", "check", env={"PYTHONIOENCODING": "cp1252"})
    assert (run.code, run.err) == (1, "")
    assert "\\u65e5" in run.out
    assert "\x1b" not in run.out


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(["agentguard", "rules"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_check_writes_nothing(agent):
    def state():
        return {path: path.stat().st_mtime_ns for path in agent.path.rglob("*")}

    agent.write({".gitignore": ""})
    before = state()
    assert agent.agentguard("check").code == 1
    assert state() == before
