import json
import re
import sys

import pytest

from agentguard.report.formats import render
from tests.report.samples import CRON, SECRET, fleet, foreign, found, report_of, result
from tests.support import github_token

LEAK = render(report_of(result(SECRET, ".", found(SECRET, "CLAUDE.md", 2)), notes=("A note.",)), "json")
WARNING = render(report_of(result(SECRET, "."), result(CRON, ".", found(CRON, "template.yaml", 5))), "json")


def roots(folder, *files):
    return list(dict.fromkeys(check["evidence"]["root"] for check in folder.checks("report", *files)))


def undated(run):
    """Two runs may fall in different seconds."""
    return run._replace(out=re.sub(r"<time .*?</time>", "", run.out))


@pytest.mark.parametrize("form", ["text", "markdown", "github", "sarif", "html"])
def test_it_prints_what_the_check_would_have(agent, folder, form):
    agent.write({"notes.md": f"token: {github_token()}\n", ".gitignore": ".env\n"})
    direct = agent.agentguard("check", "--format", form)
    agent.agentguard("check", "--format", "json", "-o", folder.path / "saved.json")
    assert direct.code == 1
    assert undated(folder.agentguard("report", "saved.json", "--format", form)) == undated(direct)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["scout.json", "sage.json"], ["scout", "sage"]),
        (["out/scout/doctor/latest.json", "out/sage/doctor/latest.json"], ["scout", "sage"]),
        (["latest.json", "old/latest.json"], ["latest", "old/latest"]),
    ],
)
def test_repositories_that_call_themselves_the_same_are_named_after_their_files(folder, files, names):
    folder.write(dict(zip(files, [LEAK, WARNING], strict=True)))
    assert roots(folder, *files) == names
    run = folder.agentguard("report", *files)
    assert run.code == 1
    assert f"{names[0]}/CLAUDE.md:2: S-003" in run.out and f"{names[0]}: A note." in run.out


def test_different_checks_of_one_repository_keep_their_paths(folder):
    folder.write({"check.json": LEAK, "doctor.json": json.dumps(foreign())})
    assert roots(folder, "check.json", "doctor.json", "./check.json") == ["."]


def test_a_rule_that_check_and_doctor_share_shows_once(repo):
    repo.write({"agentarmy.services.json": "{"})
    for command in ("check", "doctor"):
        repo.agentguard(command, "--format", "json", "-o", f"../{command}.json")
    lines = repo.agentguard("report", "../check.json", "../doctor.json").out.splitlines()
    assert len([line for line in lines if line.startswith("agentarmy.services.json:1:")]) == 1


def test_different_targets_name_themselves(folder):
    elsewhere = report_of(result(SECRET, "."), target="https://example.com/a.git")
    folder.write({"a.json": render(fleet(), "json"), "b.json": render(elsewhere, "json")})
    assert roots(folder, "a.json", "b.json") == ["agents/scout", "agents/sage", "https://example.com/a.git"]
    assert "`agents/servers/weather`" in folder.agentguard("report", "a.json", "b.json", "--format", "markdown").out


@pytest.mark.parametrize("content", [WARNING, json.dumps(foreign())], ids=["ours", "another tool's"])
def test_strict_fails_on_saved_warnings(folder, content):
    folder.write({"a.json": content})
    assert folder.agentguard("report", "a.json").code == 0
    run = folder.agentguard("report", "a.json", "--strict")
    assert run.code == 1 and "Failed under --strict" in run.out


def test_select_and_ignore(folder):
    folder.write({"a.json": render(fleet(), "json")})
    assert folder.places("A-002", "a.json", command="report") == ["scout/template.yaml:7", "sage/template.yaml:9"]
    assert folder.agentguard("report", "a.json", "--ignore", "S,F").code == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent.json"], "absent.json: No such file"),
        (["."], ". is a folder"),
        (["a.json", "cut.json"], "cut.json:2: not valid JSON"),
        (["a.json", "--select", "ZZ"], "no rule has the code or prefix ZZ"),
        (["a.json", "--ignore", "S"], "leave none of the saved checks"),
    ],
)
def test_bad_input_is_exit_2_and_writes_nothing(folder, arguments, complaint):
    run = folder.write({"a.json": LEAK, "cut.json": LEAK[:10]}).agentguard("report", *arguments, "-o", "out.txt")
    assert run.code == 2 and complaint in run.err
    assert not (folder.path / "out.txt").exists()


def test_a_pipe_gets_utf8_whatever_the_code_page(folder):
    saved = render(report_of(result(CRON, ".", found(CRON, "計画.md"))), "json")
    command = (sys.executable, "-m", "agentguard", "report", "-", "--format", "markdown")
    assert "`計画.md`" in folder.run(*command, stdin=saved, env={"PYTHONIOENCODING": "cp1252"}).out
