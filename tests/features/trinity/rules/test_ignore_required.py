import pytest

from tests.support import AGENT_FILES

HARD_LINES = AGENT_FILES[".gitignore"]


@pytest.mark.parametrize(
    ("code", "enough", "not_enough"),
    [
        ("S-002", [".mcp.json", "*.json"], [".mcp.json.template", "mcp.json"]),
        ("S-004", [".claude/projects/", "projects", ".claude/*"], [".claude/projects/*.md", ".claude/project/"]),
        ("S-005", [".trinity/", ".trinity/*\n!.trinity/setup.sh"], [".trinity/*.json", "trinity/"]),
        ("S-006", [".claude/*"], [".claude/statsig/\n.claude/todos/"]),
        ("S-007", ["content/", "/content", "content/*\n!content/.gitkeep", "!content/"], ["content/*.mp4"]),
        ("S-008", ["*.pem\n*.key\ncredentials.json"], ["*.pem\n*.key", "*.pem\n*.key\ncredentials.json\n!*.json"]),
        (
            "G-001",
            [".claude/*\n!.claude/skills\n!.claude/commands/\n!.claude/agents/", ".claude/debug"],
            [".claude", ".*"],
        ),
    ],
)
def test_entries_are_judged_by_their_effect(agent, code, enough, not_enough):
    for content in enough:
        assert not agent.write({".gitignore": content}).places(code), content
    for content in not_enough:
        assert agent.write({".gitignore": content}).places(code), content


@pytest.mark.parametrize("line", [".claude/", "/.claude/", ".claude/*", ".claude/**", ".claude/skills/"])
def test_a_blanket_line_is_named(agent, line):
    assert agent.write({".gitignore": f"{HARD_LINES}{line}\n"}).places("G-001") == [".gitignore:5"]


def test_a_nested_negation_is_named_and_left_to_the_author(agent):
    agent.write({".claude/.gitignore": "!projects/\n"})
    assert agent.places("S-004") == [".claude/.gitignore:1"]
    assert "Still to correct by hand" in agent.agentguard("fix").out


def test_an_enclosing_file_counts(repo):
    repo.write({".gitignore": ".env\n.mcp.json\n"}).write(AGENT_FILES | {".gitignore": ""}, "agents/a")
    repo.write({"agents/a/.gitignore": None})
    assert repo.places("S-001,S-002,F-003") == repo.places("S-001,S-002,F-003", "agents/a") == []
    assert repo.places("S-004") == ["agents/a/.gitignore"]


def test_only_dotenv_is_wanted_outside_trinity(repo):
    assert {check["status"] for check in repo.checks("check", "--select", "S-002,S-004,S-005,G-001")} == {"skip"}


def test_no_gitignore_is_one_fault(agent):
    agent.write({".gitignore": None})
    assert agent.places("F-003") == [".gitignore"]
    assert agent.result("G-002")["status"] == "skip"
    assert agent.agentguard("check", "--select", "F-003,S").out.count("there is no .gitignore") == 1


def test_the_standard_list_and_what_it_must_not_hide(agent):
    assert agent.places("G-002") == [".gitignore", ".gitignore:4"]
    agent.agentguard("fix")
    assert agent.places("G-002") == []


def test_the_standard_list_lets_shared_settings_be_committed(agent):
    agent.write({".gitignore": None}).agentguard("fix")
    assert ".claude/settings.json" in agent.stage({".claude/settings.json": "{}"}).git("ls-files")
