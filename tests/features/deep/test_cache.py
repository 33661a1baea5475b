import os
from pathlib import Path

import pytest

OTHER = ".claude/skills/other/SKILL.md"


def entries():
    return list(Path.home().rglob("verdicts/*.json"))


def test_an_unchanged_repository_makes_no_request(full, api):
    full.agentguard("check", "--deep")
    assert api.taken() and entries()
    assert "made no request" in full.agentguard("check", "--deep").out
    assert (api.requests, full.git("status", "--porcelain", "--ignored")) == ([], "")


def test_an_edit_asks_only_about_what_reads_it(full, api):
    full.write({OTHER: "Do this.\n"}).agentguard("check", "--deep")
    api.taken()
    full.write({OTHER: "Do that.\n"}).agentguard("check", "--deep")
    assert [(it.codes, next(iter(it.files))) for it in api.taken()] == [(["P-005", "P-012"], OTHER)]
    full.write({"template.yaml": full.read("template.yaml") + "version: 2.0.0\n"}).agentguard("check", "--deep")
    assert api.requests == []


def test_a_plain_check_shows_verdicts_while_they_hold(agent, api):
    assert agent.result("C-006", "--strict")["message"] == "needs --deep"
    api.fail("C-006")
    assert "cached" not in agent.agentguard("check", "--deep", "--select", "C-006").out
    assert "CLAUDE.md: C-006 AI verdict (cached" in agent.agentguard("check").out
    assert agent.result("C-006")["evidence"]["cached"] is True
    result = agent.write({"CLAUDE.md": "Changed.\n"}).result("C-006", "--strict")
    assert (result["status"], result["message"], len(api.requests)) == ("skip", "needs --deep", 1)


def test_a_check_with_an_unjudged_skill_has_not_passed(full):
    full.agentguard("check", "--deep", "--select", "P-012")
    result = full.write({OTHER: "New.\n"}).result("P-012")
    assert (result["status"], result["message"]) == ("skip", "needs --deep (1 of 2 files)")


def test_a_plain_commit_shows_no_verdicts(agent, api):
    api.fail("C-006")
    agent.stage({"CLAUDE.md": "You find leads.\n"}).agentguard("hook", "--deep")
    assert agent.agentguard("hook").text == ""


def test_each_model_has_its_own_verdicts_and_refresh_asks_again(agent, api):
    agent.result("C-006", "--deep")
    api.fail("C-006")
    assert agent.result("C-006", "--deep", "--model", "other")["status"] == "warn"
    assert agent.result("C-006")["status"] == "warn"
    assert agent.result("C-006", "--deep")["status"] == "pass"
    assert agent.result("C-006", "--deep", "--refresh")["status"] == "warn"
    assert [request.body["model"] for request in api.requests] == ["claude-haiku-5-5", "other", "claude-haiku-5-5"]


def test_a_changed_question_is_asked_again(agent, api, monkeypatch):
    agent.result("C-006", "--deep")
    monkeypatch.setattr("agentguard.features.deep.prompt.SYSTEM", "Other words.")
    agent.result("C-006", "--deep")
    assert len(api.requests) == 2


@pytest.mark.parametrize(
    "damage", ["", "[{", "7", "[[]]", '{"m": []}', '{"m": [{"passed": "no", "explanation": 1, "confidence": 1}]}']
)
def test_a_damaged_entry_is_a_miss(agent, api, damage):
    agent.result("C-006", "--deep")
    entries()[0].write_text(damage)
    assert agent.result("C-006")["status"] == "skip"
    assert (agent.result("C-006", "--deep")["status"], len(api.requests)) == ("pass", 2)


def test_a_cache_that_cannot_be_written_costs_no_verdict(agent, api, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    api.fail("C-006")
    out = agent.agentguard("check", "--deep", "--select", "C-006").out
    assert "CLAUDE.md: C-006" in out and "could not cache" in out


def test_a_cache_inside_the_repository_is_ignored_by_git(agent, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(agent.path / ".cache"))
    agent.result("C-006", "--deep")
    assert agent.git("status", "--porcelain", "--ignored") == "!! .cache/"


def test_only_old_verdicts_that_the_run_does_not_need_are_deleted(agent, api):
    agent.checks("check", "--deep", "--select", "C-002,C-006")
    for entry in entries():
        os.utime(entry, (0, 0))
    agent.result("C-003", "--deep", "--dry-run")
    assert len(entries()) == 2
    agent.checks("check", "--deep", "--select", "C-003,C-006")
    agent.result("C-004", "--deep")
    assert [agent.result(code)["status"] for code in ("C-002", "C-003", "C-006")] == ["skip", "pass", "pass"]
