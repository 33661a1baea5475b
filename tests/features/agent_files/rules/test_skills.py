import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentguard.parse.frontmatter import read_frontmatter
from agentguard.parse.frontmatter_faults import cuts, syntax_faults
from agentguard.parse.text import Text

SKILL = ".claude/skills/x/SKILL.md"
COMMAND = ".claude/commands/x.md"
SUBAGENT = ".claude/agents/x.md"
CODES = "P-001,P-002,P-004,LD"


def document(fields):
    return f"---\nname: x\n{fields}\n---\nBody.\n"


def severities(place, code):
    return [finding["severity"] for finding in place.findings(code)]


@pytest.mark.parametrize(
    "fields",
    [
        "description: Reads C# and https://example.com/#a.",
        'description: "Fixes #12: the crash"',
        "description: Deploys. # keep this short\nautomation: gated  #or manual",
        "description: >\n  Fixes #12: the\n  crash.",
        "description: A long one\n  that wraps.\nargument-hint: [file]",
        "description: 12\ndescription: 13\nunknown: {a: b}",
    ],
)
def test_sound_frontmatter_is_quiet_however_it_is_saved(agent, fields):
    windows = "\ufeff" + document(fields).replace("\n", "\r\n").rstrip()
    agent.write({SKILL: document(fields), COMMAND: windows, SUBAGENT: windows, "skills/x/SKILL.md": windows})
    assert agent.findings(CODES) == []


@pytest.mark.parametrize(
    "line",
    ["description: Use when: asked", "description: `x` runs", "description: Use when: #12 is open", "description: @me"],
)
def test_what_claude_code_forgives_warns_only_in_an_agent(agent, repo, line):
    for place, severity in ((agent, "recommended"), (repo, "informational")):
        place.write({SKILL: document(line), COMMAND: document(line), SUBAGENT: document(line)})
        assert place.places(CODES) == [f"{SKILL}:3"]
        assert severities(place, "P-001") == [severity]


@pytest.mark.parametrize(
    ("fields", "line", "words"),
    [
        ("description: Fixes issue #12 today", 3, "cut at ` #`"),
        ("description: Counts the # of rows", 3, "cut at ` #`"),
        ("description: Fixes\n  issue #12 today", 3, "cut at ` #`"),
        ("description: Before --- after\nmodel: opus", 3, "the rest is lost"),
        ('description: "Before --- after"', 3, "every field is lost"),
        ("description: &more words", 3, "first word"),
        ("description: !important words", 3, "first word"),
        ("description: [a, b]", 3, "for a list"),
        ("description: Starts\nand goes on\nmodel: opus", 5, "loses every field"),
        ("description: >\n  Text.\nargument-hint: [a] [b]", 5, "loses every field"),
        ('description: "Foo" does bar', 3, "loses every field"),
        ("description: Ends in:", 3, "loses every field"),
    ],
)
@pytest.mark.parametrize("path", [SKILL, COMMAND, SUBAGENT])
def test_cut_or_lost_frontmatter_is_shown_once(folder, path, fields, line, words):
    folder.write({path: document(fields)})
    (finding,) = folder.findings("LD-005")
    assert finding["line"] in (line, line - 1)
    assert words in finding["message"]
    run = folder.agentguard("check", "--select", CODES)
    assert (run.code, run.out.count(f"{path}:")) == (0, 1)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("\n" + document("description: d"), "does not start the file"),
        ("---\nname: x\ndescription: d\n\nBody.\n", "no closing"),
        (document("description: d").encode("utf-16"), "UTF-16"),
    ],
)
def test_frontmatter_that_is_not_recognised(folder, content, why):
    folder.write({SKILL: content})
    assert why in folder.findings("LD-005")[0]["message"]
    assert folder.places("P-001,P-002") == [f"{SKILL}:1"]


def test_a_skill_needs_frontmatter_and_a_command_does_not(folder):
    folder.write({SKILL: "# X\n", COMMAND: "---\n\n# X\n", ".claude/skills/x/notes.md": "Notes.\n"})
    assert folder.places("P-001,LD") == [f"{SKILL}:1"]
    assert folder.agentguard("check", "--select", CODES).out.count(f"{SKILL}:") == 1


