import re

import pytest

from tests.support import require

HOOK = ".git/hooks/pre-commit"
CONFIG = ".pre-commit-config.yaml"


def hook(clone):
    return clone.verdict("repo.hook", "--select", "DR-005")


def own_hook(clone, script, path=HOOK):
    clone.write({path: script})
    (clone.path / path).chmod(0o755)
    return clone


def test_the_native_hook(clone):
    assert hook(clone) == "warn: no pre-commit hook is installed"
    clone.agentguard("install")
    assert hook(clone) == "pass: a commit runs agentguard through git's own hook"
    (clone.path / HOOK).chmod(0o644)
    assert "not executable" in hook(clone)


def test_a_hooks_path_that_was_set_later(clone):
    clone.agentguard("install")
    clone.git("config", "core.hooksPath", "elsewhere")
    assert hook(clone).startswith("warn: core.hooksPath sends git to `elsewhere`")
    clone.agentguard("install")
    assert hook(clone).startswith("pass")


def test_skip_in_the_environment(clone, monkeypatch):
    clone.agentguard("install")
    monkeypatch.setenv("SKIP", "ruff, agentguard")
    assert hook(clone).startswith("warn: SKIP")


def test_an_interpreter_that_is_gone_or_lost_agentguard(clone, programs, folder):
    clone.agentguard("install")
    own_hook(clone, re.sub(r"(?m)^python=.*", f"python='{folder.path}/bin/python'", clone.read(HOOK)))
    assert hook(clone).startswith("pass")  # by way of PATH
    (programs / "agentguard").unlink()
    assert "is gone" in hook(clone)
    own_hook(folder.write({"pyvenv.cfg": ""}), "", "bin/python")
    assert "no longer has agentguard" in hook(clone)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("#!/bin/sh\nagentguard hook\n", "pass"),
        ("#!/bin/sh\n# agentguard hook\n", "does not call"),
        ("#!/bin/sh\r\nagentguard hook\r\n", "Windows line ends"),
        ("#!/usr/bin/env fish\nagentguard hook\n", "`fish` is missing"),
    ],
)
def test_a_hook_written_by_hand(clone, script, expected):
    assert expected in hook(own_hook(clone, script))


def test_husky(clone):
    own_hook(clone, "#!/bin/sh\n. h\n", ".husky/_/pre-commit").git("config", "core.hooksPath", ".husky/_")
    assert hook(clone.write({".husky/pre-commit": "npm test\n"})).startswith("warn")
    assert hook(clone.write({".husky/pre-commit": "agentguard hook\n"})).endswith("through husky")


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_runner_needs_its_git_hook_and_the_entry(clone, runner):
    clone.agentguard("install", "--pre-commit")
    config = clone.read(CONFIG)
    assert "its git hook is not installed" in hook(clone)
    assert clone.run(require(runner), "install").code == 0
    assert hook(clone) == f"pass: a commit runs agentguard through {runner}"
    assert "leaves out the pre-commit stage" in hook(
        clone.write({CONFIG: config.replace("stages: [pre-commit, ", "stages: [")})
    )
    assert "not on PATH" in hook(clone.write({CONFIG: re.sub("entry: .*", "entry: /gone/agentguard hook", config)}))
    assert "does not name agentguard" in hook(clone.write({CONFIG: "repos: []  # agentguard\n"}))
    deep = "repos: [{repo: ../agentguard, rev: v1, hooks: [{id: agentguard-deep}]}]\n"
    assert hook(clone.write({CONFIG: deep})).startswith("pass")
    assert "does not load" in hook(clone.write({CONFIG: "repos: ["}))


def test_a_runner_that_kept_the_native_hook(clone):
    clone.write({CONFIG: "repos: []\n"}).agentguard("install")
    clone.run(require("pre-commit"), "install")
    assert hook(clone).startswith("pass")
