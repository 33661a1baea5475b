"""One finding or error on one line: `path:line: CODE what is wrong`."""

from collections.abc import Iterator

from agentguard.base.model import HARD, INFO, SOFT, IgnoreEdit, Report
from agentguard.report.faults import Fault, printable, unexplained

COLOURS = {HARD: "1;31", SOFT: "33", INFO: "36"}


def fault_line(fault: Fault, colour: bool) -> str:
    finding = fault.finding
    code = paint(printable(fault.result.rule.code), COLOURS[fault.severity], colour)
    handle = paint(f" [{printable(finding.fingerprint)}]", "2", colour) if shows_fingerprint(fault) else ""
    return f"{printable(f'{finding.at}:')} {code} {printable(fault.message)}{handle}"


def shows_fingerprint(fault: Fault) -> bool:
    """Only where a person may need to accept the finding in order to go on."""
    finding = fault.finding
    needs_accepting = fault.severity is HARD or finding.redaction
    return bool(finding.fingerprint and needs_accepting and not isinstance(finding.fix, IgnoreEdit))


def error_lines(report: Report, colour: bool) -> Iterator[str]:
    for result in unexplained(report):
        code = paint(printable(result.rule.code), COLOURS[HARD], colour)
        yield f"{printable(f'{result.root}:')} {code} could not run: {printable(result.message)}"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
