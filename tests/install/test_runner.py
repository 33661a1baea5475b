"""The real pre-commit and prek, installing the hooks from a copy of this repository."""

import shutil

import pytest

from tests.support import PROJECT, Repo, github_token

CONFIG = ".pre-commit-config.yaml"
LEAK = f'value = "{github_token()}"\n'


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_runner_installs_and_runs_the_hooks(repo, tmp_path, runner):
    source = Repo(tmp_path / "source").init()
    shutil.copytree(PROJECT / "agentguard", source.path / "agentguard", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, source.path)
    entry = f"repo: '{source.path.as_posix()}'\n  rev: '{source.commit()}'"
    base = repo.commit({CONFIG: f"repos:\n- {entry}\n  hooks: [{{id: agentguard}}, {{id: agentguard-push}}]\n"})
    installed = repo.run(runner, "install", "-t", "pre-commit", "-t", "pre-push")
    assert installed.code == 0, installed.text

    clean = repo.stage({"a.py": "x = 1\n"}).try_commit()
    assert clean.code == 0, clean.text
    blocked = repo.write({"a.py": LEAK}).try_commit("-a")
    assert blocked.code == 1
    assert "a.py:1: S-003" in blocked.text
    assert repo.try_commit("-a", env={"SKIP": "agentguard"}).code == 0

    everything = repo.run(runner, "run", "--all-files")
    assert everything.code == 1
    assert "a.py:1: S-003" in everything.text

    repo.commit({"a.py": ""})
    assert repo.run(runner, "run", "--all-files").code == 0
    assert "a.py:1: S-003" in repo.run(runner, "run", "--from-ref", base, "--to-ref", "HEAD").text
    repo.git("remote", "add", "origin", Repo(tmp_path / "remote").init("--bare").path)
    pushed = repo.run("git", "push", "origin", "main")
    assert pushed.code == 1
    assert "push blocked" in pushed.text


@pytest.mark.parametrize(
    "original",
    [
        "# mine\nrepos:\n- repo: meta  # why\n  hooks:\n  - id: identity\n\n# about ci\nci:\n  skip: []\n",
        "\ufeffrepos:  # mine\r\n    -   repo: meta\r\n        hooks:\r\n        -   id: identity\r\n",
        "repos: []  # mine\n",
    ],
)
def test_the_entry_is_added_and_removed_without_touching_the_rest(repo, original):
    repo.write({CONFIG: original})
    assert repo.agentguard("install", "--pre-commit").code == 0
    once = repo.read(CONFIG)
    repo.agentguard("install", "--pre-commit")
    assert repo.read(CONFIG) == once
    assert "# mine" in once and "id: agentguard" in once
    assert repo.run("pre-commit", "validate-config", CONFIG).code == 0
    repo.agentguard("uninstall", "--pre-commit")
    assert repo.read(CONFIG) == original


def test_a_new_config_guards_commits(repo):
    repo.agentguard("install", "--pre-commit")
    repo.run("pre-commit", "install")
    assert "a.py:1: S-003" in repo.stage({"a.py": LEAK}).try_commit().text


@pytest.mark.parametrize("original", ["repos: [\n", "repos: [{repo: meta, hooks: [{id: identity}]}]\n", "- a\n"])
def test_a_config_that_cannot_be_edited_is_left_alone(repo, original):
    run = repo.write({CONFIG: original}).agentguard("install", "--pre-commit")
    assert (run.code, repo.read(CONFIG)) == (2, original)
    assert CONFIG in run.err


def test_the_deep_hook_counts_as_installed(repo):
    original = "repos:\n- repo: somewhere\n  rev: v1\n  hooks:\n  - id: agentguard-deep\n"
    assert "already" in repo.write({CONFIG: original}).agentguard("install", "--pre-commit").out
    assert repo.read(CONFIG) == original
