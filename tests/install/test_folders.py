"""A hooks folder that the team commits, one that all of a user's repositories share, and hooks in git's config."""

import os

import pytest

from agentguard.git.repository import Repository
from agentguard.install import config_hooks
from agentguard.install.site import Site
from tests.install.team import Clone
from tests.support import PROJECT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs the executable bit")
TEAM = "#!/usr/bin/env bash\nset -euo pipefail\necho commit >> ../ran\nexec true\n"


@pytest.fixture
def shared(clone, tmp_path):
    folder = Clone(tmp_path / "shared").script("pre-commit", "#!/bin/sh\necho shared >> ../ran\n")
    clone.git("config", "--global", "core.hooksPath", folder.path)
    return folder


@pytest.fixture
def new_git(clone):
    if not config_hooks.are_supported(Site(Repository(str(clone.path)))):
        pytest.skip("needs git 2.54")


def test_a_committed_hook_is_added_to_and_not_displaced(clone):
    clone.script(".githooks/pre-commit", TEAM).commit()
    clone.git("config", "core.hooksPath", ".githooks")
    before = clone.files()
    clone.install()
    assert sorted(os.listdir(clone.path / ".githooks")) == ["pre-commit", "pre-merge-commit", "pre-push"]
    assert clone.stage().try_commit() == (0, "", "")
    assert clone.read("../ran") == "commit\n"
    clone.share()
    assert clone.is_guarded()

    colleague = clone.colleague()
    assert "Run `git config core.hooksPath .githooks`" in colleague.agentguard("check").out
    colleague.git("config", "core.hooksPath", ".githooks")
    assert colleague.blocks_commit()

    clone.agentguard("uninstall")
    assert clone.files() == before


def test_a_folder_that_is_linked_in_as_the_hooks_folder(clone):
    clone.script("tools/hooks/pre-commit", TEAM).commit()
    clone.run("rm", "-r", ".git/hooks")
    (clone.path / ".git/hooks").symlink_to("../tools/hooks")
    assert "git add tools/hooks/pre-commit" in clone.install()
    clone.share()
    assert clone.blocks_commit()


def test_a_committed_hook_in_another_language_is_left_alone(clone):
    clone.script(".githooks/pre-commit", "#!/usr/bin/env python3\nprint()\n").commit()
    clone.git("config", "core.hooksPath", ".githooks")
    for options in ((), ("--native",)):
        run = clone.agentguard("install", *options)
        assert run.code == 2
        assert ".githooks/pre-commit is" in run.err
        assert not clone.git("status", "--porcelain")


def test_a_committed_hook_that_version_0_1_displaced_is_put_back(clone):
    clone.script(".githooks/pre-commit", TEAM).commit()
    clone.git("config", "core.hooksPath", ".githooks")
    clone.script(".githooks/pre-commit.before-agentguard", TEAM)
    clone.script(".githooks/pre-commit", (PROJECT / "tests/release/stored/pre-commit").read_text())
    clone.install()
    assert clone.read(".githooks/pre-commit").endswith("exec true\n")
    assert "before-agentguard" not in clone.git("status", "--porcelain")


def test_a_global_folder_is_changed_only_when_asked(clone, shared):
    run = clone.agentguard("install")
    assert os.listdir(shared.path) == ["pre-commit"]
    assert run.code == 0 or "agentguard install --global" in run.err
    assert clone.blocks_commit() == (run.code == 0)
    clone.agentguard("uninstall")

    clone.install("--global")
    assert clone.colleague().blocks_commit()
    assert "uninstall --global" in clone.agentguard("uninstall").out
    assert clone.blocks_commit()
    clone.agentguard("uninstall", "--global")
    assert os.listdir(shared.path) == ["pre-commit"]


def test_older_git_gets_a_way_to_guard_only_this_repository(clone, shared, monkeypatch):
    monkeypatch.setattr(config_hooks, "are_supported", lambda site: False)
    advice = clone.agentguard("install").err
    (command,) = (part for part in advice.split("`") if part.startswith("git config"))
    clone.run("sh", "-c", command)
    clone.install()
    assert clone.blocks_commit()


def test_a_global_setting_that_names_a_folder_in_each_repository_is_not_shared(clone):
    clone.git("config", "--global", "core.hooksPath", ".githooks")
    assert "git add .githooks/pre-commit" in clone.install()


def test_newer_git_guards_one_repository_beside_a_global_folder(clone, shared, new_git):
    clone.install()
    clone.install()
    assert clone.is_guarded()
    assert "shared" in clone.read("../ran")
    assert not clone.colleague().blocks_commit()
    assert not clone.blocks_commit(env={"SKIP": "agentguard"})
    clone.agentguard("uninstall")
    assert "agentguard" not in clone.read(".git/config")


@pytest.mark.parametrize(
    ("settings", "works"),
    [
        ([], True),
        ([("hook.gate.enabled", "false")], False),
        ([("hook.pre-commit.enabled", "off")], False),
        ([("hook.gate.event", "")], False),
        ([("hook.gate.command", "true")], False),
        ([("hook.other.enabled", "false")], True),
    ],
)
def test_the_doctor_reads_hooks_in_gits_config(clone, monkeypatch, settings, works):
    for name, value in [("hook.gate.event", "pre-commit"), ("hook.gate.command", "agentguard hook"), *settings]:
        clone.git("config", "--add", name, value)
    assert clone.hook().startswith("pass") == clone.blocks_commit()  # whichever git this is
    monkeypatch.setattr(config_hooks, "are_supported", lambda site: True)
    assert clone.hook().startswith("pass") == works
