"""What the hook tells a person in a hurry: what is wrong, where, and the next step. A clean commit gets nothing."""

from collections.abc import Iterator, Sequence

from agentguard.base import markers
from agentguard.base.model import HARD, SOFT, Report
from agentguard.base.wording import counted
from agentguard.report import excuses
from agentguard.report.faults import Fault, faults, printable, unexplained
from agentguard.report.lines import error_lines, fault_lines, paint, shows_fingerprint

_MOST_BLOCKING, _MOST_WARNINGS = 20, 5
_FULL_LIST = {"commit": "check --staged", "run": "check", "range": "check --range A..B", "push": "check --history"}


def render(report: Report, action: str = "commit", colour: bool = False, repair_steps: Sequence[str] = ()) -> str:
    """`repair_steps` says what the hook did about the findings that have a fix, in place of their remedy."""
    found = faults(report)
    blocking = [fault for fault in found if fault.severity >= (SOFT if report.strict else HARD)]
    warnings = [fault for fault in found if fault.severity is SOFT]
    lines: list[str] = []
    if report.failed:
        lines.append(paint(f"agentguard: {action} blocked", "1;31", colour))
        lines.extend(_blocking_lines(report, blocking, action, colour, repair_steps))
    elif warnings:
        lines.append(paint(f"agentguard: {counted(len(warnings), 'warning')}, not blocking", "33", colour))
        lines.extend(_first(warnings, _MOST_WARNINGS, action, colour))
    notes = [*report.notes, *excuses.summary(report)] if lines or report.notes else []
    lines.extend(f"agentguard: {printable(note)}" for note in notes)
    return "".join(f"{line}\n" for line in lines)


def _blocking_lines(
    report: Report, found: Sequence[Fault], action: str, colour: bool, steps: Sequence[str]
) -> Iterator[str]:
    repaired = [Fault(result, finding._replace(remedy="")) for result, finding in found if steps and finding.fix]
    manual = [fault for fault in found if not (steps and fault.finding.fix)]
    yield from _first(manual, _MOST_BLOCKING, action, colour)
    yield from _first(repaired, _MOST_BLOCKING, action, colour)
    yield from (f"  {printable(step)}" for step in steps)
    if unexplained(report):
        yield from error_lines(report, colour)
        yield '  To go on without a rule, set it to "off" under [severity] in .agentguard.toml.'
    if acceptable := [fault.finding for fault in manual if shows_fingerprint(fault)]:
        handle = acceptable[0].fingerprint if len(acceptable) == 1 else "FINGERPRINT"
        on_line = all(found.at.line and not found.commit and markers.fits_in(found.at.path) for found in acceptable)
        comment = f"Put {markers.MARKER} in a comment on that line, or run" if on_line else "Run"
        yield f'False alarm? {comment}: agentguard allow {handle} --reason "why"'
        if action in ("push", "range"):
            yield "  Then commit the baseline that it writes."


def _first(found: Sequence[Fault], most: int, action: str, colour: bool) -> Iterator[str]:
    yield from fault_lines(found[:most], colour)
    if len(found) > most:
        yield f"... and {len(found) - most:,} more; `agentguard {_FULL_LIST[action]}` lists them all."
