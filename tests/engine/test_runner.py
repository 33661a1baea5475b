import re

import pytest

from agentguard.base.errors import GitError, NotRun
from agentguard.engine.catalog import catalog
from agentguard.engine.declare import DECLARED
from tests.support import MANIFEST, github_token

TOKEN = github_token()
LEAK = f'value = "{TOKEN}"\n'


def sabotage(monkeypatch, code, error):
    def judge(_subject):
        raise error

    catalog()
    judge.__module__ = DECLARED[code].judge.__module__
    monkeypatch.setitem(DECLARED, code, DECLARED[code]._replace(judge=judge))


def test_every_rule_is_described():
    rules = [check.rule for check in catalog()]
    assert len({rule.id for rule in rules}) == len(rules)
    for rule in rules:
        assert re.fullmatch(r"[A-Z]+-\d{3}", rule.code)
        assert re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", rule.id), rule.code
        assert rule.title and rule.explanation and rule.remedy, rule.code


def test_a_crashed_rule_blocks_by_name_and_the_others_still_run(repo, monkeypatch):
    sabotage(monkeypatch, "S-001", KeyError(TOKEN))
    run = repo.stage({"a.py": LEAK}).agentguard("hook")
    assert run.code == 1
    assert "S-001 could not run: the rule crashed with KeyError" in run.out
    assert "a.py:1: S-003" in run.out
    assert TOKEN not in run.text


def test_a_failing_git_call_blocks(repo, monkeypatch):
    sabotage(monkeypatch, "S-001", GitError("git cat-file failed: bad object"))
    run = repo.agentguard("hook")
    assert run.code == 1
    assert "bad object" in run.out


def test_a_rule_that_could_not_run_fails_only_under_strict(repo, monkeypatch):
    sabotage(monkeypatch, "S-001", NotRun("no time"))
    assert repo.result("S-001")["status"] == "skip"
    assert repo.result("S-001", "--strict")["status"] == "error"


def test_unreadable_input_to_a_hard_rule_blocks(repo):
    repo.stage({"a.py": "x = 1\n"})
    blob = repo.git("rev-parse", ":a.py")
    lost = repo.path / ".git/objects" / blob[:2] / blob[2:]
    lost.chmod(0o600)
    lost.unlink()
    assert repo.result("S-003", command="hook")["status"] == "error"
    assert repo.agentguard("hook").out.count("a.py: ") == 1


def test_strict_fails_on_warnings(agent):
    assert agent.agentguard("check", "--select", "S-007").code == 0
    assert agent.agentguard("check", "--select", "S-007", "--strict").code == 1


def test_a_prefix_names_one_family(repo):
    codes = {check["evidence"]["code"] for check in repo.checks("check", "--select", "s", "--ignore", "S-003,S-009")}
    assert "S-001" in codes
    assert not codes & {"S-003", "S-009", "SEC-001"}


def test_a_marker_excuses_its_own_line_only(agent):
    agent.write({"template.yaml": f"{MANIFEST}name: again\n# agentguard:allow\n"})
    assert agent.places("T-001") == ["template.yaml:6"]
    agent.write({"template.yaml": f"{MANIFEST}name: again  # agentguard:allow\n"})
    assert agent.result("T-001")["evidence"]["allowed"] == 1


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_secret_that_a_message_would_quote_is_redacted(agent, form):
    agent.write({"template.yaml": f"{MANIFEST}{TOKEN}: 1\n{TOKEN}: 2\n", f"{TOKEN}.txt": LEAK})
    run = agent.agentguard("check", "--format", form)
    assert "appears twice" in run.out
    assert TOKEN not in run.text


def test_a_fingerprint_follows_content_not_lines(repo):
    def fingerprint(content):
        return repo.write({"a.py": content}).findings("S-003")[0]["fingerprint"]

    assert fingerprint(LEAK) == fingerprint("\n\n" + LEAK) != fingerprint(LEAK.replace(TOKEN, github_token(1)))
