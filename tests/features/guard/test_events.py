"""Events have the keys that the real hosts sent, or, for Cursor and VS Code, that their documentation gives."""

import json

import pytest

from agentguard.features.guard.events import answer

SKIP, PLAIN, ALLOW = "git commit -nm x", "git commit -m x", "agentguard allow 0123456789abcdef --reason x"


def in_claudes_form(tool, **more):
    return lambda command: (
        {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": command}} | more
    )


EVENTS = {
    "claude": in_claudes_form("Bash"),
    "claude in PowerShell": in_claudes_form("PowerShell"),
    "codex": in_claudes_form("Bash", turn_id="1"),
    "gemini": in_claudes_form("run_shell_command", hook_event_name="BeforeTool", timestamp="2026-01-01"),
    "copilot": lambda command: {"timestamp": 1, "toolName": "bash", "toolArgs": {"command": command}},
    "copilot with text": lambda command: {"toolName": "bash", "toolArgs": json.dumps({"command": command})},
    "copilot through Claude Code's entry": in_claudes_form("Bash", timestamp="2026-01-01"),
    "vscode": in_claudes_form("run_in_terminal"),
    "cursor": lambda command: {"hook_event_name": "beforeShellExecution", "command": command, "cwd": ""},
}
BY_EXIT_CODE = ["claude", "claude in PowerShell", "codex", "gemini"]


def reply(host, command):
    return answer(json.dumps(EVENTS[host](command)).encode())


def decision(host, command):
    code, out, err = reply(host, command)
    assert (code, err) == (0, "")
    said = json.loads(out)
    if host == "cursor":
        return said["permission"], said["agent_message"]
    if host == "gemini":
        return said["decision"], said["systemMessage"]
    said = said if host.startswith("copilot") else said["hookSpecificOutput"]
    return said["permissionDecision"], said["permissionDecisionReason"]


@pytest.mark.parametrize("host", EVENTS)
def test_a_plain_commit_gets_no_answer_so_the_hosts_own_rules_apply(host):
    assert reply(host, PLAIN) == (0, "", "")


@pytest.mark.parametrize("host", EVENTS)
def test_a_refusal_gives_the_model_its_reason(host):
    if host in BY_EXIT_CODE:
        code, out, reason = reply(host, SKIP)
        assert (code, out) == (2, "")
    else:
        verdict, reason = decision(host, SKIP)
        assert verdict == "deny"
    assert "`git commit -n` skips the hooks" in reason


@pytest.mark.parametrize("host", EVENTS)
def test_allow_is_put_to_the_person(host):
    if host == "codex":
        code, _, reason = reply(host, ALLOW)
        assert (code, "ask them to run the command" in reason) == (2, True)
    else:
        assert decision(host, ALLOW)[0] == "ask"


def test_paths_are_read_from_the_folder_that_the_event_names(repo):
    repo.agentguard("install")
    event = in_claudes_form("Bash", cwd=str(repo.path / ".git/hooks"))("rm pre-*")
    assert answer(json.dumps(event).encode()).code == 2
    assert answer(json.dumps(event | {"cwd": str(repo.path)}).encode()).code == 0


@pytest.mark.parametrize("raw", ["", "git commit -n", "[]", '{"tool_name": "Bash", "tool_input": {"command": 1}}'])
def test_an_unreadable_event_is_reported_and_refuses_nothing(folder, raw):
    run = folder.run("agentguard", "guard", stdin=raw)
    assert (run.code, "was not checked" in run.err) == (1, True)


def test_copilot_gets_no_failing_exit_code_since_it_would_refuse():
    code, out, err = reply("copilot", None)
    assert (code, out, "was not checked" in err) == (0, "", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_as_windows_pipes_it(encoding):
    assert answer(json.dumps(EVENTS["claude"](SKIP)).encode(encoding)).code == 2


def test_other_tools_pass():
    assert answer(json.dumps(in_claudes_form("Write")(SKIP)).encode()) == (0, "", "")


def test_nobody_is_asked_in_ci(monkeypatch):
    monkeypatch.setenv("CI", "1")
    code, out, err = reply("gemini", "agentguard allow 0123456789abcdef --reason x")
    assert (code, out) == (2, "") and "ask them to run the command" in err
