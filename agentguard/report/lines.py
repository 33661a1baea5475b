"""`path:line: CODE what is wrong`, then the remedy."""

from collections.abc import Iterator, Sequence

from agentguard.base.model import HARD, INFO, SOFT, Report
from agentguard.report.faults import Fault, by_remedy, printable, unexplained

COLOURS = {HARD: "1;31", SOFT: "33", INFO: "36"}


def fault_lines(found: Sequence[Fault], colour: bool) -> Iterator[str]:
    for remedy, group in by_remedy(found):
        for fault in group:
            finding = fault.finding
            code = paint(printable(fault.result.rule.code), COLOURS[fault.severity], colour)
            handle = paint(f" [{printable(finding.fingerprint)}]", "2", colour) if shows_fingerprint(fault) else ""
            yield f"{printable(f'{finding.at}:')} {code} {printable(fault.message)}{handle}"
        if remedy:
            yield f"  {printable(remedy)}"


def shows_fingerprint(fault: Fault) -> bool:
    """Only where a person may need to accept the finding in order to go on."""
    return bool(
        fault.finding.fingerprint and not fault.finding.fix and (fault.severity is HARD or fault.finding.redaction)
    )


def error_lines(report: Report, colour: bool) -> Iterator[str]:
    for result in unexplained(report):
        code = paint(printable(result.rule.code), COLOURS[HARD], colour)
        yield f"{printable(f'{result.root}:')} {code} could not run: {printable(result.message)}"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
