import sys
import time
from collections import Counter

import pytest

from agentguard.git.blobs import Blobs
from tests.support import MANIFEST, Repo, github_token


def leak(seed=0):
    return f'value = "{github_token(seed)}"\n'


def leaks(repo, *arguments):
    return [(it["commit"], it["path"], it["line"]) for it in repo.findings("S-003", *arguments)]


@pytest.fixture
def pushing(repo, tmp_path):
    repo.git("remote", "add", "origin", Repo(tmp_path / "remote").init("--bare").path)
    repo.git("push", "-q", "origin", "main")
    repo.agentguard("install")
    return repo


def test_a_secret_that_was_removed_is_found_once_with_its_commit(repo):
    added = repo.commit({"a.py": "\n" + leak()})
    repo.commit({"a.py": None, "b.py": "moved\n\n" + leak()})
    repo.commit({"b.py": None})
    assert repo.places("S-003") == []
    assert leaks(repo, "--history") == leaks(repo, "--range", "HEAD~3..") == [(added, "a.py", 2)]
    assert f"(commit {added[:10]})" in repo.agentguard("check", "--history").out


def test_a_range_leaves_out_what_its_base_had(repo):
    repo.commit({"a.py": leak()})
    repo.commit({"a.py": "edited\n" + leak()})
    assert repo.agentguard("check", "--range", "HEAD~..HEAD").code == 0


def test_a_range_judges_its_net_change_by_the_other_rules(agent):
    agent.commit({"template.yaml": MANIFEST + "x: [\n"})
    agent.commit({"README.md": "Hi\n"})
    assert agent.places("T-001", "--range", "HEAD~2..HEAD") == ["template.yaml:6"]
    assert agent.places("T-001", "--range", "HEAD~1..HEAD") == []


def test_history_covers_other_branches_the_root_and_merges(tmp_path):
    repo = Repo(tmp_path / "r").init()
    root = repo.commit({"a.py": leak(0)})
    repo.git("checkout", "-qb", "side")
    side = repo.commit({"b.py": leak(1)})
    repo.git("checkout", "-qb", "merged", "main")
    repo.commit({"c.py": ""})
    repo.git("merge", "--no-commit", "side")
    merge = repo.commit({"d.py": leak(2)})
    repo.git("checkout", "-q", "main")
    assert leaks(repo, "--history") == [(root, "a.py", 1), (side, "b.py", 1), (merge, "d.py", 1)]


def test_a_credential_file_with_the_content_of_its_example(repo):
    repo.commit({".env.example": "PORT=80\n"})
    repo.write({".env": "PORT=80\n"}).git("add", "-f", ".env")
    repo.commit()
    assert repo.places("SEC-001", "--history") == [".env"]


def test_each_blob_is_read_once(repo, monkeypatch):
    for round_ in range(6):
        repo.commit({"a.txt": "ab"[round_ % 2]})
    reads, real = Counter(), Blobs.read
    monkeypatch.setattr(
        Blobs, "read", lambda self, blob, path, *rest: reads.update([path]) or real(self, blob, path, *rest)
    )
    assert repo.agentguard("check", "--history").code == 0
    assert reads["a.txt"] == 2


def test_a_shallow_clone_says_so(repo, tmp_path):
    repo.commit({"a": ""})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    assert "shallow" in Repo(tmp_path / "clone").agentguard("check", "--history").out


@pytest.mark.parametrize("written", ["HEAD", "..", "nowhere..HEAD", "--all..HEAD"])
def test_a_bad_range(repo, written):
    run = repo.agentguard("check", f"--range={written}")
    assert (run.code, run.err.count("\n")) == (2, 1)


def test_a_long_scan_shows_progress_only_on_a_terminal(repo, monkeypatch, capsys):
    from agentguard.cli import main

    ticks = iter(range(1000))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    assert repo.agentguard("check", "--history").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["check", str(repo.path), "--history"])
    assert "scanning commit 1 of 1" in capsys.readouterr().err


def test_a_push_is_checked_on_every_ref(pushing):
    pushing.git("checkout", "-q", "--detach")
    pushing.commit({"a.py": leak()})
    pushing.commit({"a.py": None})
    pushing.git("tag", "-am", "tag", "v1")
    pushing.git("checkout", "-q", "main")
    pushing.commit({"clean": ""})
    run = pushing.run("git", "push", "origin", "main", "v1")
    assert run.code == 1
    assert "a.py:1: S-003" in run.text
    assert github_token() not in run.text
    assert pushing.run("git", "push", "-q", "origin", "main") == (0, "", "")


