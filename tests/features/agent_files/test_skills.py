from agentguard.engine import targets
from agentguard.engine.project import Project
from agentguard.features.agent_files import skills


def scope_of(folder):
    return Project(targets.disk_snapshot(str(folder.path))[0]).scope("")


def test_every_layout_is_found_with_the_names_that_invoke_it(folder):
    folder.write(
        {
            ".claude/agents/a.md": "---\nname: reviewer\n---\n",
            ".claude/commands/fe/comp.md": "---\nname: unused\n---\n",
            ".claude/skills/x/SKILL.md": "---\nname: alias\n---\n",
            ".claude/skills/x/agents/notes.md": "",
            "docs/commands/page.md": "",
            "p/.claude-plugin/plugin.json": "{}",
            "p/commands/go.md": "",
            "skills/y/SKILL.md": "---\nname: Other Name\n---\n",
        }
    )
    assert [(skill.kind, *skill.names) for skill in skills.everything(scope_of(folder))] == [
        ("subagent", "reviewer"),
        ("command", "fe:comp"),
        ("skill", "x", "alias"),
        ("command", "go"),
        ("skill", "y"),
    ]


def test_a_skill_wins_over_a_command_and_the_project_over_the_rest(folder):
    names = (".claude/commands/x.md", ".claude/skills/x/SKILL.md", ".claude/commands/y.md", "skills/y/SKILL.md")
    scope = scope_of(folder.write(dict.fromkeys(names, "")))
    assert [skills.invoked_by(scope, name).path for name in "xy"] == list(names[1:3])
    assert skills.invoked_by(scope, "z") is None
