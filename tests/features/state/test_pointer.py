"""`state init` tells the instructions where STATE.md is."""

import os

import pytest

STATE = "`.genie/STATE.md`"


def test_each_instruction_file_is_told_once_and_keeps_its_bytes(repo):
    repo.commit({"CLAUDE.md": "\ufeff# Rules\r\nRun make.", "AGENTS.md": "Run make.\n"})
    run = repo.agentguard("state", "init")
    assert "CLAUDE.md" in run.out.splitlines()[-1] and "AGENTS.md" in run.out.splitlines()[-1]
    assert repo.read("CLAUDE.md").startswith("\ufeff# Rules\r\nRun make.\r\n\r\n## Project state\r\n")
    assert repo.stage().agentguard("hook").text == ""
    repo.agentguard("state", "init")
    assert [repo.read(name).count(STATE) for name in ("CLAUDE.md", "AGENTS.md")] == [1, 1]


def test_a_file_that_imports_another_is_left_alone(repo):
    repo.write({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Run make.\n"}).agentguard("state", "init")
    assert (repo.read("CLAUDE.md"), STATE in repo.read("AGENTS.md")) == ("@AGENTS.md\n", True)


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_a_symlink_is_followed_only_inside_the_repository(repo, folder):
    repo.write({"AGENTS.md": "Run make.\n"})
    os.symlink("AGENTS.md", repo.path / "CLAUDE.md")
    os.symlink(folder.write({"outside.md": "Mine.\n"}).path / "outside.md", repo.path / "GEMINI.md")
    assert repo.agentguard("state", "init").code == 0
    assert (repo.read("CLAUDE.md").count(STATE), folder.read("outside.md")) == (1, "Mine.\n")


@pytest.mark.parametrize(
    ("content", "is_told"), [("See @.genie/STATE.md\n", False), ("See old/.genie/STATE.md\n", True)]
)
def test_a_mention_of_the_file_is_enough(repo, content, is_told):
    repo.write({"CLAUDE.md": content}).agentguard("state", "init")
    assert (repo.read("CLAUDE.md") != content) == is_told


def test_without_instructions_it_writes_agents_md_with_the_configured_path(repo):
    repo.write({".agentguard.toml": '[state]\npath = "docs/NOW.md"\n'}).agentguard("state", "init")
    assert "`docs/NOW.md`" in repo.read("AGENTS.md")
