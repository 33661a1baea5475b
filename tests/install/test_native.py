import os
import shutil

import pytest

from tests.support import Repo, github_token, require

LEAK = {"a.py": f'value = "{github_token()}"\n'}


def hooks(repo):
    return {path.name: path.read_bytes() for path in (repo.path / ".git/hooks").iterdir()}


def own_hook(repo, script, name="pre-commit"):
    repo.write({f".git/hooks/{name}": script})
    (repo.path / ".git/hooks" / name).chmod(0o755)


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\nbasename "$0" >> ../ran\n',
        '#!/usr/bin/env bash\nbasename "$0" >> ../ran\nexit 0\n',
        "#!/usr/bin/env python\nprint('pre-commit', file=open('../ran', 'a', newline=''))\n",
    ],
)
def test_an_existing_hook_runs_once_and_is_restored(repo, script):
    own_hook(repo, script)
    before = hooks(repo)
    assert repo.agentguard("install").code == repo.agentguard("install").code == 0
    assert repo.stage(LEAK).try_commit().code == 1
    assert repo.read("../ran") == "pre-commit\n"
    repo.agentguard("uninstall")
    assert hooks(repo) == before
    assert "No agentguard hooks" in repo.agentguard("uninstall").out


def test_an_existing_hook_can_still_refuse(repo):
    own_hook(repo, "#!/bin/sh\nexit 1\n")
    repo.agentguard("install")
    assert repo.stage({"a": ""}).try_commit().code == 1


def test_a_hook_that_was_written_over_ours_is_not_lost(repo):
    own_hook(repo, "#!/bin/sh\n# first\n")
    repo.agentguard("install")
    own_hook(repo, "#!/bin/sh\n# second\n")
    before = hooks(repo)
    assert repo.agentguard("install").code == 2
    assert hooks(repo) == before


def test_both_push_hooks_get_the_refs(repo, tmp_path):
    own_hook(repo, "#!/bin/sh\ncat > ../refs\n", "pre-push")
    repo.agentguard("install")
    repo.commit(LEAK)
    assert "S-003" in repo.run("git", "push", Repo(tmp_path / "remote").init("--bare").path, "main").text
    assert repo.read("../refs").startswith("refs/heads/main ")


def test_hooks_path_is_honoured_from_a_subfolder(repo):
    repo.git("config", "core.hooksPath", "tools/hooks")
    Repo(repo.path / "sub").agentguard("install")
    assert (repo.path / "tools/hooks/pre-commit").exists()
    assert "S-003" in repo.stage(LEAK).try_commit().err


def test_installing_in_a_worktree_guards_them_all(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    Repo(tmp_path / "linked").agentguard("install")
    assert "S-003" in repo.stage(LEAK).try_commit().err


def test_a_client_whose_path_lacks_agentguard(repo):
    repo.agentguard("install")
    bare_path = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])
    assert "S-003" in repo.stage(LEAK).try_commit(env={"PATH": bare_path}).err


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_runner_that_is_installed_before_and_again_after(repo, runner):
    hook = "{id: own, name: own, entry: git version, language: system, always_run: true, pass_filenames: false}"
    repo.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    repo.run(require(runner), "install")
    before = hooks(repo)
    for runs_again in (False, True):
        repo.agentguard("install")
        if runs_again:
            repo.run(runner, "install")
        run = repo.stage({"a.py": str(runs_again)}).try_commit()
        assert (run.code, run.text.count("Passed")) == (0, 1)
        assert repo.stage(LEAK).try_commit().text.count(": S-003") == 1
        repo.agentguard("uninstall")
        assert hooks(repo) == before


def test_an_existing_hook_that_asks_whether_it_is_sourced(repo):
    own_hook(repo, '#!/bin/bash\nif [[ "${BASH_SOURCE[0]}" == "$0" ]]; then exit 1; fi\n')
    repo.agentguard("install")
    assert repo.stage({"a": ""}).try_commit().code == 1


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_an_existing_hook_that_follows_its_symlink(repo):
    repo.write(
        {"tools/lib": "echo found\n", "tools/hook": '#!/bin/sh\n. ".git/hooks/$(dirname "$(readlink "$0")")/lib"\n'}
    )
    (repo.path / "tools/hook").chmod(0o755)
    (repo.path / ".git/hooks/pre-commit").symlink_to("../../tools/hook")
    repo.agentguard("install")
    assert repo.stage().try_commit() == (0, "", "found\n")


def test_a_hook_that_starts_itself_again_as_husky_8_does(repo):
    repo.write({".git/hooks/_/husky.sh": 'if [ -z "$again" ]; then again=1 sh -e "$0"; exit; fi\n'})
    own_hook(repo, '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n')
    repo.agentguard("install")
    repo.commit(LEAK)
    assert repo.stage({"a.py": "\n" + LEAK["a.py"]}).try_commit().err.count(": S-003") == 1


def test_a_folder_that_is_shared_or_rewritten_gets_a_caution(repo, tmp_path):
    own_hook(repo, "#!/bin/sh\n[ $SKIP_SIMPLE_GIT_HOOKS ] && exit\n")
    assert "simple-git-hooks rewrites" in repo.agentguard("install").out
    repo.git("config", "core.hooksPath", tmp_path / "elsewhere")
    assert "do not commit them" in repo.agentguard("install").out
    repo.git("config", "core.hooksPath", ".husky/_")
    assert "npm install" in repo.agentguard("install", "--native").out


def test_a_hook_that_another_repository_tracks_is_not_displaced(repo, tmp_path):
    shared = Repo(tmp_path / "shared").init()
    shared.commit({"hooks/pre-commit": "#!/bin/sh\n"})
    repo.git("config", "core.hooksPath", shared.path / "hooks")
    run = repo.agentguard("install")
    assert run.code == 2
    assert "is committed" in run.err
    assert not shared.git("status", "--porcelain")


def test_a_hooks_path_that_is_no_folder(repo):
    repo.git("config", "core.hooksPath", os.devnull)
    run = repo.agentguard("install")
    assert run.code == 2
    assert "core.hooksPath" in run.err


@pytest.mark.parametrize("module", ["agentguard.py", "sitecustomize.py", "select.py"])
def test_no_module_of_the_repository_runs_through_pythonpath(repo, module):
    repo.agentguard("install")
    run = repo.stage({module: "open('../ran', 'w').close()\n", **LEAK}).try_commit(env={"PYTHONPATH": os.pathsep + "."})
    assert "S-003" in run.err
    assert not (repo.path / "../ran").exists()


@pytest.mark.parametrize("step", range(3))
def test_an_interrupted_install_leaves_the_old_hook(repo, monkeypatch, step):
    own_hook(repo, "#!/bin/sh\nexit 1\n")
    before, steps, replace = hooks(repo), iter(range(100)), os.replace

    def interrupted(source, target):
        assert (repo.path / ".git/hooks/pre-commit").exists()
        if next(steps) == step:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    assert repo.agentguard("install").code == 130
    assert hooks(repo) == before