def test_what_the_remote_has_does_not_block_again(pushing):
    pushing.commit({"a.py": leak()})
    pushing.git("push", "-q", "--no-verify", "origin", "main")
    pushing.commit({"a.py": "edited\n" + leak()})
    for refspec in ("main:new", ":new", "main", "main"):
        assert pushing.run("git", "push", "-q", "origin", refspec) == (0, "", "")


def test_a_marker_added_later_lets_the_push_through(pushing):
    pushing.commit({"a.py": leak()})
    pushing.commit({"a.py": leak().rstrip() + "  # agentguard:allow\n"})
    assert pushing.run("git", "push", "-q", "origin", "main").code == 0


def test_a_push_to_the_url_of_a_remote_knows_what_it_has(pushing, tmp_path):
    pushing.commit({"a.py": leak()})
    pushing.git("push", "-q", "--no-verify", "origin", "main")
    assert pushing.run("git", "push", "-q", tmp_path / "remote", "main:new") == (0, "", "")
    assert "S-003" in pushing.run("git", "push", Repo(tmp_path / "public").init("--bare").path, "main").text


def test_a_forced_push_blocks_only_what_the_remote_never_had(pushing):
    pushing.commit({"a.py": leak()})
    pushing.git("push", "-q", "--no-verify", "origin", "main")
    pushing.git("commit", "--amend", "-nm", "reworded")
    run = pushing.run("git", "push", "-f", "origin", "main")
    assert run.code == 0
    assert "so rotate it" in run.text
    pushing.stage({"a.py": leak() + leak(1)}).git("commit", "--amend", "-nm", "more")
    assert "a.py:2: S-003" in pushing.run("git", "push", "-f", "origin", "main").text


def test_the_tags_on_a_branch_cost_no_further_git_calls(pushing, tmp_path):
    calls = []
    for count in (1, 6):
        for number in range(count):
            pushing.git("tag", f"v{count}.{number}", pushing.commit({"a": f"{count}.{number}"}))
        trace = tmp_path / f"trace{count}"
        assert pushing.run("git", "push", "origin", "--tags", "main", env={"GIT_TRACE": str(trace)}).code == 0
        calls.append(trace.read_text().count("git rev-list --reverse"))
    assert calls[0] == calls[1] > 0


@pytest.fixture
def bare(repo):
    """A bare clone of a removed secret. It lies in another work tree, which must not be taken for its own."""
    repo.commit({"a.py": leak()})
    repo.commit({"a.py": None})
    repo.git("clone", "-q", "--bare", ".", "bare.git")
    return Repo(repo.path / "bare.git")


def test_a_bare_clone_is_read_from_its_commits(repo, bare):
    assert bare.agentguard("check").code == 0
    for arguments in (["--history"], ["--rev", "HEAD~"], ["--range", "HEAD~2.."]):
        assert bare.places("S-003", *arguments) == repo.places("S-003", "bare.git", *arguments) == ["a.py:1"]
    assert bare.agentguard("check", "--staged").code == bare.agentguard("fix").code == 2


def test_a_bare_clone_without_a_config_file_is_not_taken_for_a_plain_folder(repo, bare):
    (bare.path / "config").unlink()
    bare.git("update-ref", "HEAD", "HEAD~")
    assert repo.places("S-003", "bare.git") == ["a.py:1"]


def test_history_needs_no_default_branch(repo, bare):
    bare.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    for target in ("bare.git", bare.path.as_uri()):
        assert repo.places("S-003", target, "--history") == ["a.py:1"]
        assert "no commits" in repo.agentguard("check", target).err


def test_a_push_from_a_bare_clone(bare, tmp_path):
    bare.git("worktree", "add", tmp_path / "linked", "main")
    Repo(tmp_path / "linked").agentguard("install")
    remote = Repo(tmp_path / "remote").init("--bare").path
    assert bare.run("git", "push", "-q", remote, "main~2:refs/heads/old") == (0, "", "")
    assert "a.py:1: S-003" in bare.run("git", "push", remote, "main").text


def test_the_history_of_a_folder_has_a_file_that_was_copied_into_it(repo):
    repo.commit({"a/key.py": leak()})
    repo.commit({"b/key.py": leak()})
    assert repo.places("S-003", "b", "--history") == ["key.py:1"]


