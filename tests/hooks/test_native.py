import os
import shutil

import pytest

from tests.support import Repo, github_token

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
