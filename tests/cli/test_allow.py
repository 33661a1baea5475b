import json
import subprocess
from hashlib import blake2b
from itertools import combinations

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
    run = repo.stage().agentguard("hook")
    assert (run.code, f"{BASELINE} changes: it now accepts 1 more finding" in run.out) == (0, True)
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
    assert sorted(entry["path"] for entry in entries(repo)) == ["b.py", "old.py"]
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


SERVER = """from mcp.server.fastmcp import FastMCP
mcp = FastMCP("notes")
DB_PASSWORD = "{}"
mcp.run()
"""
PASSWORD = "Maple!" + "4827x"


def test_one_fingerprint_accepts_a_secret_for_every_rule_that_sees_it(repo):
    repo.stage({"server.py": SERVER.format(PASSWORD)})
    (fingerprint,) = {it["fingerprint"] for code in ("S-003", "AF-004", "MCP-019") for it in repo.findings(code)}
    assert fingerprint in repo.agentguard("hook").text
    repo.agentguard("allow", fingerprint, "--reason", "a throwaway")
    assert [entry["code"] for entry in entries(repo)] == ["S-003"]
    assert repo.stage().agentguard("hook").code == 0
    assert repo.findings("AF-004") == repo.findings("MCP-019") == []


@pytest.mark.parametrize(
    ("code", "path", "line", "is_whole_line"),
    [
        ("AF-004", "server.py", SERVER.format(PASSWORD), False),
        ("K-004", ".env.example", f"DB_PASSWORD={PASSWORD}", False),
        ("LD-014", "CLAUDE.md", f'Set\u202e DB_PASSWORD="{PASSWORD}"', True),
    ],
    ids=["server", "example", "quoted line"],
)
def test_no_rule_stores_a_fast_digest_of_a_password_but_an_old_one_counts(agent, code, path, line, is_whole_line):
    content = line if is_whole_line else PASSWORD
    fast = blake2b(f"{code}\0{path}\0{content}".encode(), digest_size=8).hexdigest()
    assert agent.write({path: line + "\n"}).agentguard("allow", "--all", "--select", code).code == 0
    assert len(entries(agent)) == 1
    assert fast not in agent.read(BASELINE)
    old = {"path": path, "code": code, "fingerprint": fast, "reason": "old"}
    assert agent.write({BASELINE: json.dumps({"version": 1, "allowed": [old]})}).findings(code) == []
    assert agent.agentguard("allow", "--all", "--prune", "--select", code).out == "The baseline needs no change.\n"


@pytest.mark.parametrize("place", ["repo", "folder"])
def test_concurrent_calls_lose_no_entry(request, place):
    top = request.getfixturevalue(place).write({f"{number}.py": TOKEN for number in range(4)})
    fingerprints = {finding["fingerprint"] for finding in top.findings("S-003")}
    command = ["agentguard", "allow", "--select", "S-003", "--reason", "a sample"]
    calls = [subprocess.Popen([*command, fingerprint], cwd=top.path) for fingerprint in fingerprints]
    assert [call.wait() for call in calls] == [0] * 4
    assert {entry["fingerprint"] for entry in entries(top)} == fingerprints
    assert not list(top.path.glob("*lock*"))


def accept_on_a_branch(repo, name):
    repo.git("switch", "-qc", name, "main")
    repo.write({f"{name}.py": TOKEN}).agentguard("allow", "--all", "--select", "S-003")
    repo.commit()


def test_branches_that_accept_neighbouring_files_usually_merge(repo):
    repo.write({f"old{number}.py": TOKEN for number in range(8)}).agentguard("allow", "--all")
    repo.commit()
    names = [f"new{number}" for number in range(5)]
    for name in names:
        accept_on_a_branch(repo, name)
    merged = []
    for one, other in combinations(names, 2):
        repo.git("switch", "-q", "--detach", one)
        if repo.run("git", "merge", "--no-edit", other).code == 0:
            merged.append(len(entries(repo)))
        repo.git("reset", "-q", "--hard")
    assert len(merged) >= 7
    assert set(merged) == {10}


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_prune_resolves_a_conflict(repo, style):
    accept_on_a_branch(repo, "one")
    accept_on_a_branch(repo, "two")
    assert repo.run("git", "-c", f"merge.conflictStyle={style}", "merge", "one").code == 1
    assert "agentguard allow --prune" in repo.agentguard("check").err
    assert repo.agentguard("allow", "--prune").code == 0
    assert sorted(entry["path"] for entry in entries(repo)) == ["one.py", "two.py"]
    assert repo.stage().agentguard("hook").code == 0
