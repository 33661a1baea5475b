import json
import shutil

import pytest

CLAUDE, GEMINI = ".claude/settings.json", ".gemini/settings.json"


def verdict(repo):
    (check,) = (check for check in repo.checks("doctor") if check["id"] == "repo.agent-guard")
    return check["status"], check["message"]


def test_each_installed_guard_is_named(repo):
    assert verdict(repo)[0] == "skip"
    repo.agentguard("install", "--agent", "claude", "--agent", "copilot")
    assert verdict(repo) == ("pass", "the usual ways past the hook are refused in Claude Code and Copilot")


@pytest.mark.parametrize(
    ("name", "file", "settings", "cause"),
    [
        ("claude", CLAUDE, {"disableAllHooks": True}, "switches the guard off"),
        ("claude", CLAUDE, {"cleanupPeriodDays": "30"}, "drops this file"),
        ("claude", CLAUDE, {"permissions": {"defaultMode": "ask"}}, "drops this file"),
        ("claude", CLAUDE, {"disableAllHooks": False, "somethingNew": 1}, ""),
        ("gemini", GEMINI, {"hooksConfig": {"enabled": False}}, "switches the guard off"),
        ("gemini", GEMINI, {"hooksConfig": {"enabled": True}}, ""),
    ],
)
def test_settings_beside_the_guard_can_stop_it(repo, name, file, settings, cause):
    repo.agentguard("install", "--agent", name)
    repo.write({file: json.dumps(json.loads(repo.read(file)) | settings)})
    status, message = verdict(repo)
    assert (status, cause in message) == ("warn" if cause else "pass", True)


@pytest.mark.parametrize(("old", "new"), [("BeforeTool", "PreToolUse"), ("run_shell_command", "Bash"), ("{", "{,")])
def test_an_entry_that_the_host_never_reaches(repo, old, new):
    repo.agentguard("install", "--agent", "gemini")
    assert verdict(repo.write({GEMINI: repo.read(GEMINI).replace(old, new)}))[0] == "warn"


def test_personal_settings_come_first(repo):
    repo.agentguard("install", "--claude")
    repo.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert "switches the guard off" in verdict(repo)[1]


def test_a_clone_in_which_the_entry_finds_no_agentguard(repo, folder, monkeypatch):
    repo.agentguard("install", "--agent", "codex")
    (folder.path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder.path))
    assert verdict(repo)[0] == "pass"
    repo.git("config", "--unset", "agentguard.python")
    assert "not on PATH" in verdict(repo)[1]