def test_bad_utf8_in_frontmatter_has_its_line(folder):
    assert folder.write({SKILL: document("description: café").encode("latin-1")}).places(CODES) == [f"{SKILL}:3"]


def test_a_missing_name_matters_less_than_a_missing_description(agent, repo):
    files = {"skills/a/SKILL.md": "---\ndescription: d\n---\n", "skills/b/SKILL.md": document("description:")}
    assert repo.write(files).places("P-002") == ["skills/a/SKILL.md:1", "skills/b/SKILL.md:3"]
    assert severities(repo, "P-002") == ["informational", "recommended"]
    assert severities(agent.write(files), "P-002") == ["recommended"] * 2


def test_length_counts_for_skills_and_commands_only(agent, repo):
    files = {SKILL: "x\n" * 500, COMMAND: "x\n" * 501, SUBAGENT: "x\n" * 501, ".claude/skills/x/more.md": "x\n" * 501}
    assert agent.write(files).places("P-004") == [f"{COMMAND}:501"]
    assert severities(agent, "P-004") + severities(repo.write(files), "P-004") == ["recommended", "informational"]


@pytest.mark.parametrize(
    ("content", "line"),
    [("# X\n", 1), (document("model: opus"), 1), ("---\nname: a:b\ndescription: d\n---\n", 2)],
)
def test_a_project_subagent_that_is_skipped(folder, content, line):
    plugin = {"p/.claude-plugin/plugin.json": '{"name": "p"}', "p/agents/x.md": content}
    notes = {".claude/agents/README.md": "# Agents\n", ".claude/agents/shared/style.md": "Be brief.\n"}
    assert folder.write({SUBAGENT: content} | plugin | notes).places("LD") == [f"{SUBAGENT}:{line}"]


def test_fixtures_are_left_alone_unless_they_are_the_target(folder):
    folder.write({"tests/bad/SKILL.md": "x\n", ".claude/skills/test/SKILL.md": "x\n"})
    assert folder.places("P-001") == [".claude/skills/test/SKILL.md:1"]
    assert folder.places("P-001", "tests/bad") == ["SKILL.md:1"]


def test_other_runtimes_skip(agent):
    agent.write({SKILL: "x\n", "template.yaml": agent.read("template.yaml") + "runtime: codex\n"})
    assert agent.result("P-001")["status"] == "skip"


def test_the_fix_adds_quotes_and_changes_no_other_byte(folder):
    saved = '\ufeff---\r\nname: x\r\ndescription:  {}  \r\nargument-hint: {}\r\nmodel: a # b\r\n---\r\nk: v: "w"'
    folder.write({SKILL: saved.format('It\'s "é" #12', "[a] [b]")})
    assert folder.agentguard("fix", "--select", CODES).code == 0
    assert folder.read(SKILL) == saved.format("'It''s \"é\" #12'", '"[a] [b]"')
    assert folder.findings(CODES) == []
    assert "Nothing to fix" in folder.agentguard("fix", "--select", CODES).out


@pytest.mark.parametrize(
    "fields",
    ["description: a --- b: c", 'description: "open', "description: a: b\n  wrapped", "description: a: b\nloose line"],
)
def test_the_fix_leaves_what_quotes_cannot_settle(folder, fields):
    folder.write({SKILL: document(fields)}).agentguard("fix", "--select", CODES)
    assert folder.read(SKILL) == document(fields)


VALUES = st.lists(st.sampled_from([*"ab :#'\"\\[]{}&*!%@`|>-,\té", ": ", " #1", "word"]), min_size=1).map("".join)


@given(VALUES, VALUES)
def test_every_fix_keeps_the_value_as_written_and_converges(description, hint):
    def edits(text):
        frontmatter = read_frontmatter(text)
        return {fault.fix for fault in (*syntax_faults(text, frontmatter), *cuts(text, frontmatter)) if fault.fix}

    text = Text(SKILL, document(f"description: {description}\nargument-hint: {hint}").encode())
    lines = list(text.lines)
    for edit in edits(text):
        key, _, value = edit.old.partition(":")
        lines[edit.line - 1] = edit.new
        assert yaml.safe_load(edit.new.replace(":\t", ": ").expandtabs(1)) == {key: value.expandtabs(1).strip()}
    assert not edits(Text(SKILL, "\n".join(lines).encode()))
