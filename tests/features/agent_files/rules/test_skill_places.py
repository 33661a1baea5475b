import pytest

SKILL = "---\nname: x\ndescription: d\n---\n"


@pytest.mark.parametrize(
    "path",
    [".claude/skills/x.md", ".claude/skills/x/skill.md", ".claude/skills/g/x/SKILL.md", "skills/x.md", "p/skills/x.md"],
)
def test_a_misplaced_skill_is_told_where_to_go(folder, path):
    (finding,) = folder.write({path: SKILL, "p/.claude-plugin/plugin.json": '{"name": "p"}'}).findings("LD-003")
    assert finding["path"] == path
    assert "skills/x/SKILL.md" in folder.agentguard("check", "--select", "LD-003").out


def test_a_whole_group_is_one_finding(folder):
    (finding,) = folder.write({f".claude/skills/math/{name}/SKILL.md": SKILL for name in "abc"}).findings("LD-003")
    assert finding["message"].endswith("(2 more in math/)")


def test_a_flat_file_without_frontmatter_is_a_skill_unless_the_instructions_point_to_it(folder):
    assert folder.write({".claude/skills/x.md": "# X\n"}).places("LD-003") == [".claude/skills/x.md"]
    assert folder.write({"CLAUDE.md": "Read .claude/skills/x.md first.\n"}).places("LD-003") == []


def test_what_was_never_meant_to_load_is_left_alone(folder):
    names = ("README.md", "x/SKILL.md", "x/part/SKILL.md", "x/docs/skill.md", "archive/y/SKILL.md", "shared/notes.md")
    folder.write(dict.fromkeys(names, SKILL), under=".claude/skills")
    folder.write({"skills/python.md": "# My Python\n", "skills/g/x/SKILL.md": SKILL, "docs/skills/x.md": SKILL})
    assert folder.places("LD-003") == []
