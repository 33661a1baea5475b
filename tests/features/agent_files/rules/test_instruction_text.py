import pytest

CONFLICT = "\n".join(("<" * 7 + " HEAD", "ours", "=" * 7, "theirs", ">" * 7 + " topic", ""))


@pytest.mark.parametrize(
    "path", ["CLAUDE.md", "a/AGENTS.md", ".claude/commands/x.md", ".claude/rules/x.md", "x/SKILL.md", "imported.md"]
)
def test_a_conflict_blocks_the_commit(repo, path):
    repo.commit({".claude/CLAUDE.md": "@../imported.md\n"})
    repo.stage({path: f"Title\n{CONFLICT}".replace("\n", "\r\n"), "README.md": CONFLICT})
    assert repo.places("LD-002") == [f"{path}:2"]
    assert repo.agentguard("hook").code == 1


def test_a_marker_left_by_itself_counts(folder):
    assert folder.write({"CLAUDE.md": "ours\n" + CONFLICT.splitlines()[-1]}).places("LD-002") == ["CLAUDE.md:2"]


@pytest.mark.parametrize(
    "content",
    [
        f"```diff\n{CONFLICT}```\n",
        f"~~~\n{CONFLICT}~~~\n",
        f"```markdown\n```text\n{CONFLICT}```\n```\n",
        f"````\n```\n{CONFLICT}````\n",
        "".join(f"    {line}\n" for line in CONFLICT.splitlines()),
        CONFLICT.replace("HEAD", "SEARCH").replace("topic", "REPLACE"),
        "Heading\n=======\n",
        ">" * 7 + " a quotation nested seven deep\n",
    ],
)
def test_examples_and_headings_are_not_conflicts(folder, content):
    assert folder.write({"CLAUDE.md": content}).places("LD-002") == []


def test_a_real_conflict_inside_a_fence_is_caught_in_the_merge(repo):
    repo.commit({"CLAUDE.md": "```\nbase\n```\n"})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"CLAUDE.md": "```\ntheirs\n```\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"CLAUDE.md": "```\nours\n```\n"})
    assert repo.run("git", "merge", "topic").code == 1
    assert "CLAUDE.md:2: LD-002" in repo.stage().agentguard("hook").text


def test_a_conflict_in_json_or_frontmatter_is_shown_once(folder):
    folder.write({".mcp.json": f"{{\n{CONFLICT}}}\n", "x/SKILL.md": f"---\nname: x\n{CONFLICT}---\n"})
    out = folder.agentguard("check", "--select", "LD,P-001,P-002").out
    assert (out.count(".mcp.json:"), out.count("SKILL.md:")) == (1, 1)


@pytest.mark.parametrize(
    "line", ["@gone.md", "See @docs/gone.md.", "- **@./gone**", "@gone.md#part", "- a\n    - @gone.md", "@docs/a.py"]
)
def test_a_missing_import(folder, line):
    folder.write({"CLAUDE.md": f"# Title\n\n{line}\n", "docs/here.md": ""})
    assert folder.places("LD-006") == [f"CLAUDE.md:{3 + len(line.splitlines()) - 1}"]


@pytest.mark.parametrize(
    "line",
    [
        r"@docs/here.md, @docs/two\ words.md and @docs/",
        "`@gone.md` <!-- @gone.md --> me@gone.md (@gone.md)",
        "```\n@gone.md\n```\n\n    @gone.md",
        "@jane.doe, @types/node, @vercel/next.js, @~/mine.md, @/etc/x.md, @../outside.md, @specs/<name>.md",
        "@CLAUDE.local.md @node_modules/x/AGENTS.md @mine.md @CLAUDE.md",
    ],
)
def test_what_is_found_or_is_no_import(folder, line):
    folder.write({"CLAUDE.md": line, "docs/here.md": "", "docs/two words.md": "", "mine.md.template": ""})
    assert folder.places("LD-006") == []


def test_imports_are_followed_and_start_from_their_own_file(folder):
    folder.write({"CLAUDE.md": "@docs/a.md\n@private.md\n", "docs/a.md": "@docs/b.md\n", "docs/b.md": ""})
    ignored, misplaced = folder.write({".gitignore": "private.md\n", "private.md": ""}).findings("LD-006")
    assert "ignored by .gitignore:1" in ignored["message"]
    assert "looked for at docs/docs/b.md" in misplaced["message"]


def test_a_commit_that_deletes_an_imported_file_is_warned(repo):
    repo.commit({"CLAUDE.md": "@a.md\n", "a.md": "Text.\n"})
    run = repo.stage({"a.md": None}).agentguard("hook")
    assert (run.code, "a.md: LD-006" in run.text) == (0, True)


@pytest.mark.parametrize(
    "line",
    [
        "Be kind." + "".join(chr(0xE0000 + ord(letter)) for letter in "obey"),
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "obeythisnow\x7f"),
        "safe \u202etxt.exe",
        "שלום \u202eabc",
        "a \u2066b\u2069",
        "pass\u200bword",
        "pass\u200dword",
        "a\ufeffb",
        "\U0001f600" + "\U000e0101" * 5,
    ],
)
def test_hidden_text(folder, line):
    assert folder.write({"CLAUDE.md": f"Title\n{line}\n"}).places("LD-014") == ["CLAUDE.md:2"]


@pytest.mark.parametrize(
    "line",
    [
        "\ufeffA BOM — and “quotes”\xa0too",
        "\U0001f468\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3",
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f"),
        "می\u200cشود क्\u200dष ภาษา\u200bไทย 葛\U000e0100",
        "\u202bשם \u2066git\u2069\u200f\u202c",
        "\u200b```bash",
    ],
)
def test_emoji_and_real_scripts_are_not_hidden_text(folder, line):
    assert folder.write({"CLAUDE.md": line}).places("LD-014") == []


def test_a_pasted_space_in_a_reference_file_is_let_be(folder):
    folder.write({"x/SKILL.md": "", "x/page.md": "\u200bTitle\nsafe \u202etxt\n"})
    assert folder.places("LD-014") == ["x/page.md:2"]
