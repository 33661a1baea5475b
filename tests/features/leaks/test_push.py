"""What a push hook scans when its input is missing, and what it believes a remote to have."""

import os
import subprocess

import pytest

from tests.support import Repo, github_token

LEAK = {"a.py": f'value = "{github_token()}"\n'}
QUIET = (0, "", "")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs sh, and the command line of another process")


@pytest.fixture(params=["folder", "ssh"])
def new_remote(request, tmp_path, monkeypatch):
    """Makes an empty remote and gives its URL. The stand-in for ssh runs git's command here."""
    monkeypatch.setenv("GIT_SSH_COMMAND", """sh -c 'eval "$2"' ssh""")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    host = "git@example.invalid:" if request.param == "ssh" else ""
    return lambda name: host + str(Repo(tmp_path / name).init("--bare").path)


@pytest.fixture
def leaked(repo, new_remote):
    """Origin has a secret in its history."""
    repo.commit(LEAK)
    repo.commit({"a.py": None})
    repo.git("remote", "add", "origin", new_remote("private"))
    repo.git("push", "-qu", "origin", "main")
    return repo


def push(repo, *arguments):
    return repo.run("git", "push", "-q", *arguments)


def push_hook(repo, line):
    repo.write({".git/hooks/pre-push": f"#!/bin/sh\n{line}\n"})
    (repo.path / ".git/hooks/pre-push").chmod(0o755)


def is_blocked(run):
    return run.code == 1 and "a.py:1: S-003" in run.text


@pytest.mark.parametrize(
    "line",
    [
        "agentguard hook --push",
        'agentguard hook --push -- "" </dev/null',
        'cat >/dev/null; agentguard hook --push -- "$1"',
    ],
)
def test_a_hook_without_the_name_or_the_input_scans_what_is_pushed(leaked, line):
    push_hook(leaked, line)
    leaked.git("checkout", "-qb", "topic")
    leaked.git("tag", "v1", leaked.commit(LEAK))
    assert is_blocked(push(leaked, "origin", "HEAD"))
    assert push(leaked, "origin", "main") == QUIET  # up to date
    leaked.git("checkout", "-q", "main")
    for arguments in (["origin", "topic"], ["--all"], ["origin", "--tags"], ["origin", "+refs/heads/*:refs/heads/*"]):
        assert is_blocked(push(leaked, *arguments))
    assert push(leaked) == push(leaked, "origin", "main:new") == push(leaked, "origin", "-d", "new") == QUIET


def test_with_no_git_to_ask_every_unpushed_branch_is_scanned(leaked):
    assert leaked.run("agentguard", "hook", "--push") == QUIET
    leaked.git("checkout", "-qb", "topic")
    leaked.commit(LEAK)
    leaked.git("checkout", "-q", "main")
    run = leaked.run("agentguard", "hook", "--push")
    assert is_blocked(run)
    assert "no list of refs" in run.text


def test_an_input_that_stays_open_is_not_waited_for(repo):
    repo.commit(LEAK)
    with subprocess.Popen(["agentguard", "hook", "--push"], cwd=repo.path, stdin=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 1


@pytest.mark.parametrize("refspec", ["main", "main:fresh"])
def test_a_remote_that_was_repointed_has_none_of_the_old_history(leaked, new_remote, refspec):
    leaked.agentguard("install")
    leaked.git("remote", "set-url", "origin", new_remote("public"))
    assert is_blocked(push(leaked, "origin", refspec))
    assert push(leaked, "origin", "main~2:refs/heads/clean") == QUIET
    assert is_blocked(push(leaked, "origin", refspec))


def test_a_remote_that_was_repointed_before_the_install(leaked, new_remote, tmp_path):
    leaked.git("clone", "-q", leaked.git("remote", "get-url", "origin"), tmp_path / "clone")
    for repo, refspec in ((leaked, "main"), (Repo(tmp_path / "clone"), "main:fresh")):
        repo.git("remote", "set-url", "origin", new_remote("public"))
        repo.agentguard("install")
        assert is_blocked(push(repo, "origin", refspec))
        assert is_blocked(push(repo, "origin", "main:other"))


@pytest.mark.parametrize("arguments", ['"$@"', '"$1"'])
def test_a_second_push_url(leaked, new_remote, tmp_path, arguments):
    push_hook(leaked, f"agentguard hook --push -- {arguments}")
    for url in (leaked.git("remote", "get-url", "origin"), new_remote("public")):
        leaked.git("remote", "set-url", "--add", "--push", "origin", url)
    leaked.commit({"b": ""})
    assert is_blocked(push(leaked))
    assert Repo(tmp_path / "public").git("for-each-ref") == ""
    assert Repo(tmp_path / "private").git("rev-parse", "main") == leaked.git("rev-parse", "main")


def test_a_remote_that_only_moved_is_believed_again_after_a_fetch(leaked, tmp_path):
    leaked.agentguard("install")
    (tmp_path / "private").rename(tmp_path / "moved")
    leaked.git("remote", "set-url", "origin", leaked.git("remote", "get-url", "origin").replace("private", "moved"))
    leaked.git("fetch", "--prune", "origin")
    assert push(leaked, "origin", "main:one") == QUIET
    (leaked.path / ".git/FETCH_HEAD").unlink()
    assert push(leaked, "origin", "main:two") == QUIET


def test_a_branch_that_the_remote_deleted_is_pushed_again_quietly(leaked, tmp_path):
    leaked.agentguard("install")
    assert push(leaked, "origin", "main:topic") == QUIET
    Repo(tmp_path / "private").git("branch", "-D", "topic")
    assert push(leaked, "origin", "main:topic") == QUIET


def test_a_runner_is_not_believed_about_a_repointed_remote(leaked, new_remote):
    leaked.agentguard("install")
    url = new_remote("public")
    leaked.git("remote", "set-url", "origin", url)
    told = {"FROM_REF": leaked.git("rev-parse", "main"), "TO_REF": leaked.commit(), "REMOTE_NAME": "origin"}
    env = {f"PRE_COMMIT_{name}": value for name, value in {**told, "REMOTE_URL": url}.items()}
    assert is_blocked(leaked.run("agentguard", "hook", "--push", env=env))
