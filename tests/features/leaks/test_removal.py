"""A blocked push prints commands that take the secret out. These tests run them."""

import os

import pytest

from tests.support import Repo, github_token

TOKEN = github_token()
LEAK = f'value = "{TOKEN}"\n'
pytestmark = pytest.mark.skipif(os.name != "posix", reason="the commands are run by sh")


@pytest.fixture
def clone(repo, tmp_path):
    repo.commit({"a.py": "x = 1\n"})
    return connected(repo, tmp_path, push=True)


def connected(repo, tmp_path, push):
    repo.git("remote", "add", "origin", Repo(tmp_path / "remote").init("--bare").path)
    if push:
        repo.git("push", "-qu", "origin", "main")
    repo.write({".git/hooks/pre-push": '#!/bin/sh\nagentguard hook --push -- "$@"\n'})
    (repo.path / ".git/hooks/pre-push").chmod(0o755)
    return repo


def mend_and_push(repo, *refs):
    """Run what the blocked push prints, and push again. Gives what it printed."""
    push = ("git", "push", "-q", "origin", *(refs or ["main"]))
    blocked = repo.run(*push)
    commands = [line for line in blocked.text.splitlines() if line.startswith("    git ")]
    assert (blocked.code, bool(commands), TOKEN in blocked.text) == (1, True, False), blocked.text
    corrected = repo.run("sh", "-ec", "\n".join(commands))
    assert corrected.code == 0, corrected.text
    pushed = repo.run(*push)
    assert pushed.code == 0, pushed.text
    assert TOKEN not in repo.git("log", "-p", "--remotes")
    return blocked.text


def test_a_secret_in_the_last_commit_is_left_on_disk(clone):
    kept = clone.commit({"kept.py": "y\n"})
    clone.commit({"a.py": LEAK, "b.py": "z\n"}, message="Add the client")
    printed = mend_and_push(clone)
    assert "rotate it at github.com" in printed
    assert (clone.git("rev-parse", "HEAD^"), clone.git("log", "-1", "--format=%s")) == (kept, "Add the client")
    assert (clone.read("a.py"), clone.git("show", "origin/main:b.py")) == (LEAK, "z")


def test_a_secret_that_a_later_commit_removed_leaves_the_files_and_messages_whole(clone):
    clone.commit({"a.py": LEAK}, message="First")
    tip = clone.commit({"a.py": "x = 2\n"}, message="Second")
    mend_and_push(clone)
    assert clone.git("diff", tip, "origin/main") == clone.git("status", "--porcelain") == ""
    assert clone.git("log", "-1", "--format=%B").split() == ["First", "Second"]


def test_a_secret_in_the_first_commit(tmp_path):
    repo = Repo(tmp_path / "new").init()
    repo.commit({"a.py": LEAK, "b.py": "y\n"})
    repo.commit({"c.py": "z\n"})
    mend_and_push(connected(repo, tmp_path, push=False))
    assert repo.git("ls-tree", "--name-only", "origin/main").split() == ["b.py", "c.py"]


def test_a_renamed_file_with_an_odd_name_from_a_subfolder(clone):
    clone.commit({"b.py": LEAK})
    clone.commit({"b.py": None, "it's [new]*.py": LEAK, "sub/c.py": "z\n"})
    mend_and_push(Repo(clone.path / "sub"))
    assert clone.read("it's [new]*.py") == LEAK


def test_a_credential_file_stays_on_disk(clone):
    clone.write({".env": "PORT=80\n"}).git("add", "-f", ".env")
    clone.commit()
    mend_and_push(clone)
    assert (clone.read(".env"), clone.git("ls-files", ".env")) == ("PORT=80\n", "")


def test_what_is_staged_does_not_join_the_commit(clone):
    clone.commit({"a.py": LEAK})
    mend_and_push(clone.stage({"draft.py": "y\n"}))
    assert (clone.read("draft.py"), clone.git("ls-files", "draft.py")) == ("y\n", "")


def test_a_branch_that_is_not_checked_out_and_a_tag_on_it(clone):
    clone.git("checkout", "-qb", "topic")
    clone.git("tag", "-am", "One", "v1", clone.commit({"a.py": LEAK}))
    clone.git("checkout", "-q", "main")
    mend_and_push(clone, "topic", "--tags")
    assert clone.git("rev-parse", "main") == clone.git("rev-parse", "origin/main") == clone.git("rev-parse", "topic^")


def test_what_was_merged_stays_merged(clone):
    clone.git("checkout", "-qb", "topic")
    own = clone.commit({"b.py": "y\n"})
    clone.commit({"c.py": LEAK})
    clone.git("checkout", "-q", "main")
    merged = clone.commit({"d.py": "z\n"})
    clone.git("checkout", "-q", "topic")
    clone.git("merge", "-q", "--no-edit", "main")
    mend_and_push(clone, "topic")
    assert clone.git("log", "-1", "--format=%P").split() == [own, merged]
    assert clone.git("status", "--porcelain") == "?? c.py"


def test_a_message_that_holds_the_secret_is_not_kept(clone):
    clone.commit({"a.py": LEAK}, message=f"Use {TOKEN}")
    mend_and_push(clone)


def test_history_that_is_public_is_to_be_rotated_not_rewritten(clone, tmp_path):
    clone.commit({"a.py": LEAK})
    assert "git rebase" in clone.agentguard("check", "--history").out
    clone.git("push", "-q", "--no-verify", "origin", "main")
    pushed = clone.run("git", "push", Repo(tmp_path / "other").init("--bare").path, "main")
    for printed in (pushed.text, clone.agentguard("check", "--history").out):
        assert "already on a remote, so rotate it at github.com" in printed
        assert "rebase" not in printed and "git reset" not in printed
