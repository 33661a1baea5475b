"""The faults that the samples of the real hosts do not show, each beside its near miss, and their repairs."""

import pytest

from tests.features.agent_files.samples import hook, skill, text

AGENT, SKILL = ".claude/agents/helper.md", ".claude/skills/notes/SKILL.md"
SETTINGS, PLUGIN = ".claude/settings.json", ".claude-plugin/plugin.json"
LONG_RULE = "---\ntrigger: always_on\n---\n" + ("word " * 19 + "word\n") * 130


def cursor_hook(event):
    return {"version": 1, "hooks": {event: [{"command": "true"}]}}


def runs(command):
    return hook("PostToolUse", command=command)


# The code, the file, its line at fault, a faulty content and a sound one.
CASES = [
    ("LD-004", AGENT, 1, "Help out.\n", skill("description: Helps.")),
    ("LD-008", ".cursor/hooks.json", 4, cursor_hook("PreToolUse"), cursor_hook("preToolUse")),
    ("LD-008", ".gemini/settings.json", 3, hook("PreToolUse", ".*"), hook("BeforeTool", ".*")),
    ("LD-009", ".gemini/settings.json", 5, hook("BeforeTool", "Bash"), hook("BeforeTool", "run_shell_command")),
    ("LD-010", ".vscode/mcp.json", 2, {"mcpServers": {"a": {"command": "a"}}}, {"servers": {"a": {"command": "a"}}}),
    ("LD-016", SETTINGS, 2, {"defaultMode": "plan"}, {"permissions": {"defaultMode": "plan"}}),
    (
        "LD-018",
        ".cursor/cli.json",
        4,
        {"permissions": {"deny": ["Bash(rm)"]}},
        {"permissions": {"deny": ["Shell(rm)"]}},
    ),
    ("LD-019", SETTINGS, 9, runs("sh /Users/ada/app/lint.sh"), runs("npm run lint")),
    ("LD-019", SETTINGS, 9, runs("sh $CLAUDE_PROJECT_DIR/lint.sh"), runs('sh "$CLAUDE_PROJECT_DIR"/lint.sh')),
    ("LD-020", AGENT, 4, skill("description: A.", "allowedTools: Read"), skill("description: A.", "tools: Read")),
    ("LD-021", ".windsurf/rules/style.md", 123, LONG_RULE, LONG_RULE[:11_000]),
    ("LD-022", ".windsurf/rules/style.md", 2, "---\ntrigger: glob\n---\n", "---\ntrigger: glob\nglobs: *.ts\n---\n"),
    ("LD-022", ".kiro/steering/a.md", 2, "---\ninclusion: fileMatch\n---\n", "---\ninclusion: manual\n---\n"),
    ("LD-024", SKILL, 2, skill("description: Notes.", name="other"), skill("description: Notes.", name="notes")),
]


@pytest.mark.parametrize(("code", "path", "line", "faulty", "sound"), CASES, ids=[f"{c[0]} {c[1]}" for c in CASES])
def test_a_fault_and_its_near_miss(repo, code, path, line, faulty, sound):
    assert repo.write({path: text(faulty), "lint.sh": "true\n"}).places(code) == [f"{path}:{line}"]
    assert repo.write({path: text(sound)}).places(code) == []


def test_what_rests_on_documentation_alone_never_blocks(repo):
    broken = dict.fromkeys((".cursor/mcp.json", ".windsurf/hooks.json", ".kiro/settings/mcp.json"), "{]")
    assert len(repo.write(broken).findings("LD-001")) == 3
    assert repo.agentguard("check", "--select", "LD").code == 0


def test_a_link_to_an_ignored_skill(repo):
    repo.write(
        {".agents/skills/notes/SKILL.md": skill("description: Notes.", name="notes"), ".claude/skills/.keep": ""}
    )
    (repo.path / ".claude/skills/notes").symlink_to("../../.agents/skills/notes")
    assert repo.places("LD-025") == []
    assert repo.write({".gitignore": ".agents/\n"}).places("LD-025") == [".claude/skills/notes"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (SETTINGS, '\ufeff{\r\n\t"cleanupPeriodDays" : "30"}', '\ufeff{\r\n\t"cleanupPeriodDays" : 30}'),
        (".codex/config.toml", '# ours\n[mcpServers.a]\ncommand = "a"', '# ours\n[mcp_servers.a]\ncommand = "a"'),
        (PLUGIN, '{"name": "a",  "commands": "extra"}', '{"name": "a",  "commands": "./extra"}'),
        (AGENT, skill("description: A.", "allowedTools: Read"), skill("description: A.", "tools: Read")),
    ],
)
def test_a_repair_changes_no_other_byte(repo, path, before, after):
    repo.write({path: before, "extra/go.md": "Go.\n"}).agentguard("fix")
    assert repo.read(path) == after


def test_a_cursor_rule_gets_its_ending(repo):
    rule = "---\nalwaysApply: true\n---\nBe brief.\n"
    repo.write({".cursor/rules/style.md": rule, ".cursor/rules/README.md": "# Rules\n"})
    assert repo.places("LD-017") == [".cursor/rules/style.md"]
    repo.agentguard("fix")
    assert repo.read(".cursor/rules/style.mdc") == rule and repo.places("LD-017") == []
