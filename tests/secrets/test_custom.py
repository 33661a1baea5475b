import signal

import pytest

from agentguard.secrets import custom


def configured(folder, regex, text, keywords=()):
    config = f"[[secrets.patterns]]\nname = 'Acme ticket'\nregex = '{regex}'\nkeywords = {list(keywords)}\n"
    return folder.write({".agentguard.toml": config, "notes.md": text})


def test_a_pattern_blocks_under_its_name_and_is_not_printed(folder):
    configured(folder, r"acme-(?P<secret>\d{6})", "é\nacme-12\nacme-481516\n", ["ACME"])
    (finding,) = folder.findings("S-003")
    assert (finding["line"], finding["message"]) == (3, "Acme ticket")
    assert "481516" not in folder.agentguard("check").text


def test_a_pattern_runs_only_where_a_keyword_is(folder):
    assert configured(folder, r"\d{6}", "481516\n", ["billing"]).places("S-003") == []


@pytest.mark.parametrize(("regex", "cause"), [("acme(", "not a valid"), ("(a+)+$", "repeats a"), ("a*", "empty text")])
def test_a_bad_pattern_is_named(folder, regex, cause):
    run = configured(folder, regex, "hello\n").agentguard("check")
    assert run.code == 2
    assert "Acme ticket" in run.err
    assert cause in run.err


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="only POSIX can interrupt a pattern")
def test_a_runaway_pattern_is_stopped(folder, monkeypatch):
    monkeypatch.setattr(custom, "_CPU_SECONDS", 0.1)
    run = configured(folder, "(a|aa)+$", "a" * 80 + "!").agentguard("check")
    assert run.code == 2
    assert '"Acme ticket" ran for over' in run.err
