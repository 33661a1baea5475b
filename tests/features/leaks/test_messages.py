"""Secrets in the messages and author fields of commits and tags."""

import os

import pytest

from tests.support import Repo, github_token

TOKEN = github_token()
MESSAGE = f"Repair the login\n\nChecked with {TOKEN}"
QUIET = (0, "", "")


@pytest.fixture
def hooked(repo, tmp_path):
    repo.git("remote", "add", "origin", Repo(tmp_path / "remote").init("--bare").path)
    repo.git("push", "-qu", "origin", "main")
    repo.agentguard("install")
    return repo


def push(repo, *arguments):
    return repo.run("git", "push", "-q", "origin", *(arguments or ["main"]))


def follow_advice(repo, run):
    commands = [line for line in run.text.splitlines() if line.startswith("    git ")]
    assert commands
    assert repo.run("sh", "-ec", "\n".join(commands)).code == 0


@pytest.mark.parametrize("scan", [["--history"], ["--range", "HEAD~2..HEAD"]])
def test_a_message_is_reported_with_its_line_and_commit(repo, scan):
    leak = repo.commit(message=MESSAGE)
    repo.commit(message="Read the token from GITHUB_TOKEN, as in ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx")
    (finding,) = repo.findings("S-003", *scan)
    assert (finding["path"], finding["line"], finding["commit"]) == ("(commit message)", 3, leak)
    assert repo.places("S-003", "--range", "HEAD~1..HEAD") == []


@pytest.mark.skipif(os.name != "posix", reason="runs the advice in sh")
@pytest.mark.parametrize(
    ("options", "place"),
    [(["-m", MESSAGE], "(commit message):3"), (["-m", "Add a", f"--author=Ops <{TOKEN}>"], "(commit author)")],
)
def test_a_push_is_blocked_until_the_advice_is_followed(hooked, options, place):
    hooked.stage({"a": "a"}).git("commit", "-q", *options)
    run = push(hooked)
    assert (run.code, f"{place}: S-003 GitHub token" in run.text, TOKEN in run.text) == (1, True, False)
    follow_advice(hooked, run)
    assert push(hooked) == QUIET
    assert TOKEN not in hooked.git("log", "--format=raw", "origin/main")


def test_a_tag_on_a_commit_that_the_remote_has(hooked):
    hooked.git("tag", "-a", "v1", "-m", MESSAGE)
    hooked.git("-c", "advice.nestedTag=false", "tag", "-a", "outer", "-m", "Release", "v1")
    hooked.git("tag", "-a", "v2", "-m", "Release")
    for tag in ("v1", "outer"):
        run = push(hooked, tag)
        assert (run.code, "GitHub token in the tag v1" in run.text, "Delete the tag" in run.text) == (1, True, True)
    assert push(hooked, "v2") == push(hooked) == QUIET
    assert hooked.places("S-003", "--history") == ["(tag message):3"]


def test_a_range_has_the_tags_of_its_own_commits(repo):
    repo.git("tag", "-a", "v1", "-m", MESSAGE, repo.commit())
    repo.commit()
    assert repo.places("S-003", "--range", "HEAD~2..HEAD") == ["(tag message):3"]
    assert repo.places("S-003", "--range", "HEAD~1..HEAD") == []


def test_an_accepted_message_is_pushed_and_its_entry_is_not_pruned(hooked):
    hooked.commit(message=MESSAGE)
    (finding,) = hooked.findings("S-003", "--history")
    assert hooked.agentguard("allow", finding["fingerprint"], "--reason", "revoked").code == 0
    assert "Dropped" not in hooked.agentguard("allow", "--prune").text
    hooked.commit()
    assert push(hooked).code == 0


def test_a_message_that_the_remote_has_is_not_reported_again(hooked):
    hooked.commit(message=MESSAGE)
    hooked.git("push", "-q", "--no-verify")
    hooked.commit()
    assert push(hooked) == QUIET


def test_a_projects_own_pattern_holds_for_messages(repo):
    repo.commit({".agentguard.toml": "[[secrets.patterns]]\nname = 'Acme key'\nregex = 'acme-[0-9]{8}'\n"})
    repo.commit(message="Use acme-" + "40917265")
    assert repo.places("S-003", "--history") == ["(commit message):1"]
