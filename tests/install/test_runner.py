"""The real pre-commit and prek, installing the hooks from a copy of this repository."""

import json
import shutil

import pytest

from tests.install.team import path_without_agentguard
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


TEAM_YAML = """\
repos:
- repo: local
  hooks:
  - {id: own, name: own, entry: git version, language: system, pass_filenames: false}
"""
TEAM_TOML = '# ours\n[[repos]]\nrepo = "builtin"\nhooks = [{ id = "trailing-whitespace" }]\n'


@pytest.mark.parametrize(
    ("runner", "path", "original"),
    [
        ("pre-commit", CONFIG, TEAM_YAML),
        ("prek", ".pre-commit-config.yml", TEAM_YAML),
        ("prek", "prek.toml", TEAM_TOML),
    ],
)
def test_a_plain_install_lasts_through_a_reinstall_and_in_a_second_clone(clone, runner, path, original):
    clone.commit({path: original})
    clone.run(runner, "install")
    assert f"git add {path}" in clone.install()
    assert "already" in clone.install()
    clone.share()
    assert clone.blocks_push()
    assert clone.run(runner, "install", "-f").code == 0
    assert clone.blocks_commit(env={"PATH": path_without_agentguard()})
    assert clone.blocks_merge()
    assert clone.hook().endswith(f"through {runner}")

    colleague = clone.colleague()
    assert f"Run `{runner} install`" in colleague.agentguard("check").out
    colleague.run(runner, "install")
    assert colleague.blocks_commit()
    assert colleague.blocks_push()
    colleague.commit({"a.txt": "a\n"})
    pushed = colleague.run("git", "push", "target", "main")
    assert pushed.code == 0
    assert "own" not in pushed.out  # the team's hook did not run on pushes before

    clone.agentguard("uninstall")
    assert clone.read(path) == original


def test_prek_toml_wins_only_where_prek_is_the_runner(clone):
    clone.commit({CONFIG: TEAM_YAML, "prek.toml": TEAM_TOML})
    clone.run("pre-commit", "install")
    assert f"git add {CONFIG}" in clone.install("--pre-commit")
    clone.run("prek", "install", "-f")
    assert "prek.toml does not name agentguard" in clone.hook()
    assert "git add prek.toml" in clone.install("--pre-commit")


def test_gits_own_hook_stands_in_until_the_runner_is_installed(clone):
    clone.commit({CONFIG: TEAM_YAML})
    clone.install()
    clone.share()
    assert clone.blocks_commit()
    clone.run("pre-commit", "install")
    assert clone.blocks_commit()  # and reports it once
    assert clone.stage({".agentguard.toml": 'exclude = ["a"]\n'}).try_commit().text.count(".agentguard.toml") == 1
    clone.commit({CONFIG: TEAM_YAML})
    assert clone.blocks_commit()


def test_native_changes_no_committed_file(clone):
    clone.commit({CONFIG: TEAM_YAML})
    clone.install("--native")
    assert not clone.git("status", "--porcelain")
    assert clone.blocks_commit()


def test_a_published_entry_gains_the_push_hook(clone):
    original = "repos:\n- repo: https://example.com/agentguard\n  rev: v1\n  hooks:\n  - id: agentguard\n"
    clone.write({CONFIG: original}).install()
    assert "  - id: agentguard\n  - id: agentguard-push" in clone.read(CONFIG)
    assert "written by hand" in clone.agentguard("uninstall").out
    assert clone.read(CONFIG) == original


def test_an_entry_that_names_this_machine_is_replaced(clone):
    hook = "    - id: agentguard\n      entry: /home/me/env/bin/python -E -P -m agentguard hook\n"
    clone.write({CONFIG: f"repos:\n- repo: local  # added by agentguard install\n  hooks:\n{hook}"}).install()
    assert "/home/me" not in clone.read(CONFIG)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me@example.com/agentguard", "repo: https://example.com/agentguard"),
        ("file:///me/agentguard", "repo: local"),
    ],
)
def test_only_a_url_that_others_can_reach_is_pinned(clone, monkeypatch, url, expected):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "12e4" + "0" * 36}})
    monkeypatch.setattr("importlib.metadata.PathDistribution.read_text", lambda _self, _name: origin)
    clone.install("--pre-commit")
    assert expected in clone.read(CONFIG)
    assert clone.run("pre-commit", "validate-config", CONFIG).code == 0
