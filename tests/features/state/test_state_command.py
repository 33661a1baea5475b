import re
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.state.content import with_metadata
from agentguard.features.state.metadata import read_metadata
from agentguard.parse.text import Text
from tests.support import Folder, github_token

STATE = ".genie/STATE.md"
PACKAGE = {"package.json": '{"version": "1.10"}'}
VALUES = {"last_updated": "2026-01-02T03:04:05Z", "last_commit": "0123456", "last_version": "1.10"}
COMMENT = (
    "<!--\nTriad Validation Metadata\nlast_updated: {}\nlast_commit: {}\nlast_version: {}\n"
    "validation_commands:\n  ok: test -f a # é\n-->\n\n# 状态  \nlast_version: prose\n**Date:** !`date`"
)


def test_init_leaves_a_repository_that_passes_strictly(repo):
    run = repo.write(PACKAGE).agentguard("state", "init")
    assert run.code == 0 and f"git add .gitignore {STATE} " in run.out
    repo.commit()
    assert {check["status"] for check in repo.checks("check", "--select", "ST", "--strict")} == {"pass"}
    assert repo.git("ls-files", ".genie").split() == [
        STATE,
        ".genie/TODO.template.md",
        ".genie/USERCONTEXT.template.md",
    ]


def test_init_overwrites_nothing_and_can_be_repeated(folder):
    mine = {STATE: "mine", ".genie/TODO.md": "my tasks", ".genie/USERCONTEXT.template.md": "ours"}
    assert folder.write(mine).agentguard("state", "init").code == 0
    assert {name: folder.read(name) for name in mine} == mine
    assert folder.read(".genie/USERCONTEXT.md") == "ours"
    ignores = folder.read(".gitignore")
    assert "Created" not in folder.agentguard("state", "init").out
    assert folder.read(".gitignore") == ignores


def test_init_works_at_the_top_and_leaves_a_shared_todo_alone(repo):
    repo.commit({".agentguard.toml": 'state.path = "STATE.md"', "TODO.md": "ours", "src/a.py": ""})
    assert "Created ../STATE.md" in Folder(repo.path / "src").agentguard("state", "init").out
    assert not (repo.path / "TODO.template.md").exists()
    assert repo.findings("ST") == []


def test_init_says_when_git_would_never_see_the_file(repo):
    assert ".gitignore:1 hides" in repo.write({".gitignore": ".genie/\n"}).agentguard("state", "init").out


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need extra rights")
def test_init_writes_through_no_symlink(repo, folder):
    (repo.path / ".genie").symlink_to(folder.path)
    run = repo.agentguard("state", "init")
    assert run.code == 2 and "symlink" in run.err
    assert not list(folder.path.iterdir())


def test_update_settles_the_rules_and_lists_the_commits(repo):
    repo.commit({STATE: COMMENT.format("!`date`", "!`git log -1`", "0.9"), **PACKAGE}, message="Start")
    commits = [repo.commit(message=f"Step {number} {github_token()}") for number in range(5)]
    run = repo.agentguard("state", "update")
    assert re.findall(r"Step (\d)|Start", run.out) == list("43210") and github_token() not in run.out
    assert "last_version: 1.10 (was 0.9)" in run.out
    stamp = re.search(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", run.out)[0]
    assert repo.read(STATE) == COMMENT.format(stamp, commits[-1][:7], "1.10")
    assert repo.git("diff", "--cached") == "" and repo.stage().findings("ST", command="hook") == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 3).encode() + b"\xe9\xff",
        lambda text: text.encode("utf-16"),
    ],
)
def test_every_other_byte_is_kept(saved):
    old, new = COMMENT.format("never", "!`git log # short`", "0.9"), COMMENT.format(*VALUES.values())
    assert with_metadata(STATE, saved(old), VALUES) == saved(new)


def test_frontmatter_still_loads_as_the_same_text():
    old = b"---\ntitle: Now\nlast_commit:\nlast_version: 0.9 # by hand\n---\n# State\n"
    _, frontmatter, body = with_metadata(STATE, old, VALUES).decode().split("---\n")
    loaded = yaml.safe_load(frontmatter)
    assert (loaded["title"], loaded["last_commit"], loaded["last_version"]) == ("Now", "0123456", "1.10")
    assert "# by hand" in frontmatter and body == "# State\n"


PIECES = ["---", "<!--", "-->", "```", "last_version: '2'", "  last_commit:", "<!-- last_updated: x -->", "# A", ""]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_what_update_writes_is_read_back_and_is_stable(lines, end):
    once = with_metadata(STATE, end.join(lines).encode(), VALUES)
    assert {key: field.value for key, field in read_metadata(Text(STATE, once).lines).items()} == VALUES
    assert with_metadata(STATE, once, VALUES) == once


def test_update_adds_metadata_to_prose(folder):
    assert folder.write({STATE: "# State\n", **PACKAGE}).agentguard("state", "update").code == 0
    assert folder.read(STATE).endswith("last_version: 1.10\n-->\n\n# State\n")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"STATE.md": "# Not ours\n"}, "state init"),
        ({STATE: "# State\n", "package.json": "{"}, "package.json:1"),
        ({STATE: "# State\n", "package.json": '{"version": "1\\n-->"}'}, "package.json"),
        ({STATE: "# State\n", ".agentguard.toml": 'state.version_file = "VERSION"'}, "VERSION is missing"),
    ],
)
def test_update_names_what_stops_it_and_changes_nothing(folder, files, cause):
    run = folder.write(files).agentguard("state", "update")
    assert run.code == 2 and cause in run.err
    assert {name: folder.read(name) for name in files} == files
