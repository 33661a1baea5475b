"""The real husky, from npm."""

import json

import pytest

from tests.install.team import path_without_agentguard

PACKAGE = {"package.json": json.dumps({"scripts": {"prepare": "husky"}})}
TEAM = {
    ".husky/pre-commit": "# ours\necho commit >> ../ran\nexit 0",
    ".husky/pre-push": 'while read ref rest; do echo "$1 $ref" >> ../ran; done\n',
}


@pytest.fixture
def husky(node_modules):
    def run(clone, *arguments, entry="husky/bin.js"):
        done = clone.run("node", node_modules / entry, *arguments)
        assert done.code == 0, done.text

    return run


def test_it_lasts_through_a_reinstall_and_in_a_second_clone(clone, husky):
    clone.commit(PACKAGE | TEAM)
    husky(clone)
    before = clone.files()
    assert "git add .husky/pre-commit .husky/pre-merge-commit .husky/pre-push" in clone.install()
    assert "already" in clone.install()
    clone.share()
    husky(clone)
    assert clone.is_guarded()
    assert clone.blocks_commit(env={"PATH": path_without_agentguard()})
    assert clone.hook().endswith("through husky")

    colleague = clone.colleague()
    assert "Commits in this clone are not guarded" in colleague.agentguard("check").out
    husky(colleague)
    assert "not guarded" not in colleague.agentguard("check").out
    assert colleague.blocks_commit()
    assert colleague.blocks_push()

    clone.agentguard("uninstall")
    assert clone.files() == before


def test_the_teams_commands_still_run_and_get_gits_input(clone, husky):
    clone.commit(PACKAGE | TEAM)
    husky(clone)
    clone.install()
    assert clone.stage().try_commit() == (0, "", "")
    clone.git("init", "-q", "--bare", "../remote")
    for _ in range(2):  # the second push has nothing to send
        clone.git("push", "-q", "../remote", "main")
    assert clone.read("../ran") == "commit\n../remote refs/heads/main\n"


def test_a_colleague_without_agentguard_is_told_and_can_skip_it(clone, husky):
    clone.commit(PACKAGE | TEAM)
    clone.install()
    clone.share()
    colleague, env = clone.colleague(), {"PATH": path_without_agentguard()}
    husky(colleague)
    run = colleague.stage({"a": ""}).try_commit(env=env)
    assert run.code == 1
    assert "agentguard was not found" in run.text
    assert colleague.try_commit(env=env | {"SKIP": "agentguard"}).code == 0
    assert colleague.read("../ran") == "commit\n"


def test_before_husky_has_run_the_clone_is_guarded_all_the_same(clone, husky):
    clone.commit({"package.json": json.dumps({"scripts": {"prepare": "husky .config/husky && tsc"}})})
    clone.install()
    clone.share()
    assert clone.blocks_commit()
    husky(clone, ".config/husky")
    assert clone.blocks_commit()
    clone.agentguard("uninstall")
    assert not (clone.path / ".git/hooks/pre-commit").exists()


def test_husky_8_runs_it_once(clone, husky):
    husky(clone, "install", entry="husky8/lib/bin.js")
    husky(clone, "add", ".husky/pre-commit", "echo commit >> ../ran", entry="husky8/lib/bin.js")
    clone.commit({"old.py": ""})
    clone.install()
    clone.share()
    assert clone.is_guarded()
    assert clone.stage({".agentguard.toml": 'exclude = ["old.py"]\n'}).try_commit().text.count(".agentguard.toml") == 1
    assert clone.read("../ran") == "commit\n"
    assert clone.hook().endswith("through husky")


def test_a_worktree_that_lacks_huskys_folder_is_not_called_guarded(clone):
    clone.commit(PACKAGE | TEAM | {"pnpm-lock.yaml": ""})
    clone.git("config", "core.hooksPath", ".husky/_")
    run = clone.agentguard("install")
    assert run.code == 2
    assert "Run `pnpm install`" in run.err


def test_the_doctor_knows_huskys_switches(clone, husky, monkeypatch, tmp_path):
    husky(clone)
    clone.install()
    clone.write({"../config/husky/init.sh": "export HUSKY=0\n"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    assert clone.hook() == "warn: husky's init.sh sets HUSKY=0"
    monkeypatch.setenv("HUSKY", "0")
    assert clone.hook() == "warn: HUSKY=0 is set in this shell"
