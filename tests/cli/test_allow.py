import json

import pytest

from tests.support import github_token

BASELINE = ".agentguard-baseline.json"
TOKEN = github_token()


def entries(repo):
    return json.loads(repo.read(BASELINE))["allowed"]


def allow_first(repo, *arguments):
    fingerprint = repo.findings("S-003", *arguments)[0]["fingerprint"]
    assert repo.agentguard("allow", fingerprint, "--reason", f"revoked {TOKEN}").code == 0
    return fingerprint


def test_an_allowed_secret_may_move_but_a_new_one_on_its_line_blocks(repo):
    allow_first(repo.stage({"a.py": f"a = '{TOKEN}'\n"}))
    assert repo.agentguard("hook").code == 1
    assert repo.stage().agentguard("hook") == (0, f"agentguard: This commit changes {BASELINE}.\n", "")
    assert TOKEN not in repo.read(BASELINE)
    assert repo.stage({"a.py": f"\n\nb = '{TOKEN}'\n"}).agentguard("hook").code == 0
    assert repo.stage({"a.py": f"a = '{TOKEN}', '{github_token(1)}'\n"}).agentguard("hook").code == 1


def test_all_is_sorted_and_repeatable(agent):
    agent.write({"b.py": TOKEN, "a.py": TOKEN, "CLAUDE.md": None})
    agent.agentguard("allow", "--all")
    paths = [entry["path"] for entry in entries(agent)]
    assert paths == sorted(paths)
    assert {tuple(entry) for entry in entries(agent)} == {("path", "code", "fingerprint", "reason")}
    assert agent.agentguard("check", "--strict").code == 0
    assert agent.agentguard("allow", "--all").out == "The baseline needs no change.\n"


def test_prune_drops_only_what_is_gone(repo):
    repo.commit({"old.py": TOKEN})
    repo.commit({"old.py": None})
    allow_first(repo, "--history")
    repo.write({"a.py": TOKEN, "b.py": TOKEN}).agentguard("allow", "--all")
    assert "Dropped S-003 in a.py" in repo.write({"a.py": None}).agentguard("allow", "--prune").out
    assert [entry["path"] for entry in entries(repo)] == ["b.py", "old.py"]
    assert repo.agentguard("check", "--history").code == 0


@pytest.mark.parametrize(
    "arguments", [[], ["0" * 16], ["0" * 16, "--reason", "x"], [TOKEN, "--reason", "x"]], ids=range(4)
)
def test_bad_usage_writes_nothing(repo, arguments):
    run = repo.agentguard("allow", *arguments)
    assert run.code == 2
    assert TOKEN not in run.text
    assert not (repo.path / BASELINE).exists()


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"version": 2, "allowed": []}', '{"version": 1, "allowed": [1]}', b"\xff"]
)
def test_a_broken_baseline_is_named_and_kept(repo, content):
    repo.write({BASELINE: content, "a.py": TOKEN})
    before = (repo.path / BASELINE).read_bytes()
    for arguments in (["check"], ["allow", "--all"]):
        run = repo.agentguard(*arguments)
        assert run.code == 2
        assert BASELINE in run.err
    assert (repo.path / BASELINE).read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows(repo, encoding):
    allow_first(repo.write({"a.py": TOKEN}))
    assert repo.write({BASELINE: repo.read(BASELINE).replace("\n", "\r\n").encode(encoding)}).places("S-003") == []


def test_a_finding_that_only_the_hook_sees(agent):
    (finding,) = agent.stage({"template.yaml": None}).findings("F-001", command="hook")
    assert agent.agentguard("allow", finding["fingerprint"], "--reason", "no longer deployed").code == 0
    assert agent.stage().agentguard("hook").code == 0
