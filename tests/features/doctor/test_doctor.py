import json

import pytest

from agentguard.features.doctor import run as doctor
from agentguard.report import formats
from tests.support import AGENT_FILES, PROJECT, github_token


def servers(**entries):
    return json.dumps({"mcpServers": entries}, indent=2)


def places(check):
    return [f"{finding['path']}:{finding['line']}" for finding in check["evidence"]["findings"]]


def test_a_fresh_clone_passes_and_says_what_is_left_to_do(clone):
    run = clone.agentguard("doctor")
    assert run.code == 0
    assert "DR-005 no pre-commit hook is installed\n  Run `agentguard install`." in run.out
    assert tuple(dict.fromkeys(check["component"] for check in clone.doctor().values())) == doctor.COMPONENTS
    assert clone.agentguard("doctor", "--strict").code == 1
    clone.agentguard("install")
    assert clone.agentguard("doctor", "--strict").code == 0


@pytest.mark.parametrize("form", formats.FORMATS)
def test_every_format_is_redacted(clone, form):
    clone.declare({"name": "api", "kind": "backend", "path": f"{github_token()}/\x1b[2J"})
    run = clone.agentguard("doctor", "--format", form)
    assert run.code == 1
    assert "DR-101" in run.out
    assert github_token() not in run.text and "\x1b" not in run.text


@pytest.mark.parametrize(
    "arguments",
    [["--component", "bakend"], ["--timeout-ms", "0"], ["--select", "DR-9"], ["--ignore", "DR,SV"], ["gone"]],
)
def test_bad_usage(clone, arguments):
    run = clone.agentguard("doctor", *arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)


def test_a_folder_inside_the_clone_stands_for_the_clone(clone):
    clone.write({"deep/x": ""}).declare({"name": "api", "kind": "backend", "path": "deep"})
    assert clone.verdict("backend.api.path", "deep").startswith("pass")


def test_missing_or_old_git_and_no_repository_are_findings(clone, folder, programs):
    assert clone.verdict("repo.work-tree", folder.path) == "warn: this folder is not in a git repository"
    (programs / "git").write_text('#!/bin/sh\n[ "$1" = --version ] && echo git version 2.9.1\n')
    assert clone.verdict("repo.git") == "fail: git 2.9.1 is older than 2.30"
    (programs / "git").unlink()
    assert clone.verdict("repo.git") == "fail: git is not on PATH"


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        (".agentguard.toml", "\nprofile = = 1", 2),
        (".agentguard.toml", 'profil = "auto"', None),
        (".agentguard.toml", '[severity]\nNOPE = "off"', None),
        (".agentguard-baseline.json", "{\n,", 2),
    ],
)
def test_broken_settings_fail_one_check_and_the_rest_still_run(clone, name, content, line):
    checks = clone.write({name: content}).doctor()
    assert (checks["repo.config"]["status"], places(checks["repo.config"])) == ("fail", [f"{name}:{line}"])
    assert checks["repo.hook"]["status"] == "warn"


def test_mcp_commands_of_every_agent(clone):
    own = servers(a={"command": "${SHELL_TO_USE:-sh}"}, b={"url": "https://example.invalid"}, c={"command": "${UNSET}"})
    assert clone.write({".mcp.json": own}).verdict("repo.mcp-commands").startswith("pass")
    clone.write({**AGENT_FILES, ".mcp.json.template": servers(d={"command": "uvx"})}, under="scout")
    assert places(clone.doctor()["repo.mcp-commands"]) == ["scout/.mcp.json.template:4"]
    clone.write({"scout/.mcp.json": "{\n,"})  # ignored by git, but the one in use
    assert places(clone.doctor()["repo.mcp-commands"]) == ["scout/.mcp.json:2"]


def test_credentials_are_reported_by_presence_only(clone, monkeypatch):
    env = {"A": "${IN_SHELL}", "B": "${IN_FILE}", "C": "${EMPTY}", "D": "${SPARE:-x}"}
    clone.write({".mcp.json": servers(a={"env": env}), ".env.example": "EXTRA=\n"})
    clone.write({".env": '\ufeffexport IN_FILE="apple"\r\nEMPTY=""\r\n# EXTRA=1'})
    monkeypatch.setenv("IN_SHELL", "cherry")
    check = clone.doctor()["repo.credentials"]
    assert (check["evidence"]["set"], check["evidence"]["unset"]) == (["IN_FILE", "IN_SHELL"], ["EMPTY", "EXTRA"])
    assert places(check) == [".mcp.json:7"]
    assert "apple" not in str(check) and "cherry" not in str(check)


def test_an_undeclared_schema_only_warns(clone):
    assert clone.write({"a.schema.json": "{}"}).verdict("contracts.schemas.parse") == "pass: 1 schema parsed"
    assert clone.write({"b.schema.json": "{"}).verdict("contracts.schemas.parse").startswith("warn")


def test_saved_reports_include_the_doctors_own(clone):
    clone.write({".agentguard.toml": 'exclude = ["tests/"]'}).agentguard("doctor", "--write-artifacts")
    assert clone.verdict("artifacts.reports.valid").startswith("pass: 1 valid report")
    clone.write({"tests/artifacts/doctor/latest.json": '{"schema_version": "doctor.v1"}'})
    assert clone.verdict("artifacts.reports.valid").startswith("warn")


def test_the_manual_names_every_check():
    manual = (PROJECT / "docs/doctor.md").read_text(encoding="utf-8")
    assert [check.rule.code for check in doctor.catalog() if check.rule.code not in manual] == []
