"""Faults, the budget and the deadline. None gives a pass, is cached, blocks a commit or hides a static result."""

import sys

import pytest

from tests.features.deep.loopback import Response, error, message, reply, verdict
from tests.support import github_token

PASSING = [verdict("C-002")]
SKILLS = {f".claude/skills/s{n}/SKILL.md": f"Do {n}.\n" for n in range(20)}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("agentguard.features.deep.dispatch._FIRST_PAUSE", 0.001)


def assert_not_run(agent, reason, *options):
    agent.stage({"CLAUDE.md": "You find leads.\n"})
    commit = agent.agentguard("hook", "--deep", "--select", "C-002", *options)
    assert commit.code == 0
    assert "could not run C-002" in commit.out and reason in commit.out
    assert agent.result("C-002")["message"] == "needs --deep"
    agent.write({"a.py": github_token()})
    secret, check = agent.checks("check", "--deep", "--strict", "--select", "C-002,S-003", *options)
    assert (secret["status"], check["status"]) == ("fail", "error")
    assert reason in check["message"]


@pytest.mark.parametrize(
    ("response", "reason", "attempts"),
    [
        (error(429), "rate limit", 3),
        (error(429, "3600"), "a wait of 3,600 s", 1),
        (error(429, "Fri, 31 Dec 2100 00:00:00 GMT"), "a wait of", 1),
        (error(529, "soon"), "overloaded", 3),
        (error(500), "HTTP 500", 3),
        (error(400), "HTTP 400: not today", 1),
        (error(401), "ANTHROPIC_API_KEY", 1),
        (error(404), "--model", 1),
        (reply(PASSING, "refusal"), "refused", 1),
        (reply(PASSING, "max_tokens"), "cut off", 1),
        (reply(PASSING, "schema_enforcement_failed"), "stopped early", 1),
        (reply([]), "no verdict", 1),
        (message('{"verdicts": [{"check'), "malformed", 1),
        (message("[]"), "malformed", 1),
        (message("[" * 100_000), "malformed", 1),
        (Response("<html>Sign in</html>", content_type="text/html"), "not an API message", 1),
        (Response("<html>Bad gateway</html>", 502, content_type="text/html"), "HTTP 502", 3),
        (Response("<html>"), "malformed", 1),
        (Response({}), "not an API message", 1),
        (Response({"content": [None, 3], "stop_reason": "end_turn"}), "malformed", 1),
    ],
)
def test_a_fault_is_a_skip_with_its_reason(agent, api, response, reason, attempts):
    api.respond = lambda _: response
    assert_not_run(agent, reason)
    assert len(api.requests) == 2 * attempts


@pytest.mark.parametrize("unset", [["API_KEY"], ["API_KEY", "CONFIG_DIR"]])
def test_no_credentials(agent, api, monkeypatch, tmp_path, unset):
    monkeypatch.setenv("APPDATA", str(tmp_path))  # on Windows the SDK looks here, and not in the empty home folder
    for name in unset:
        monkeypatch.delenv(f"ANTHROPIC_{name}")
    assert_not_run(agent, "set ANTHROPIC_API_KEY")
    assert api.connections == 0


def test_a_profile_that_does_not_exist(agent, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_PROFILE", "absent")
    assert_not_run(agent, "absent")


def test_no_sdk(agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    monkeypatch.delattr("agentguard.features.deep.client")
    for name in ("client", "dispatch"):
        monkeypatch.delitem(sys.modules, f"agentguard.features.deep.{name}")
    assert_not_run(agent, "pip install '.[deep]'")


def test_no_server(agent, api):
    api.stop()
    assert_not_run(agent, "cannot be reached")


@pytest.mark.parametrize("place", ["run.batched", "replies.answers"])
def test_a_crash(agent, monkeypatch, place):
    monkeypatch.setattr(f"agentguard.features.deep.{place}", lambda *_: 1 / 0)
    assert_not_run(agent, "ZeroDivisionError")


def test_the_deadline_ends_a_silent_request_and_keeps_the_other_verdicts(agent, api):
    agent.result("C-003", "--deep")  # the SDK loads much of itself during its first request
    api.respond = lambda request: (request.codes == ["C-002"] and api.stopping.wait(), api.judge(request))[1]
    answered, silent = agent.checks("check", "--deep", "--select", "T-009,C-002", "--deadline", "2")
    assert (answered["status"], silent["status"]) == ("pass", "skip")
    assert "deadline of 2 s" in silent["message"]


def test_one_request_times_out_before_the_deadline(agent, api, monkeypatch):
    monkeypatch.setattr("agentguard.features.deep.dispatch._REQUEST_SECONDS", 0)
    api.respond = lambda request: (api.stopping.wait(), api.judge(request))[1]
    assert agent.result("C-002", "--deep", "--deadline", "2")["message"] == "the request timed out"


def test_a_passing_fault_is_retried(agent, api):
    responses = [reply(PASSING), error(529), error(429, "0.01")]
    api.respond = lambda _: responses.pop()
    assert agent.result("C-002", "--deep")["status"] == "pass"


def test_an_api_that_is_down_is_not_sent_everything(agent, api):
    api.respond = lambda _: error(401)
    assert "HTTP 401" in agent.write(SKILLS).result("P-012", "--deep")["message"]
    assert len(api.requests) < 10


def test_the_budget_stops_a_run_and_the_next_goes_on(agent, api):
    api.respond = lambda request: api.judge(request, input_tokens=480, cache_read_input_tokens=500)
    agent.write(SKILLS | {".agentguard.toml": "[deep]\ntoken_budget = 5500\n"})
    run = agent.agentguard("check", "--deep", "--select", "P-012")
    assert "budget of 5,500 tokens" in run.out and "5,000 tokens in 5 requests" in run.out
    assert "10 of 20 requests" in run.err
    assert agent.result("P-012", "--deep", "--token-budget", "99000")["status"] == "pass"
    assert len(api.requests) == 20


def test_targets_share_the_budget(folder, api):
    api.respond = lambda request: api.judge(request, input_tokens=1500)
    folder.write({"one/SKILL.md": "One.\n", "two/SKILL.md": "Two.\n"})
    checks = folder.checks("check", "one", "two", "--deep", "--select", "P-012", "--token-budget", "2000")
    assert [check["status"] for check in checks] == ["pass", "skip"]


def test_a_log_shows_that_the_requests_ended(agent):
    assert agent.agentguard("check", "--deep", "--select", "C-002").err.endswith("1 of 1 request done\n")
