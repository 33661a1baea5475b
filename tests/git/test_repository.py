"""Running git: it may be noisy, old or broken, and the repository may offer a git of its own."""

import os
import shutil

import pytest

from tests.support import Folder, Repo, github_token

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stands a shell script in for git")


@pytest.fixture
def wrap_git(tmp_path):
    """The environment in which git runs some lines of shell first."""

    def wrap(lines):
        folder = Folder(tmp_path / "bin").write({"git": f'#!/bin/sh\n{lines}\nexec "{shutil.which("git")}" "$@"\n'})
        (folder.path / "git").chmod(0o755)
        return {"PATH": f"{folder.path}{os.pathsep}{os.environ['PATH']}"}

    return wrap


def test_git_may_complain_more_than_a_pipe_holds(repo, wrap_git):
    env = wrap_git("yes 'error: non-monotonic index' | head -n 20000 >&2")
    assert repo.stage({"a.txt": "fine\n"}).run("agentguard", "hook", env=env) == (0, "", "")
    assert "a.txt:1: S-003" in repo.stage({"a.txt": github_token()}).run("agentguard", "hook", env=env).out


def test_a_git_that_dies_is_no_pass(repo, wrap_git):
    env = wrap_git('case "$*" in *cat-file*) exit 128;; esac')
    run = repo.stage({"a.txt": "fine\n"}).run("agentguard", "hook", env=env)
    assert run.code in (1, 2)
    assert run.text
    assert "Traceback" not in run.text


def test_an_older_git_does_not_fetch_for_a_partial_clone(repo, tmp_path, wrap_git):
    repo.commit({"a.txt": "fine\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--no-checkout", repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("config", "remote.origin.uploadpack", f"touch '{tmp_path}/ran'; git-upload-pack")
    run = clone.run("agentguard", "check", "--history", env=wrap_git("unset GIT_NO_LAZY_FETCH"))
    assert "not in this clone" in run.text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("entry", ["", ".", "bin"])
@pytest.mark.parametrize("by_url", [False, True])
def test_a_git_in_the_repository_is_not_run(repo, entry, by_url):
    repo.commit({"a.py": github_token()})
    for name in ("git", "bin/git"):
        (repo.write({name: f"#!/bin/sh\ntouch '{repo.path}/ran'\n"}).path / name).chmod(0o755)
    target = repo.path.as_uri() if by_url else "."
    run = repo.run("agentguard", "check", target, env={"PATH": f"{entry}{os.pathsep}{os.environ['PATH']}"})
    assert "a.py:1" in run.out
    assert not (repo.path / "ran").exists()
