from hypothesis import given

from agentguard.base.model import Result, Status
from agentguard.report.formats import render
from tests.report.samples import CRON, SECRET, fleet, found, hostile_text, report_of, result, saying


def test_layout():
    report = fleet()
    fingerprint = report.results[0].findings[0].fingerprint
    assert render(report, "text").splitlines() == [
        "scout: F-009 could not run: the rule crashed with KeyError",
        "",
        "Blocking:",
        f"scout/CLAUDE.md:12: S-003 GitHub token (commit c0ffeec0ff) [{fingerprint}]",
        "  Rotate it.",
        "scout/.gitignore: S-001 .env is not ignored",
        "  Run `agentguard fix`.",
        "",
        "Warnings:",
        "sage/template.yaml:9: A-002 hour 25 does not exist",
        "scout/template.yaml:7: A-002 minute 61 does not exist",
        "  Correct the expression.",
        "",
        "Suggestions:",
        "sage/README.md: F-009 is missing",
        "  Write one.",
        "",
        "Scanned 3 commits.",
        "Failed: 2 blocking findings, 2 warnings, 1 suggestion, 1 error (profile trinity, 2 agents; 2 checks passed).",
        "`agentguard fix` repairs 1 of the findings. `agentguard explain CODE` says why a rule exists.",
    ]


def test_a_long_report_ends_with_each_agent_and_what_blocks():
    warnings = [found(CRON, "sage/template.yaml", line) for line in range(1, 60)]
    report = report_of(result(CRON, "sage", *warnings), result(SECRET, "scout", found(SECRET, "scout/a")))
    ending = render(report, "text").splitlines()[-6:]
    assert ending[:3] == [
        "Result  Blocking  Warnings  Suggestions  Folder",
        "failed         1         -            -  scout",
        "passed         -        59            -  sage",
    ]
    assert "at the top: S-003" in ending[-1]


def test_a_check_without_findings_is_shown_by_its_status():
    report = report_of(Result(CRON, ".", Status.FAIL, "down"), Result(SECRET, ".", Status.WARN, "slow"))
    shown = render(report, "text")
    assert "Blocking:\n.: A-002 down\n" in shown
    assert "Warnings:\n.: S-003 slow\n" in shown


@given(hostile_text)
def test_text_drives_neither_a_terminal_nor_a_runner(text):
    lines = render(saying(text), "text").split("\n")
    assert len(lines) == len(render(saying("a"), "text").split("\n"))
    assert all(line.isprintable() and not line.lstrip().startswith("::") and "##[" not in line for line in lines)
