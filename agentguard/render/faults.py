"""What the formats for people share: one entry for each fault, and text that stays text."""

from typing import NamedTuple

from agentguard.model import Finding, Report, Result, Severity, Status


class Fault(NamedTuple):
    result: Result
    finding: Finding

    @property
    def severity(self) -> Severity:
        return self.finding.severity or self.result.rule.severity


def faults(report: Report) -> list[Fault]:
    """Worst first, then by rule. Where two rules report one fault, only the more severe is kept."""
    order: dict[str, int] = {}
    for result in report.results:
        order.setdefault(result.rule.code, len(order))
    everything = [Fault(result, finding) for result in report.results for finding in result.findings]
    everything.sort(key=lambda fault: (-fault.severity, order[fault.result.rule.code], fault.finding.at))
    owners: dict[tuple[str, str], str] = {}
    return [
        fault
        for fault in everything
        if not (name := fault.finding.fault)
        or owners.setdefault((fault.finding.at.path, name), fault.result.rule.code) == fault.result.rule.code
    ]


def unexplained(report: Report) -> list[Result]:
    """Results that block although no finding of theirs does, such as a crashed rule."""
    return [
        result
        for result in report.results
        if result.status in (Status.ERROR, Status.FAIL)
        and (not result.findings or (result.status is Status.ERROR and result.findings[0].fault != "unreadable"))
    ]


def printable(text: str) -> str:
    """Spell out control, invisible and undecodable characters, so that a repository cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
