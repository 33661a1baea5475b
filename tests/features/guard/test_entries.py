import json
import os
import shutil

import pytest

from tests.support import PROJECT, require

SETTINGS = ".claude/settings.json"
FILES = {
    "claude": SETTINGS,
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/agentguard.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
OWN = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é"}]}
LAYOUTS = [
    '{"model":"opus","n":1.50}',
    '{\n\t"permissions": {"allow": ["Bash(ls)",   "Read"]}\n}',
    '\ufeff{\r\n    "env": {},\r\n    "hooks": {\r\n        "Stop": []\r\n    }\r\n}\r\n',
    json.dumps({"hooks": {"PreToolUse": [OWN]}, "model": "opus"}, indent=2, ensure_ascii=False) + "\n",
]


def groups(repo):
    return json.loads(repo.read(SETTINGS).lstrip("\ufeff"))["hooks"]["PreToolUse"]


def event(command):
    return json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})


def test_install_in_a_new_repository_and_uninstall_leave_no_trace(repo):
    config = repo.read(".git/config")
    assert "no commit hook yet" in repo.agentguard("install", "--claude").out
    assert groups(repo)[0]["matcher"] == "Bash|PowerShell"
    assert repo.read(SETTINGS) == json.dumps({"hooks": {"PreToolUse": groups(repo)}}, indent=2) + "\n"
    assert repo.agentguard("uninstall", "--claude").code == 0
    assert not (repo.path / ".claude").exists()
    assert repo.read(".git/config") == config
    assert "has no guard" in repo.agentguard("uninstall", "--claude").out


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_settings_keep_every_byte(repo, layout):
    repo.write({SETTINGS: layout}).agentguard("install", "--claude")
    installed = repo.read(SETTINGS)
    assert "agentguard guard" in groups(repo)[-1]["hooks"][0]["command"]
    assert installed.count("\r\n") in (0, installed.count("\n"))
    assert "already" in repo.agentguard("install", "--claude").out
    assert repo.read(SETTINGS) == installed
    repo.agentguard("uninstall", "--claude")
    assert repo.read(SETTINGS) == layout


def test_uninstall_keeps_a_handler_that_shares_the_group(repo):
    shared = {**OWN, "hooks": [{"type": "command", "command": "agentguard guard"}, *OWN["hooks"]]}
    repo.write({SETTINGS: json.dumps({"hooks": {"PreToolUse": [shared]}})}).agentguard("uninstall", "--claude")
    assert groups(repo) == [OWN]


@pytest.mark.parametrize("broken", ['{\n"a": 1,\n}', '{\n"hooks": []}', '{"hooks":\n{"PreToolUse": {}}}', "\n[]"])
def test_broken_settings_are_named_and_left_alone(repo, broken):
    run = repo.write({SETTINGS: broken}).agentguard("install", "--claude")
    assert (run.code, repo.read(SETTINGS)) == (2, broken)
    assert f"{SETTINGS}:2" in run.err


def test_the_settings_name_no_local_path_and_raise_no_finding(repo):
    repo.agentguard("install", "--claude")
    assert "/" not in repo.read(SETTINGS).replace("/dev/null", "")
    found = [finding for check in repo.checks("check") for finding in check["evidence"]["findings"]]
    assert [finding for finding in found if finding["path"] == SETTINGS] == []


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_the_command_works_with_or_without_agentguard_on_path(repo, folder, tmp_path):
    repo.agentguard("install", "--claude")
    command = (require("sh"), "-c", groups(repo)[0]["hooks"][0]["command"])
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    only_git = {"PATH": str(tmp_path / "bin")}
    for env in ({}, only_git):
        refused = repo.run(*command, env=env, stdin=event("git commit -n"))
        assert (refused.code, refused.out) == (2, "")
        assert "fix the finding" in refused.err
        assert repo.run(*command, env=env, stdin=event("git commit -m 'no -n'")) == (0, "", "")
    from_elsewhere = only_git | {"CLAUDE_PROJECT_DIR": str(repo.path)}
    assert folder.run(*command, env=from_elsewhere, stdin=event("git commit -n")).code == 2
    repo.git("config", "--unset", "agentguard.python")  # a colleague's clone, without agentguard
    assert repo.run(*command, env=only_git, stdin=event("git commit -n")) == (0, "", "")


@pytest.mark.parametrize("name", FILES)
def test_each_host_gets_an_entry_that_it_loads_and_uninstall_takes_it_back(repo, name):
    config = repo.read(".git/config")
    assert FILES[name] in repo.agentguard("install", "--agent", name).out
    assert "already" in repo.agentguard("install", "--agent", name).out
    assert repo.findings("LD") == []
    assert repo.agentguard("uninstall", "--agent", name).code == 0
    assert sorted(path.name for path in repo.path.iterdir()) == [".git", ".gitignore"]
    assert repo.read(".git/config") == config


def test_the_interpreter_is_kept_while_another_host_needs_it(repo):
    repo.agentguard("install", "--claude", "--agent", "codex", "--agent", "cursor")
    repo.agentguard("uninstall", "--agent", "claude", "--agent", "cursor")
    assert repo.git("config", "agentguard.python")
    assert (repo.path / FILES["codex"]).exists()


def test_comments_in_a_file_that_may_have_them_stay(repo):
    settings = '{\n  // the team\'s model\n  "model": {"name": "pro"}\n}\n'
    repo.write({FILES["gemini"]: settings}).agentguard("install", "--agent", "gemini")
    assert "// the team" in repo.read(FILES["gemini"])
    assert '"timeout": 10000' in repo.read(FILES["gemini"])
    repo.agentguard("uninstall", "--agent", "gemini")
    assert repo.read(FILES["gemini"]) == settings


def test_the_entry_of_the_first_release_is_brought_up_to_date(repo):
    repo.write({SETTINGS: (PROJECT / "tests/release/stored/settings.json").read_bytes()})
    assert "Updated" in repo.agentguard("install", "--claude").out
    assert [group["matcher"] for group in groups(repo)] == ["Bash|PowerShell"]


def test_an_ignored_file_is_pointed_out_with_a_command_that_adds_it(repo):
    repo.commit({".gitignore": ".env\n.claude/settings.json\n"})
    said = repo.agentguard("install", "--claude").out
    assert ".gitignore:2" in said
    repo.git(*said.partition("run: git ")[2].splitlines()[0].split())
    assert "ignores" not in repo.agentguard("install", "--claude").out


def test_an_unknown_host_is_refused_with_the_known_ones(repo):
    run = repo.agentguard("install", "--agent", "kiro")
    assert (run.code, "gemini" in run.err) == (2, True)
