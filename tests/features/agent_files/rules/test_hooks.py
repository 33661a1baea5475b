import json
import os

import pytest

SETTINGS = ".claude/settings.json"
needs_modes = pytest.mark.skipif(os.name == "nt", reason="Windows has no executable bit")


def settings(command="true", event="PreToolUse", matcher="Bash"):
    """The event is on line 3, the matcher on line 5 and the command on line 9."""
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    return json.dumps({"hooks": {event: [group]}}, indent=1)


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ('"$CLAUDE_PROJECT_DIR"/gone.sh --flag', "not in the repository"),
        ("A=1 uv run ${CLAUDE_PROJECT_DIR}/.claude/hooks/gone.py", "not in the repository"),
        ("cat | python3 .claude/hooks/gone.py", "not in the repository"),
        ("bash private/x.sh", "ignored by .gitignore:1"),
        ("./here.sh", "not executable"),
    ],
)
def test_a_script_that_cannot_run(folder, command, why):
    folder.write({SETTINGS: settings(command), "here.sh": "", "private/x.sh": "", ".gitignore": "private/\n"})
    (finding,) = folder.findings("LD-007")
    assert (finding["line"], why in finding["message"]) == (9, True)


@pytest.mark.parametrize(
    "command",
    [
        "bash ./here.sh",
        "npx prettier --write src/gone.ts",
        "npx @scope/tool.js",
        "python -m pkg a/b.py",
        "[ -x ./gone.sh ] && ./gone.sh",
        "./gone.sh || true",
        "cd sub && ./gone.sh",
        "~/.claude/x.sh; /usr/bin/x; $HOME/x.sh; ./node_modules/.bin/x",
        "echo 'a; ./gone.sh' >> logs/out.txt",
        "echo 'unclosed",
    ],
)
def test_a_command_that_is_fine_or_unclear(folder, command):
    assert folder.write({SETTINGS: settings(command), "here.sh": ""}).findings("LD") == []


def test_a_plugins_paths_start_at_the_plugin(folder):
    hooks = settings('sh "${CLAUDE_PLUGIN_ROOT}/a.sh"; sh "${CLAUDE_PLUGIN_ROOT}/b.sh"; ./users/own.sh')
    folder.write({".claude-plugin/plugin.json": '{"name": "p"}', "hooks/hooks.json": hooks, "a.sh": ""}, under="p")
    assert [finding["message"] for finding in folder.findings("LD")] == [
        "Claude Code cannot run this hook: its script p/b.sh is not in the repository"
    ]


@needs_modes
def test_a_commit_that_only_drops_the_executable_bit_is_warned(repo):
    script = ".claude/hooks/x.sh"
    repo.write({SETTINGS: settings(script), script: "", "other.txt": ""})
    (repo.path / script).chmod(0o755)
    repo.commit()
    assert repo.findings("LD-007") == []
    repo.git("update-index", "--chmod=-x", script)
    assert f"its script {script} is not executable" in repo.agentguard("hook").text


@pytest.mark.parametrize("script", ["scripts/gate.py", "tools/gate.rb", "gate.d/check.mjs"])
def test_a_commit_that_deletes_a_script_is_warned_once(repo, script):
    repo.commit({SETTINGS: settings(f"node {script}"), script: ""})
    assert f"{script} is not in the repository" in repo.stage({script: None}).agentguard("hook").text
    repo.commit()
    assert repo.stage({"new.txt": ""}).agentguard("hook").text == ""


def test_a_missing_script_that_arrives_without_its_mode_is_warned(repo):
    repo.commit({SETTINGS: settings("./gate.sh")})
    assert "is not executable" in repo.stage({"gate.sh": ""}).agentguard("hook").text


@pytest.mark.parametrize(
    ("event", "severity"),
    [
        ("preToolUse", "recommended"),
        ("post_tool_use", "recommended"),
        ("SesionStart", "recommended"),
        ("BrandNewEvent", "informational"),
    ],
)
def test_an_unknown_event(folder, event, severity):
    (finding,) = folder.write({SETTINGS: settings(event=event)}).findings("LD-008")
    assert (finding["line"], finding["severity"]) == (3, severity)


@pytest.mark.parametrize("hooks", [{"Stop": [{"command": "x"}]}, {"Stop": "x"}, [{"event": "Stop"}]])
def test_a_handler_outside_a_group(folder, hooks):
    assert folder.write({SETTINGS: json.dumps({"hooks": hooks})}).places("LD-008") == [f"{SETTINGS}:1"]


@pytest.mark.parametrize(
    "matcher", ["bash", "Edit|write", "Bash(git commit:*)", "*.py", "mcp__github", 'tool == "Bash"']
)
def test_a_matcher_that_never_fires(folder, matcher):
    assert folder.write({SETTINGS: settings(matcher=matcher)}).places("LD-009") == [f"{SETTINGS}:5"]


@pytest.mark.parametrize(
    "matcher", ["", "*", "Edit, Write", "Bash|bash", "NewTool", "mcp__a__.*", "mcp__a__b", "Web(Fetch|Search)"]
)
def test_a_matcher_that_can_fire(folder, matcher):
    assert folder.write({SETTINGS: settings(matcher=matcher)}).findings("LD") == []
