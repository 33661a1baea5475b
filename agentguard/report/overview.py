"""A report at a glance, in the words that every format uses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from agentguard.base.model import GENERIC, HARD, INFO, NOT_RUN, SOFT, Report, Result, Rule, Severity, Status
from agentguard.base.wording import counted
from agentguard.report.faults import Fault, unexplained

HEADINGS = {HARD: "Blocking", SOFT: "Warnings", INFO: "Suggestions"}
NOUNS = {HARD: "blocking finding", SOFT: "warning", INFO: "suggestion"}


class Standing(NamedTuple):
    """How one agent, or one repository's top folder, fares."""

    root: str
    failed: bool
    counts: Counter[Severity]


def verdict(report: Report, found: Sequence[Fault]) -> str:
    if not report.failed:
        return "Passed"
    only_strictly = report.strict and not any(fault.severity is HARD for fault in found)
    return "Failed under --strict" if only_strictly else "Failed"


def tally(found: Iterable[Fault], errors: int = 0) -> str:
    levels = Counter(fault.severity for fault in found)
    amounts = {noun: levels[severity] for severity, noun in NOUNS.items()} | {"error": errors}
    return ", ".join(counted(number, noun) for noun, number in amounts.items() if number) or "no findings"


def profile(report: Report) -> str:
    agents = [name for name in report.profiles.values() if name != GENERIC]
    return f"profile {agents[0]}, {counted(len(agents), 'agent')}" if agents else f"profile {GENERIC}"


def coverage(report: Report) -> str:
    """A rule that does not apply is not counted, since nothing went unchecked."""
    passed = sum(result.status is Status.PASS for result in report.results)
    unrun = sum(map(was_not_run, report.results))
    return f"{profile(report)}; {counted(passed, 'check')} passed" + (f", {unrun:,} not run" if unrun else "")


def was_not_run(result: Result) -> bool:
    """Whether a rule was skipped although it applies."""
    return result.status is Status.SKIP and result.facts.get(NOT_RUN) is True


def closing_line(report: Report, found: Sequence[Fault]) -> str:
    return f"{verdict(report, found)}: {tally(found, len(unexplained(report)))} ({coverage(report)})."


def standings(report: Report, found: Iterable[Fault]) -> list[Standing]:
    """Those that failed come first."""
    counts: dict[str, Counter[Severity]] = {result.root: Counter() for result in report.results}
    for fault in found:
        counts[fault.result.root][fault.severity] += 1
    failed = {result.root for result in report.results if result.status in (Status.FAIL, Status.ERROR)}
    rows = (Standing(root, root in failed, levels) for root, levels in counts.items())
    return sorted(rows, key=lambda row: (not row.failed, row.root))


def expectation(rule: Rule) -> str:
    """A title says what should hold, and alone above a finding would seem to deny it. Other tools give no title."""
    return "" if rule.title in ("", rule.code) else f"Expected: {rule.title}"


def by_rule(found: Iterable[Fault]) -> list[tuple[Rule, list[Fault]]]:
    """Runs of faults that share a rule and a severity."""
    runs = (list(run) for _, run in groupby(found, key=lambda fault: (fault.severity, fault.result.rule.code)))
    return [(run[0].result.rule, run) for run in runs]


def quiet_results(report: Report) -> list[Result]:
    return [result for result in report.results if result.status in (Status.PASS, Status.SKIP)]


def clipped(text: str, most: int = 1000) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
