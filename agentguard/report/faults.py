"""What the formats for people share: one entry for each fault, and text that stays text."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from agentguard.base.model import HARD, SOFT, UNREADABLE, Finding, Location, Report, Result, Severity, Status


class Fault(NamedTuple):
    result: Result
    finding: Finding

    @property
    def severity(self) -> Severity:
        return self.finding.severity or self.result.rule.severity

    @property
    def message(self) -> str:
        commit = self.finding.commit
        return self.finding.message + (f" (commit {commit[:10]})" if commit else "")


def faults(report: Report) -> list[Fault]:
    """Worst first, then by rule. Where two rules report one fault, only the more severe is kept."""
    owners: dict[tuple[str, str], str] = {}
    kept = []
    for fault in all_faults(report):
        name, code = fault.finding.fault, fault.result.rule.code
        if not name or owners.setdefault((fault.finding.at.path, name), code) == code:
            kept.append(fault)
    return kept


def all_faults(report: Report) -> list[Fault]:
    order: dict[str, int] = {}
    for result in report.results:
        order.setdefault(result.rule.code, len(order))
    everything = [Fault(result, finding) for result in report.results for finding in _findings(result, report.strict)]
    # Merged reports can hold one finding twice, since `check` and `doctor` share some rules.
    distinct = {
        (fault.result.rule.id, fault.result.root, fault.finding.at, fault.message, fault.finding.fingerprint): fault
        for fault in everything
    }
    return sorted(
        distinct.values(), key=lambda fault: (-fault.severity, order[fault.result.rule.code], fault.finding.at)
    )


def _findings(result: Result, strict: bool) -> Iterator[Finding]:
    """A check that warns or fails without naming a place, as a service probe does, is a finding at its root."""
    yield from result.findings
    if not result.findings and result.status in (Status.WARN, Status.FAIL):
        if result.status is Status.WARN:
            severity = min(result.rule.severity, SOFT)
        else:
            severity = max(result.rule.severity, SOFT if strict else HARD)
        yield Finding(Location(result.root), result.message, result.rule.remedy, severity=severity)


def unexplained(report: Report) -> list[Result]:
    """Errors that no finding accounts for, such as a crashed rule."""
    return [
        result
        for result in report.results
        if result.status is Status.ERROR and not (result.findings and result.findings[0].fault == UNREADABLE)
    ]


def printable(text: str) -> str:
    """Spell out what would let a repository drive the terminal or a CI runner, or hide text from the reader."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    if text.lstrip().startswith("::"):
        text = text.replace(":", r"\x3a", 1)
    return text.replace("##[", r"##\x5b").replace("##vso[", r"##vso\x5b")


def by_remedy(found: Iterable[Fault]) -> list[tuple[str, list[Fault]]]:
    """Runs of faults that share a remedy, which is then given once."""
    return [(remedy, list(run)) for remedy, run in groupby(found, key=lambda fault: fault.finding.remedy)]
