import html
import re

from cmarkgfm import Options, github_flavored_markdown_to_html
from hypothesis import given, settings

from agentguard.report.faults import printable
from agentguard.report.formats import render
from agentguard.report.markdown_text import escaped
from tests.report.samples import CRON, SECRET, fleet, found, hostile_text, report_of, result, saying


def as_github_shows(markdown):
    return github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


def structure(report):
    return [name for name in re.findall(r"<([^\s>/]+)", as_github_shows(render(report, "markdown"))) if name != "code"]


def test_the_verdict_leads_and_each_fault_shows_once():
    shown = render(fleet(), "markdown")
    assert shown.startswith(
        "## agentguard: failed\n\n**2 blocking findings, 2 warnings, 1 suggestion, 1 error** in `agents`"
    )
    assert "| `scout` | **failed** | 2 | 1 |  |\n| `sage` | passed |  | 1 | 1 |" in shown
    assert "- `scout/template.yaml:7`: minute 61 does not exist\n\nRemedy: Correct the expression." in shown
    assert "| `F-009` | `scout` | the rule crashed with KeyError |" in shown
    assert "| `weather` | `servers/weather` | review | 3 | 72.5 |" in shown
    assert shown.count(".env is not ignored") == 1


def test_many_warnings_are_folded_unless_they_block():
    report = report_of(result(CRON, ".", *(found(CRON, "a.yaml", line) for line in range(1, 61))))
    shown = render(report, "markdown")
    assert "<details><summary>60 warnings</summary>" in shown
    assert "10 more for this rule" in shown
    assert "<details>" not in render(report._replace(strict=True), "markdown")


def test_a_huge_report_fits_a_step_summary_and_keeps_what_blocks():
    rules = [CRON._replace(code=f"A-{number}") for number in range(40)]
    results = [result(it, ".", *(found(it, "a", line, "語" * 5000) for line in range(20))) for it in rules]
    shown = render(report_of(*results, result(SECRET, ".", found(SECRET, "leak.md"))), "markdown")
    assert len(shown.encode()) < 1024 * 1024
    assert "`leak.md`" in shown
    assert shown.endswith("</details>\n\nThe rest does not fit in a step summary. The JSON report has it all.\n")


@settings(max_examples=300)
@given(hostile_text.filter(str.strip))
def test_text_adds_no_markup(text):
    assert structure(saying(text)) == structure(saying("a"))


@given(hostile_text)
def test_escaped_text_reads_as_it_was_written(text):
    shown = as_github_shows(f"x {escaped(text)} x").removeprefix("<p>x ").removesuffix(" x</p>\n")
    assert html.unescape(shown).replace("\u200b", "") == printable(text)


def test_nobody_is_mentioned():
    assert "@team" not in as_github_shows(escaped("ask @team"))
