import os
import subprocess
import sys

import pytest

from agentguard.git.repository import Repository
from agentguard.git.stored import CommitSnapshot
from tests.support import AGENT_FILES, Repo, github_token

LEAK = f'value = "{github_token()}"\n'
ODD_NAMES = ["é 😀.py", "--fix", "a b/[1].txt"] + (
    ['q"\\*?.py', "new\nline\t.py", ":(top)x"] if os.name != "nt" else []
)


def verdicts(repo, *arguments):
    return [
        (check["id"], check["status"], check["evidence"]["root"], check["evidence"]["findings"])
        for check in repo.checks("check", "--ignore", "S-001", *arguments)  # a plain folder needs no .gitignore
    ]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_every_source_gives_the_same_findings(tmp_path, object_format):
    repo = Repo(tmp_path / "r").init(f"--object-format={object_format}")
    repo.write(dict.fromkeys(ODD_NAMES, LEAK) | {"empty": "", ".gitignore": "*.log\n.env\n", "a.log": LEAK})
    repo.write(AGENT_FILES | {"template.yaml": "name: [\n"}, "agents/a")
    (repo.path / "link").symlink_to("é 😀.py")
    repo.commit()
    on_disk = verdicts(repo)
    assert sorted(repo.places("S-003")) == sorted(f"{name}:1" for name in ODD_NAMES)
    assert verdicts(repo, "--staged") == verdicts(repo, "--rev", "HEAD") == on_disk
    (repo.path / ".git").rename(tmp_path / "away")
    assert verdicts(repo) == on_disk


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems want valid Unicode names")
def test_a_name_that_is_not_utf8(repo):
    repo.stage({os.fsdecode(b"\xff.py"): LEAK, "\U0001f600.py": LEAK, "\ue000.py": LEAK})
    assert len(repo.places("S-003", command="hook")) == 3
    assert "\\udcff.py:1: S-003" in repo.agentguard("hook").out


def test_each_source_reads_its_own_content(repo):
    repo.commit({"committed": LEAK})
    repo.stage({"committed": "", "staged": LEAK}).write({"staged": "", "untracked": LEAK})
    assert repo.places("S-003", "--rev", "HEAD") == ["committed:1"]
    assert repo.places("S-003", "--staged") == ["staged:1"]
    assert repo.places("S-003") == ["untracked:1"]


def test_a_file_that_is_only_intended_is_not_staged(repo):
    repo.write({".env": "A=1\n"}).git("add", "-Nf", ".env")
    assert repo.places("SEC-001", command="hook") == repo.places("SEC-001", "--staged") == []
    repo.write({".env": ""}).git("add", "-f", ".env")
    assert repo.places("SEC-001", command="hook") == [".env"]


def test_a_submodule_is_not_entered(repo, tmp_path):
    inner = Repo(tmp_path / "inner").init()
    inner.commit({"a.py": LEAK})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", inner.path, "vendor")
    assert repo.agentguard("hook") == (0, "", "")
    assert repo.places("S-003") == []


def test_no_symlink_is_followed_out(repo):
    repo.commit({"docs/a.md": "fine\n"})
    repo.write({"../outside/a.md": LEAK, "docs/a.md": None})
    (repo.path / "docs").rmdir()
    (repo.path / "docs").symlink_to("../outside", target_is_directory=True)
    (repo.path / "b.md").symlink_to("../outside/a.md")
    assert repo.places("S-003") == []


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_shallow_clone(repo, tmp_path, index):
    repo.commit({"far/a.py": LEAK, "near/b.py": ""})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("sparse-checkout", "set", index, "near")
    assert clone.places("S-003") == ["far/a.py:1"]
    assert clone.stage({"near/b.py": "x\n"}).agentguard("hook") == (0, "", "")


def test_a_blob_that_a_partial_clone_lacks_is_named_and_not_fetched(repo, tmp_path):
    repo.commit({"far/a.py": LEAK, "z.py": LEAK + "\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", repo.path.as_uri(), tmp_path / "clone")
    found = {it["path"]: it["message"] for it in Repo(tmp_path / "clone").findings("S-003", "--staged")}
    assert "z.py" in found
    assert "not in this clone" in found["far/a.py"]


def test_reading_ahead_changes_no_content(repo):
    files = {f"a/{number}/f": str(number) * (300_000 if number == 70 else 1) for number in range(130)}
    snapshot = CommitSnapshot(Repository(repo.path), repo.commit(files))
    assert snapshot.under("a") == sorted(files)
    snapshot.read_ahead(files)
    assert {path: snapshot.raw(path).decode() for path in files} == files
    snapshot.close()


def test_the_number_of_git_processes_is_fixed(repo, monkeypatch):
    started, real = [], subprocess.Popen

    def count(files):
        repo.stage({f"{files}/{number}.txt": str(number) for number in range(files)})
        started.clear()
        assert repo.agentguard("hook").code == 0
        return len(started)

    monkeypatch.setattr(subprocess, "Popen", lambda *args, **options: started.append(args) or real(*args, **options))
    assert count(1) == count(50) <= 5


@pytest.mark.skipif(os.name == "nt", reason="needs a shell command")
def test_a_repositorys_file_monitor_is_not_run(repo):
    repo.git("config", "core.fsmonitor", "touch ran")
    repo.agentguard("check")
    repo.agentguard("hook")
    assert not (repo.path / "ran").exists()


def test_a_subfolder_or_file_as_target(repo):
    repo.write({"a/x.py": LEAK, "a/y.py": LEAK, "b/x.py": LEAK, ".gitignore": ".env\nbuild/\n", "build/z.py": LEAK})
    assert repo.places("S", "a") == ["x.py:1", "y.py:1"]
    assert repo.places("S", "a/y.py") == ["y.py:1"]
    assert repo.places("S-003", "build") == repo.places("S-003", "build/z.py") == ["z.py:1"]
    assert repo.places("S-003", "a", "b") == ["a/x.py:1", "a/y.py:1", "b/x.py:1"]
    assert repo.findings("S-003", "b")[0]["fingerprint"] == repo.findings("S-003")[-1]["fingerprint"]
