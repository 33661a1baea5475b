"""A whole report for a terminal: the findings by severity, then a summary and the next steps."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from agentguard.base.model import HARD, SOFT, Report
from agentguard.base.wording import listed
from agentguard.report import contents, excuses
from agentguard.report.faults import Fault, faults, printable
from agentguard.report.lines import COLOURS, error_lines, paint
from agentguard.report.listing import MOST_FOR_A_RULE, Listing, full_list_hint
from agentguard.report.overview import HEADINGS, by_rule, closing_line, standings

_SCREENFUL = 30  # of findings; more are set apart by rule, and summed up at the end


def render(report: Report, colour: bool = False, command: str = "") -> str:
    """`command` is the one that made the report. With it, long lists are cut short, since --verbose can show them."""
    found = faults(report)
    listing = Listing(colour, MOST_FOR_A_RULE if command else None, SOFT if report.strict else HARD)
    blocks = [*contents.text_blocks(report, colour), list(error_lines(report, colour))]
    scrolls = len(found) > _SCREENFUL
    for severity, group in groupby(found, key=lambda fault: fault.severity):
        runs = [run for _, run in by_rule(group)] if scrolls else [list(group)]
        first, *rest = map(listing.lines, runs)
        blocks += [[paint(f"{HEADINGS[severity]}:", "1", colour), *first], *rest]
    if scrolls:
        blocks.append(list(_table(report, found, colour)))
    hint = [full_list_hint(command)] if listing.is_cut else []
    notes = map(printable, excuses.notes(report))
    blocks.append([*notes, *hint, closing_line(report, found), *_next_steps(found, scrolls)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _table(report: Report, found: Sequence[Fault], colour: bool) -> Iterator[str]:
    """The folder comes last, so that a long or wide name cannot shift a column."""
    if len(rows := standings(report, found)) < 2:
        return
    yield paint("  ".join(["Result", *HEADINGS.values(), "Folder"]), "1", colour)
    for row in rows:
        counts = (f"{row.counts[severity] or '-':>{len(heading)}}" for severity, heading in HEADINGS.items())
        outcome = paint("failed", COLOURS[HARD], colour) if row.failed else "passed"
        yield "  ".join([outcome, *counts, printable(row.root)])


def _next_steps(found: Sequence[Fault], scrolls: bool) -> Iterator[str]:
    blocking = dict.fromkeys(fault.result.rule.code for fault in found if fault.severity is HARD)
    if scrolls and blocking and found[-1].severity is not HARD:
        yield f"What blocks is at the top: {printable(listed(blocking))}. `--select CODES` shows only those."
    if fixable := sum(bool(fault.finding.fix) for fault in found):
        yield f"`agentguard fix` repairs {fixable} of the findings. `agentguard explain CODE` says why a rule exists."
