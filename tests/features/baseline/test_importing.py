"""`allow --import` carries over what gitleaks and detect-secrets accept, and nothing more."""

import hashlib
import json

import pytest

from tests.support import github_token

BASELINE = ".agentguard-baseline.json"
FIRST, SECOND = github_token(), github_token(1)


def leak(token=FIRST):
    return f'value = "{token}"\n'


def imported(repo, files, *options):
    run = repo.write(files).agentguard("allow", "--import", *options)
    assert run.code == 0, run.text
    return run.out


def recorded(value, line, **more):
    entry = {"type": "Any", "hashed_secret": hashlib.sha1(value.encode()).hexdigest(), "line_number": line, **more}
    return {".secrets.baseline": json.dumps({"version": "1.5.0", "results": {"a.py": [entry]}}, indent=2)}


@pytest.mark.parametrize("saved", ["{}\n", "\ufeff{}\r\n", "./{}"])
def test_a_fingerprint_accepts_the_secret_on_its_line_only(repo, saved):
    repo.commit({"a.py": leak() + leak(SECOND)})
    assert "Accepted 1 finding" in imported(repo, {".gitleaksignore": saved.format("a.py:github-pat:2")})
    assert repo.places("S-003") == ["a.py:1"]
    assert "needs no change" in imported(repo, {})


def test_the_comment_above_a_fingerprint_is_its_reason(repo):
    imported(repo, {"a.py": leak(), ".gitleaksignore": "# revoked in May\na.py:generic-api-key:1\n"})
    assert json.loads(repo.read(BASELINE))["allowed"][0]["reason"] == "imported from .gitleaksignore: revoked in May"


@pytest.mark.parametrize("now", [f"\n\n{leak()}", "x = 1\n"])
def test_a_fingerprint_with_a_commit_is_read_at_that_commit(repo, now):
    commit = repo.commit({"a.py": leak()})
    repo.commit({"a.py": now})
    imported(repo, {".gitleaksignore": f"{commit}:a.py:github-pat:1\n"})
    repo.agentguard("allow", "--prune")
    assert repo.agentguard("check").code == repo.agentguard("check", "--history").code == 0


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("a.py:aws-access-token:1", "holds another secret"),
        ("a.py:github-pat:7", "finds no secret there"),
        ("gone.py:github-pat:1", "no such file"),
        ("../a.py:github-pat:1", "no such file"),
        (f"{'1' * 40}:a.py:github-pat:1", "not in this clone"),
        ("a.py", "not a fingerprint"),
    ],
)
def test_a_fingerprint_that_cannot_be_carried_over_is_named(repo, line, why):
    said = imported(repo, {"a.py": leak(), ".gitleaksignore": f"\n{line}\n"})
    assert "Not carried over:\n  .gitleaksignore:2: " in said and why in said
    assert repo.places("S-003") == ["a.py:1"]


@pytest.mark.parametrize(
    "config",
    [
        "[allowlist]\npaths = ['''^docs/.*\\.py\\z''']",
        "[[allowlists]]\npaths = ['(?i)DOCS/']\ntargetRules = ['github-pat']",
        "[[rules]]\nid = 'github-pat'\n[[rules.allowlists]]\npaths = ['docs/']",
    ],
)
def test_a_path_allowlist_accepts_what_is_there_today(repo, config):
    said = imported(repo, {"docs/a.py": leak(), "b.py": leak(), ".gitleaks.toml": config})
    assert "`exclude`" in said
    assert repo.write({"docs/c.py": leak()}).places("S-003") == ["b.py:1", "docs/c.py:1"]


@pytest.mark.parametrize(
    ("config", "why"),
    [
        ("[[allowlists]]\npaths = ['a']\nregexes = ['x']\ncondition = 'AND'", "together with another condition"),
        ("[allowlist]\nstopwords = ['x']", "only allowlists of paths"),
        ("[allowlist]\npaths = ['[[:alpha:]]']", "cannot be run"),
        ("[allowlist]\npaths = ['(a']", "cannot be run"),
        ("[[rules]]\nid = 'acme'\nregex = 'acme_x'", "secrets.patterns"),
        ("[[rules]]\nid = 'generic-api-key'\n[rules.allowlist]\npaths = ['a']", "needs no change"),
    ],
)
def test_other_allowlists_accept_nothing(repo, config, why):
    assert why in imported(repo, {"a.py": leak(), ".gitleaks.toml": config})
    assert repo.places("S-003") == ["a.py:1"]


def test_with_history_a_path_allowlist_covers_old_commits(repo):
    repo.commit({"docs/a.py": leak()})
    repo.commit({"docs/a.py": None})
    imported(repo, {".gitleaks.toml": "[allowlist]\npaths = ['docs/']"}, "--history")
    assert repo.agentguard("check", "--history").code == 0


@pytest.mark.parametrize(
    ("baseline", "left"),
    [
        (recorded(SECOND, 9), ["a.py:1"]),  # the value, which has moved since
        (recorded("ghp", 2), ["a.py:1"]),  # only the prefix, as the GitHub detector records
        (recorded("ghp", 9), ["a.py:1", "a.py:2"]),
        (recorded(github_token(2), 2), ["a.py:1", "a.py:2"]),
        (recorded(SECOND, 2, is_secret=True), ["a.py:1", "a.py:2"]),
    ],
)
def test_an_entry_of_detect_secrets_accepts_what_it_hashed(repo, baseline, left):
    imported(repo, {"a.py": leak() + leak(SECOND), **baseline})
    assert repo.places("S-003,SEC") == left


@pytest.mark.parametrize(
    "files", [{}, {".gitleaks.toml": "[allow"}, {".secrets.baseline": "{"}, {".secrets.baseline": '{"results": [1]}'}]
)
def test_a_file_that_is_missing_or_broken_is_named(repo, files):
    run = repo.write({"a.py": leak(), **files}).agentguard("allow", "--import")
    assert (run.code, next(iter(files), ".gitleaksignore") in run.err) == (2, True)
    assert not (repo.path / BASELINE).exists()


def test_check_mentions_the_import_only_when_a_secret_fails_it(repo):
    assert "--import" not in repo.write({"a.py": leak()}).agentguard("check").out
    assert "allow --import" in repo.write({".gitleaksignore": ""}).agentguard("check").out
    assert "--import" not in repo.write({"a.py": None, ".gitignore": ""}).agentguard("check").out
