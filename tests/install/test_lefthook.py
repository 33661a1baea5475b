"""The real lefthook, from npm."""

import os

import pytest

from tests.install.team import path_without_agentguard

TEAM = "# ours\npre-commit:\n  parallel: true\n  commands:\n    lint:  # why\n      run: echo commit >> ../ran\n"


@pytest.fixture(autouse=True)
def lefthook(isolated, node_modules, monkeypatch):
    program = next(node_modules.glob("lefthook-*/bin/lefthook"))
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

    def run(clone, *arguments):
        done = clone.run(program, *arguments)
        assert done.code == 0, done.text

    return run


def test_it_lasts_through_a_reinstall_and_in_a_second_clone(clone, lefthook):
    clone.commit({"lefthook.yml": TEAM})
    lefthook(clone, "install")
    before = clone.files()
    assert "git add lefthook.yml .lefthook/pre-commit/agentguard" in clone.install()
    assert "already" in clone.install()
    clone.share()
    assert clone.blocks_push()  # lefthook has no push hook here yet
    lefthook(clone, "install")
    assert clone.is_guarded()
    assert clone.blocks_commit(env={"PATH": path_without_agentguard()})
    assert "commit" in clone.read("../ran")
    assert clone.hook().endswith("through lefthook")

    colleague = clone.colleague()
    assert "lefthook.yml names agentguard, but its git hook is not installed" in colleague.agentguard("check").out
    lefthook(colleague, "install")
    assert colleague.blocks_commit()
    assert colleague.blocks_push()
    assert not colleague.git("status", "--porcelain")

    clone.agentguard("uninstall")
    assert clone.files() == before
    assert not [hook for hook in (clone.path / ".git/hooks").iterdir() if "agentguard install" in hook.read_text()]
    clone.commit()
    assert not clone.blocks_push()


@pytest.mark.parametrize(
    ("path", "original"),
    [
        ("lefthook.yml", "# only examples\n#\n# pre-push:\n#   jobs: []\n"),
        (
            "lefthook.yaml",
            "\ufeffpre-push:\r\n    jobs:\r\n    - run: |\r\n        true\r\n        # end\r\npre-commit: {}",
        ),
        (".lefthook.yml", "source_dir: ./tools/\npre-commit:\n  piped: true\n  scripts:\n\n# last\ncolors: false\n"),
        ("lefthook.toml", '# ours\n[pre-commit.commands.lint]\nrun = "true"\n'),
        (".config/lefthook.json", '{\n  "pre-commit": {\n    "commands": {"lint": {"run": "true"}}\n  }\n}\n'),
        ("lefthook.jsonc", '{\n  // ours\n  "colors": false\n}\n'),
    ],
)
def test_each_form_of_config(clone, lefthook, path, original):
    clone.commit({path: original})
    clone.install()
    clone.share()
    lefthook(clone, "install")
    assert clone.hook().endswith("through lefthook")
    assert clone.blocks_commit()
    assert clone.blocks_push()
    clone.agentguard("uninstall")
    assert clone.read(path) == original.replace("pre-commit: {}", "pre-commit:")


def test_uninstall_keeps_what_the_team_added_under_its_heading(clone):
    clone.commit({"lefthook.yml": TEAM})
    clone.install()
    later = "  commands:\n    test:\n      run: make test\n"
    clone.write({"lefthook.yml": clone.read("lefthook.yml") + later}).agentguard("uninstall")
    assert clone.read("lefthook.yml") == f"{TEAM}pre-push:\n{later}"


@pytest.mark.parametrize("original", ["pre-commit: [\n", "pre-commit: {commands: {lint: {run: 'true'}}}\n", "- a\n"])
def test_a_config_that_cannot_be_edited_is_left_alone(clone, original):
    before = clone.write({"lefthook.yml": original}).files()
    run = clone.agentguard("install")
    assert (run.code, clone.files()) == (2, before)
    assert "lefthook.yml:1" in run.err


def test_a_push_command_is_not_enough(clone, lefthook):
    entry = "pre-push:\n  commands:\n    agentguard:\n      run: agentguard hook --push -- {1}\n      use_stdin: true\n"
    clone.commit({"lefthook.yml": "pre-commit:\n  jobs:\n    - run: agentguard hook\n" + entry})
    lefthook(clone, "install")
    assert not clone.blocks_push()
    assert "finds no files to push" in clone.hook("DR-009")
    assert ".lefthook/pre-commit" not in clone.install()
    clone.share()
    assert clone.blocks_push()


@pytest.mark.parametrize(
    ("files", "env", "expected"),
    [
        ({"lefthook-local.yml": "pre-commit:\n  scripts:\n    agentguard:\n      skip: true\n"}, {}, "`skip` at"),
        ({"lefthook-local.yml": "pre-commit:\n  only:\n    - ref: release\n"}, {}, "`only` at"),
        ({"lefthook-local.yml": "pre-commit:\n  exclude_tags: [agentguard]\n"}, {}, "names agentguard"),
        ({"lefthook-local.yml": "pre-commit:\n  skip: [merge, rebase]\n"}, {}, "pass"),
        ({}, {"LEFTHOOK_EXCLUDE": "lint,agentguard"}, "LEFTHOOK_EXCLUDE"),
        ({}, {"LEFTHOOK": "0"}, "LEFTHOOK=0"),
    ],
)
def test_the_doctor_agrees_with_lefthook(clone, lefthook, monkeypatch, files, env, expected):
    clone.write({"lefthook.yml": TEAM}).install()
    clone.commit(files)
    lefthook(clone, "install")
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert expected in clone.hook()
    assert clone.blocks_commit() == (expected == "pass")
