import json

import pytest

from tests.support import Repo

DEFAULT = "tests/artifacts/doctor"


def test_artifacts_are_written_only_on_request_and_stay_out_of_git(repo):
    plain = repo.agentguard("check")
    assert not (repo.path / "tests").exists()
    for _ in range(2):
        assert repo.agentguard("check", "--write-artifacts") == plain
        assert repo.git("status", "--porcelain") == ""
    assert json.loads(repo.read(f"{DEFAULT}/latest.json"))["artifacts"] == [
        {"kind": "json", "path": f"{DEFAULT}/latest.json"},
        {"kind": "markdown", "path": f"{DEFAULT}/latest.md"},
    ]
    assert repo.read(f"{DEFAULT}/latest.md").startswith("## agentguard: passed")


def test_the_configured_folder_starts_at_the_top_and_the_flag_overrides_it(repo, folder):
    repo.commit({".agentguard.toml": '[artifacts]\nfolder = "out/reports"\n', "docs/a.md": "a"})
    Repo(repo.path / "docs").agentguard("check", "--write-artifacts")
    assert (repo.path / "out/reports/latest.md").is_file()
    repo.agentguard("check", "--artifacts-folder", folder.path)
    assert (folder.path / "latest.md").is_file()


@pytest.mark.parametrize("existing", [{}, {"src/.gitignore": "*.pyc\r\n"}])
def test_a_folder_with_other_uses_hides_only_the_artifacts(repo, existing):
    repo.commit({"src/a.py": "", **existing})
    repo.agentguard("check", "--artifacts-folder", "src")
    repo.stage({"src/b.py": ""})
    assert repo.git("diff", "--cached", "--name-only").split() == ["src/.gitignore", "src/b.py"]
    assert repo.read("src/.gitignore").startswith(existing.get("src/.gitignore", ""))


@pytest.mark.parametrize("link", ["tests", DEFAULT, f"{DEFAULT}/latest.md", f"{DEFAULT}/.gitignore"])
@pytest.mark.parametrize("flags", [["--write-artifacts"], ["--artifacts-folder", DEFAULT]])
def test_nothing_is_written_through_a_symlink(repo, folder, link, flags):
    place = repo.path / link
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        place.symlink_to(folder.path / place.name if "." in place.name else folder.path)
    except OSError:
        pytest.skip("this account cannot make symlinks")
    run = repo.agentguard("check", *flags)
    assert run.code == 2 and "is a symlink" in run.err
    assert "Passed" in run.out
    assert not list(folder.path.iterdir())


def test_printed_json_lists_the_artifacts_too(repo):
    printed = json.loads(repo.agentguard("check", "--write-artifacts", "--format", "json").out)
    assert [artifact["path"] for artifact in printed["artifacts"]] == [f"{DEFAULT}/latest.json", f"{DEFAULT}/latest.md"]
