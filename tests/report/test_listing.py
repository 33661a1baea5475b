"""Text gives one line to a cause and a few to a rule, and says how to see the rest."""

import re
import shlex

from agentguard.base.model import HARD
from agentguard.report import text
from tests.report.samples import CRON, SECRET, found, report_of, result
from tests.support import github_token


def listed(rule, findings):
    shown = text.render(report_of(result(rule, ".", *findings)), command="agentguard check").splitlines()
    return [line for line in shown if rule.code in line or "--verbose" in line]


def test_findings_with_one_cause_share_a_line():
    reached = [found(CRON, "server.py", 4, f"tool {number} reaches it", fault="call") for number in range(2)]
    assert listed(CRON, reached) == [
        "server.py:4: A-002 tool 0 reaches it (and 1 more on this line)",
        "`agentguard check --verbose` lists every finding.",
    ]


def test_two_faults_on_one_line_stay_apart_and_a_dozen_do_not():
    faults = [found(CRON, "a.json", 1, f"fault {number}") for number in range(12)]
    assert listed(CRON, faults[:2]) == ["a.json:1: A-002 fault 0", "a.json:1: A-002 fault 1"]
    assert listed(CRON, faults)[0] == "a.json:1: A-002 fault 0 (and 11 more on this line)"


def test_warnings_past_the_first_few_are_counted():
    lines = listed(CRON, [found(CRON, f"{number:02}.yaml", 1) for number in range(20)])
    assert (len(lines), lines[5]) == (7, "... and 15 more of A-002, in 15 files")


def test_one_more_than_fits_is_shown_rather_than_counted():
    assert len(listed(CRON, [found(CRON, f"{number}.yaml", 1) for number in range(6)])) == 6


def test_every_blocking_file_is_named():
    crowded = [found(SECRET, "a.py", line, severity=HARD) for line in range(1, 30)]
    others = [found(SECRET, f"z{number:02}.py", 1) for number in range(40)]
    shown = "\n".join(listed(SECRET, crowded + others))
    assert all(finding.at.path in shown for finding in others)
    assert shown.count("a.py:") == 1


def test_the_printed_command_lists_them_all_and_so_does_json(repo):
    repo.stage({f"odd folder/{number}.py": f'value = "{github_token(number)}"\n' for number in range(12)})
    for arguments in (["hook"], ["check", "odd folder", "--select", "S"]):
        brief = repo.agentguard(*arguments).out
        assert brief.count(": S-003 ") == 5
        command = shlex.split(re.search(r"`agentguard (.*--verbose)`", brief)[1])
        assert repo.agentguard(*command).out.count(": S-003 ") == 12
    assert len(repo.findings("S-003")) == 12


def test_the_summary_counts_rules_that_could_not_run_but_not_those_that_do_not_apply(agent):
    assert re.search(r"\d+ checks passed\)\.", agent.agentguard("check").out)
    assert re.search(
        r"checks passed, \d+ not run\)\.", agent.write({"template.yaml": "name: [\n"}).agentguard("check").out
    )