def test_a_blocked_push_names_steps_that_work_for_a_push(pushing):
    pushing.commit({"a.py": "".join(map(leak, range(22)))})
    said = pushing.run("git", "push", "origin", "main").text
    assert "check --history" in said
    assert "commit the baseline" in said


def test_a_range_says_when_a_shallow_clone_cuts_it_short(repo, tmp_path):
    repo.git("branch", "base")
    for content in "123":
        repo.commit({"a": content})
    repo.git("clone", "-q", "--depth=2", "--no-single-branch", repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert "shallow" in clone.agentguard("check", "--range", "origin/base..").out
    assert "shallow" not in clone.agentguard("check", "--range", "HEAD~..").out


def test_a_partial_clone_is_told_how_to_fetch_what_it_lacks(repo, tmp_path):
    repo.commit({"away/a.py": leak()})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert "`git fetch --refetch --no-filter`" in clone.agentguard("check", "--history").out
    clone.git("fetch", "--refetch", "--no-filter")
    assert clone.places("S-003", "--history") == ["away/a.py:1"]


def verdicts(repo):
    """What the hook says of the staged change, and then the range, `check` and the push hook of its commit."""
    hook = repo.agentguard("hook")
    repo.commit()
    runs = [hook, repo.agentguard("check", "--range", "HEAD~.."), repo.agentguard("check")]
    return [(run.code, ": S-003" in run.text) for run in (*runs, repo.run("git", "push", "-q", "origin", "main"))]


def accept_all(repo):
    repo.agentguard("allow", "--all", "--reason", "revoked")
    repo.commit()


def test_a_copy_of_an_accepted_file_is_judged_again(pushing):
    accept_all(pushing.stage({"samples/a.py": leak()}))
    assert verdicts(pushing.stage({"app/a.py": leak()})) == [(1, True)] * 4


@pytest.mark.parametrize("content", [leak(), 'url = "postgres://app:' + 'Xk29fjQp1z@db.internal/app"\n'])
def test_an_accepted_finding_follows_its_file(pushing, tmp_path, content):
    assert pushing.stage({"a.py": content}).places("S-003") == ["a.py:1"]
    accept_all(pushing)
    for old, new in (("a.py", "b.py"), ("b.py", "src/c.py")):
        assert verdicts(pushing.stage({old: None, new: content})) == [(0, False)] * 4
    assert "no change" in pushing.agentguard("allow", "--prune").out
    pushing.git("clone", "-q", "--depth=1", pushing.path.as_uri(), tmp_path / "clone")
    assert Repo(tmp_path / "clone").places("S-003") == []


def test_a_finding_that_is_accepted_after_the_rename(pushing):
    pushing.commit({"a.py": leak()})
    pushing.commit({"a.py": None, "b.py": leak()})
    pushing.agentguard("allow", "--all", "--reason", "revoked")
    assert verdicts(pushing.stage()) == [(0, False)] * 4


def test_the_entry_of_a_deleted_file_accepts_no_other(pushing):
    accept_all(pushing.stage({"a.py": leak()}))
    pushing.commit({"a.py": None})
    assert verdicts(pushing.stage({"b.py": leak()})) == [(1, True)] * 4


def test_an_accepted_secret_that_moves_to_another_file_is_not_passed_in_silence(pushing):
    accept_all(pushing.stage({"a.py": leak()}))
    assert verdicts(pushing.stage({"a.py": "", "b.py": leak()})) == [(0, True), (0, True), (1, True), (0, True)]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".agentguard.toml": 'exclude = ["*"]\n', "a.py": leak()}, "excludes `*`"),
        ({".agentguard.toml": '[severity]\nS = "off"\nSEC = "off"\n', "a.py": leak()}, "sets S to off"),
        ({"a.py": leak().rstrip() + "  # agentguard:allow\n"}, "marker excuses S-003 at a.py:1"),
    ],
)
def test_a_push_or_range_that_adds_an_excuse_says_so_once(pushing, files, said):
    pushing.commit(files)
    pushing.commit({"later": ""})
    assert pushing.agentguard("check", "--range", "HEAD~2..").out.count(said) == 1
    assert pushing.run("git", "push", "-q", "origin", "main").text.count(said) == 1
    pushing.commit({"later": "again"})
    assert pushing.run("git", "push", "-q", "origin", "main") == (0, "", "")
