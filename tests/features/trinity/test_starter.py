"""`agentguard init`."""

import os

import pytest
import yaml

from tests.support import MANIFEST, Repo, github_token


def unsound(folder):
    return [check["message"] for check in folder.checks("check", "--strict") if check["status"] not in ("pass", "skip")]


def test_a_new_folder_becomes_a_guarded_agent_with_no_findings(folder):
    run = folder.agentguard("init", "Sales Scout")
    assert (run.code, "Started a git repository in Sales Scout" in run.out) == (0, True)
    made = Repo(folder.path / "Sales Scout")
    assert unsound(made) == []
    assert yaml.safe_load(made.read("template.yaml"))["name"] == "sales-scout"
    assert made.stage().try_commit() == (0, "", "")
    assert ".claude/skills/summarise-notes/SKILL.md" in made.git("ls-files")
    assert "S-003" in made.stage({"a.py": github_token()}).try_commit().err


@pytest.mark.parametrize(("folder_name", "name"), [("2024", "2024"), ("Café_Bot", "cafe-bot"), ("日本", "my-agent")])
def test_any_folder_gives_a_valid_name(repo, folder_name, name):
    repo.git("config", "user.name", 'Zoë "Z": #1 $name')
    repo.agentguard("init", folder_name)
    manifest = yaml.safe_load(repo.read(f"{folder_name}/template.yaml"))
    assert (manifest["name"], manifest["author"]) == (name, 'Zoë "Z": #1 $name')


def test_nothing_is_overwritten(repo):
    mine = {"CLAUDE.md": "Mine.\r\n", "README.md": "", ".gitignore": "# mine\n.claude/\n.env*\n"}
    run = repo.write(mine).agentguard("init")
    assert "Kept CLAUDE.md" in run.out and "Added to .gitignore" in run.out
    assert (repo.read("CLAUDE.md"), repo.read("README.md")) == ("Mine.\r\n", "")
    assert unsound(repo) == []
    repo.commit({".claude/skills/summarise-notes/SKILL.md": None})
    assert "Created" not in repo.agentguard("init").out
    assert repo.git("status", "--porcelain") == ""


def test_an_agent_in_a_subfolder_joins_the_repository_around_it(tmp_path):
    repo = Repo(tmp_path / "fleet").init()
    assert "Started a git" not in repo.agentguard("init", "agents/one").out
    assert not (repo.path / "agents/one/.git").exists()
    assert repo.stage().try_commit() == (0, "", "")


def test_a_folder_that_the_repository_ignores_gets_its_own(repo):
    repo.write({".gitignore": "projects/\n"}).agentguard("init", "projects/one")
    assert (repo.path / "projects/one/.git").is_dir()
    assert repo.read(".gitignore") == "projects/\n"


def test_an_existing_agent_gets_no_sample_skill(agent):
    agent.agentguard("init")
    assert (agent.read("template.yaml"), (agent.path / ".claude").exists()) == (MANIFEST, False)


@pytest.mark.parametrize(
    ("files", "target", "cause"),
    [
        ({"template.yaml": "Transform: AWS::Serverless-2016-10-31\nResources: {}\n"}, ".", "not an agent's manifest"),
        ({"notes": ""}, "notes", "not a folder"),
        ({".gitignore": ".env\n".encode("utf-16")}, ".", "UTF-16"),
    ],
)
def test_what_stands_in_the_way_is_named_and_nothing_is_written(repo, files, target, cause):
    repo.commit(files)
    run = repo.agentguard("init", target)
    assert (run.code, cause in run.err, repo.git("status", "--porcelain")) == (2, True, "")


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_no_symlink_is_written_through(repo, folder):
    os.symlink(folder.path, repo.path / ".claude")
    assert repo.agentguard("init").code == 2
    assert list(folder.path.iterdir()) == []
