"""A message about a missing file says where the file is, and its fingerprint does not depend on that."""

import json

import pytest

from tests.support import AGENT_FILES, MANIFEST

SKILL = "---\nname: posting\ndescription: Posts.\n---\nPost it.\n"


def message(folder, code, **options):
    (finding,) = folder.findings(code, **options)
    return finding["message"]


@pytest.mark.parametrize(
    ("code", "name"),
    [("F-002", "claude.md"), ("F-002", ".claude/CLAUDE.md"), ("F-010", "dashboard.yml")],
)
def test_a_missing_file_is_found_under_a_near_name(agent, code, name):
    (plain,) = agent.write({"CLAUDE.md": None}).findings(code)
    (helped,) = agent.write({name: "x\n"}).findings(code)
    assert helped["message"] == f"{plain['message']} (there is {name})"
    assert helped["fingerprint"] == plain["fingerprint"]


def test_the_file_of_another_agent_is_not_offered(agent):
    agent.write({"CLAUDE.md": None}).write(AGENT_FILES, "helper")
    assert message(agent, "F-002") == "the agent's instruction file is missing"


def test_a_file_that_is_only_on_disk_is_said_to_be_there(agent):
    agent.git("rm", "-q", "--cached", "CLAUDE.md")
    assert message(agent, "F-002", command="hook").endswith("(it is on disk, but not added to git)")
    agent.stage({".gitignore": AGENT_FILES[".gitignore"] + "*.md\n"})
    assert message(agent, "F-002").endswith("(it is on disk, but .gitignore:5 ignores it)")


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({".claude/agents/guide.md": SKILL}, "is not at that path, but there is .claude/agents/guide.md"),
        ({"a/guide.md": "", "b/docs/guide.md": ""}, "but there is b/docs/guide.md"),
        ({"docs/GUIDE.md": ""}, "but there is docs/GUIDE.md"),
        ({"docs/other.md": ""}, "is not in the repository"),
    ],
)
def test_an_import_of_a_file_that_is_elsewhere(repo, files, ending):
    assert message(repo.write({"CLAUDE.md": "See @docs/guide.md\n", **files}), "LD-006").endswith(ending)


def test_a_hook_script_that_is_elsewhere(repo):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "python3 scripts/gate.py"}]}]}
    repo.write({".claude/settings.json": json.dumps({"hooks": hooks}), "tools/gate.py": ""})
    assert message(repo, "LD-007").endswith("but there is tools/gate.py")


@pytest.mark.parametrize("code", ["X-003", "X-007"])
@pytest.mark.parametrize(
    ("name", "ending"),
    [
        (".claude/skills/posting/README.md", "only SKILL.md is missing from .claude/skills/posting/"),
        (".claude/skills/posting/skill.md", "its file is named skill.md, not SKILL.md"),
        ("skills/posting/SKILL.md", "it is at skills/posting/SKILL.md, where it is not loaded"),
        (".claude/skills/posting.md", "not .claude/skills/posting/SKILL.md"),
        (".claude/agents/posting.md", ".claude/agents/posting.md is a subagent"),
    ],
)
def test_a_skill_that_is_nearly_there(agent, code, name, ending):
    uses = 'skills: [posting]\nschedules:\n  - {name: daily, cron: "0 9 * * *", message: /posting}\n'
    assert message(agent.write({"template.yaml": MANIFEST + uses, name: SKILL}), code).endswith(ending)
