"""What the hook tells a person in a hurry: what is wrong, where, and the next step. A clean commit gets nothing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentguard.base import markers
from agentguard.base.model import HARD, SOFT, IgnoreEdit, Report
from agentguard.base.wording import counted
from agentguard.report import excuses
from agentguard.report.faults import Fault, faults, printable, unexplained
from agentguard.report.lines import error_lines, paint, shows_fingerprint
from agentguard.report.listing import MOST_FOR_A_RULE, Listing, full_list_hint
from agentguard.report.overview import clipped

_MOST_WARNINGS_FOR_A_RULE = 3
_LONGEST_CAUSE = 100


class Occasion(NamedTuple):
    action: str  # commit, push, range or run
    command: str  # one that checks the same files, to which --verbose can be added
    verbose: bool = False
    repair_steps: Sequence[str] = ()  # what the hook did about the findings that have a fix, in place of their remedy


def render(report: Report, occasion: Occasion, colour: bool = False) -> str:
    found, threshold = faults(report), SOFT if report.strict else HARD
    most = MOST_FOR_A_RULE if report.failed else _MOST_WARNINGS_FOR_A_RULE
    listing = Listing(colour, None if occasion.verbose else most, threshold)
    lines: list[str] = []
    if report.failed:
        blocking = [fault for fault in found if fault.severity >= threshold]
        lines.append(paint(f"agentguard: {occasion.action} blocked", "1;31", colour) + _cause(report, blocking))
        lines.extend(_blocking_lines(report, blocking, occasion, listing, colour))
    elif warnings := [fault for fault in found if fault.severity is SOFT]:
        lines.append(paint(f"agentguard: {counted(len(warnings), 'warning')}, not blocking", "33", colour))
        lines.extend(listing.lines(warnings))
    if listing.is_cut:
        lines.append(full_list_hint(occasion.command))
    notes = [*report.notes, *excuses.summary(report)] if lines or report.notes else []
    lines.extend(f"agentguard: {printable(note)}" for note in notes)
    return "".join(f"{line}\n" for line in lines)


def _cause(report: Report, blocking: Sequence[Fault]) -> str:
    """Some git clients and platforms show only the first line, so it names the first fault."""
    causes = [
        f"{clipped(fault.finding.message, _LONGEST_CAUSE)} ({fault.result.rule.code} at {fault.finding.at})"
        for fault in blocking
    ]
    causes += [f"the rule {error.rule.code} could not run" for error in unexplained(report)]
    if not causes:
        return ""
    return printable(f": {causes[0]}") + (f", and {len(causes) - 1:,} more" if len(causes) > 1 else "")


def _blocking_lines(
    report: Report, found: Sequence[Fault], occasion: Occasion, listing: Listing, colour: bool
) -> Iterator[str]:
    steps = occasion.repair_steps
    repaired, manual = [], []
    for result, finding in found:
        if steps and isinstance(finding.fix, IgnoreEdit):
            repaired.append(Fault(result, finding._replace(remedy="")))
        else:
            manual.append(Fault(result, finding))
    yield from listing.lines(manual)
    yield from listing.lines(repaired)
    yield from (f"  {printable(step)}" for step in steps)
    yield from map(printable, report.steps)
    if unexplained(report):
        yield from error_lines(report, colour)
        yield '  To go on without a rule, set it to "off" under [severity] in .agentguard.toml.'
    if acceptable := [fault.finding for fault in manual if shows_fingerprint(fault)]:
        handle = acceptable[0].fingerprint if len(acceptable) == 1 else "FINGERPRINT"
        on_line = all(found.at.line and not found.commit and markers.fits_in(found.at.path) for found in acceptable)
        comment = f"Put {markers.MARKER} in a comment on that line, or run" if on_line else "Run"
        yield f'False alarm? {comment}: agentguard allow {handle} --reason "why"'
        if occasion.action in ("push", "range"):
            yield "  Then commit the baseline that it writes."
