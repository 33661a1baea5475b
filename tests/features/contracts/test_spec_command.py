import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.features.contracts.samples import ACCEPTANCE_LINE, SKILL, skill, spec
from tests.support import AGENT_FILES, PROJECT, Folder, github_token

RICH_SKILL = """\
---
name: tidy
description: >
  Tidies a folder.
  Use when it is a mess.
argument-hint: "[folder]"
---
# Tidy
```
## Step 9: Not a step
```
## Step 1: List the files
## Step 2a: Sort them
- Never delete a file.
## Success criteria
- [ ] Each file has a place.
- [ ] The result looks good.
## Limitations
- Cannot read archives.
"""


def coverage(folder, *arguments):
    return json.loads(folder.agentguard("spec", "lint", *arguments, "--format", "json").out)["checks"][0]["evidence"][
        "coverage"
    ]


@pytest.fixture
def collection(repo):
    repo.write(AGENT_FILES, under="skills/agent").write(skill(), under="skills/agent/.claude/skills/audited")
    repo.write(skill(spec(purpose="TODO")), under="skills/draft").write({"skills/missing/SKILL.md": SKILL})
    return repo.write(skill(spec(acceptance="- [ ] It works well.")), under="skills/failing")


def test_lint_gives_lines_and_ends_with_the_coverage(collection):
    run = collection.agentguard("spec", "lint", "skills")
    assert run.code == 1 and f"failing/SPEC.md:{ACCEPTANCE_LINE}: SP-004" in run.out
    assert run.out.endswith("4 skills: 1 audited, 1 draft, 1 missing, 1 failing.\n")
    assert coverage(collection, "skills") == {"audited": 1, "draft": 1, "missing": 1, "failing": 1}
    assert coverage(collection, "skills/failing/SPEC.md") == {"audited": 0, "draft": 0, "missing": 0, "failing": 1}


@pytest.mark.parametrize("name", ["draft", "missing"])
def test_what_is_not_audited_warns_and_fails_strictly(collection, name):
    codes = [collection.agentguard("spec", "lint", f"skills/{name}", *flags).code for flags in ([], ["--strict"])]
    assert codes == [0, 1] and coverage(collection, f"skills/{name}", "--strict")[name] == 1


def test_lint_judges_any_spec_and_any_skill(folder):
    run = folder.write({"a/SKILL.md": SKILL, "a/SPEC.md": "", "b/SKILL.md": "# B\n"}).agentguard("spec", "lint")
    assert run.out.count("a/SPEC.md:1: ") == 1 and "b/SKILL.md:1: SP-001" in run.out
    assert coverage(folder)["failing"] == 2


def test_lint_leaves_out_what_is_ignored_or_excluded(collection):
    collection.write({".gitignore": "failing/\n", ".agentguard.toml": 'exclude = ["skills/draft/"]'})
    assert coverage(collection) == {"audited": 1, "draft": 0, "missing": 1, "failing": 0}


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need extra rights")
def test_a_linked_skill_counts_once_and_only_inside_the_repository(repo, folder):
    repo.write({"skills/a/SKILL.md": SKILL, ".claude/skills/.keep": ""})
    (repo.path / ".claude/skills/a").symlink_to("../../skills/a")
    (repo.path / ".claude/skills/away").symlink_to(folder.write({"SKILL.md": SKILL}).path)
    assert "not followed: away" in repo.agentguard("spec", "gen", ".claude/skills").out
    assert coverage(repo)["draft"] == coverage(repo, ".claude/skills")["draft"] == 1
    assert not (folder.path / "SPEC.md").exists()


@pytest.mark.parametrize("command", [["lint"], ["gen"], ["evidence", "gen"], ["evidence", "check"]])
@pytest.mark.parametrize("target", ["nowhere", "docs", "docs/notes.md"])
def test_a_target_without_skills_is_an_error(folder, command, target):
    run = folder.write({"docs/notes.md": "# Notes\n"}).agentguard("spec", *command, target)
    assert (run.code, run.out) == (2, "") and target in run.err


def test_a_closed_pipe_gives_no_traceback_and_loses_no_draft(folder):
    folder.write({f"{number}{'x' * 100}/SKILL.md": SKILL for number in range(100)})
    for command in ("gen", "lint"):
        pipe, arguments = subprocess.PIPE, [sys.executable, "-m", "agentguard", "spec", command]
        with subprocess.Popen(arguments, cwd=folder.path, stdout=pipe, stderr=pipe) as process:
            process.stdout.close()
            assert process.stderr.read() == b""
    assert coverage(folder)["draft"] == 100


def test_gen_drafts_from_the_skills_own_text(folder):
    assert folder.write({"SKILL.md": RICH_SKILL + f"- Needs {github_token()}\n"}).agentguard("spec", "gen").code == 0
    draft = folder.read("SPEC.md")
    for expected in (
        *(
            "# SPEC: tidy\n\n> Status: DRAFT\n",
            "\nTidies a folder. Use when it is a mess.\n",
            "- Arguments: [folder]\n",
        ),
        *("\n1. List the files\n2. Sort them\n3. TODO", "- [ ] Each file has a place.\n- [ ] TODO"),
        *("- Never delete a file.\n", "- Cannot read archives.\n"),
    ):
        assert expected in draft
    assert github_token() not in draft


PIECES = [
    "```",
    "~~~",
    "<!--",
    "-->",
    "## Guards",
    "## Steps",
    "## Done",
    "- [ ] works well",
    "- ```",
    "---",
    "- ~~~~~~",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(PIECES))
def test_a_draft_has_no_finding_but_that_it_is_one(tmp_path_factory, body, description):
    content = "\n".join(["---", "name: a", f'description: "{description.replace("---", "-")}"', "---", *body])
    folder = Folder(tmp_path_factory.mktemp("skill")).write({"SKILL.md": content})
    folder.agentguard("spec", "gen")
    statuses = {it["evidence"]["code"]: it["status"] for it in folder.checks("spec", "lint")}
    assert statuses == {**dict.fromkeys(statuses, "pass"), "SP-005": "skip", "SP-006": "warn"}


def test_gen_never_overwrites_even_what_git_ignores(repo):
    repo.write({"a/SKILL.md": SKILL, "a/SPEC.md": "mine", "b/SKILL.md": SKILL, ".gitignore": "/a/SPEC.md\n"})
    assert "Would write 1 draft" in repo.agentguard("spec", "gen", "--dry-run").out
    assert not (repo.path / "b/SPEC.md").exists()
    assert "Wrote 1 draft" in repo.agentguard("spec", "gen").out
    assert repo.read("a/SPEC.md") == "mine"


def test_out_keeps_skills_of_one_name_apart(folder):
    folder.write({"skills/x/a/SKILL.md": SKILL, "skills/y/a/SKILL.md": SKILL, "out/a/SPEC.md": "mine"})
    for target in ("skills", "skills/x/a"):
        assert folder.agentguard("spec", "gen", target, "--out", "out").code == 0
    written = sorted(path.relative_to(folder.path).as_posix() for path in folder.path.rglob("SPEC.md"))
    assert written == ["out/a/SPEC.md", "out/x/a/SPEC.md", "out/y/a/SPEC.md"]
    assert folder.read("out/a/SPEC.md") == "mine"


def test_the_template_is_a_draft_and_the_example_is_audited(folder):
    folder.write(skill((PROJECT / "agentguard/features/contracts/SPEC_TEMPLATE.md").read_bytes()))
    assert folder.agentguard("spec", "lint").code == 0 and coverage(folder)["draft"] == 1
    assert coverage(folder, PROJECT / "examples/contracts", "--strict")["audited"] == 1
