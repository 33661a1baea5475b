import pytest

from tests.support import github_token

LEAK = f'value = "{github_token()}"\n'


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("exclud = []", "unknown key exclud; did you mean exclude?"),
        ("[state]\nstale_afer = 3", "did you mean state.stale_after?"),
        ('[deep]\nbase_url = "http://localhost"', "unknown key deep.base_url"),
        ("[secret]", "unknown key secret"),
        ('exclude = "a"', "exclude must be a list"),
        ('profile = "x"', "profile must be one of"),
        ('[severity]\nS-003 = "loud"', "severity of S-003 must be one of"),
        ('[severity]\nS-0003 = "off"', "did you mean S-003?"),
        ('[state]\npath = "../x"', "must stay inside"),
        ("[state]\nstale_after = true", "whole number"),
        ("a = [", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (b"\n# caf\xe9", ":2: not UTF-8"),
    ],
    ids=range(13),
)
def test_a_bad_config_is_one_line_and_exit_2(repo, content, complaint):
    repo.stage({".agentguard.toml": content})
    for command in ("check", "hook"):
        code, out, err = repo.agentguard(command)
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert ".agentguard.toml" in err
        assert complaint in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exclude(repo, encoding):
    config = '# 设置\r\nexclude = ["fixtures/*", "!fixtures/live.py"]'.encode(encoding)
    repo.write({".agentguard.toml": config, "fixtures/a.py": LEAK, "fixtures/live.py": LEAK})
    assert repo.places("S-003") == ["fixtures/live.py:1"]


def test_a_code_outranks_its_prefix(repo):
    repo.write({".agentguard.toml": '[severity]\nS-003 = "soft"\nS = "off"', "a.py": LEAK})
    (check,) = repo.checks("check", "--select", "S")
    assert (check["status"], check["severity"]) == ("warn", "recommended")


def test_a_warning_can_be_made_to_block(agent):
    agent.write({".agentguard.toml": '[severity]\nS-007 = "HARD"'})
    assert agent.result("S-007")["status"] == "fail"


def test_the_hook_reads_the_staged_config_and_says_when_it_changes(repo):
    repo.stage({"a.py": LEAK}).write({".agentguard.toml": 'exclude = ["a.py"]'})
    assert repo.agentguard("hook").code == 1
    run = repo.stage().agentguard("hook")
    assert (run.code, run.out.splitlines()[0]) == (0, "agentguard: .agentguard.toml changes: it now excludes `a.py`.")


def test_excluding_everything_is_said(repo):
    assert "No files were checked" in repo.write({".agentguard.toml": 'exclude = ["*"]'}).agentguard("check").out
