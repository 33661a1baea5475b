"""`path:line: CODE what is wrong`, then the remedy."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from agentguard.model import HARD, INFO, SOFT, Report
from agentguard.render.faults import Fault, faults, printable, unexplained
from agentguard.render.overview import HEADINGS, by_remedy, by_rule, closing_line, standings
from agentguard.wording import listed

_COLOURS = {HARD: "1;31", SOFT: "33", INFO: "36"}
_SCREENFUL = 30  # of findings; more are set apart by rule, and summed up at the end


def render(report: Report, colour: bool = False) -> str:
    found = faults(report)
    blocks = [list(error_lines(report, colour))]
    scrolls = len(found) > _SCREENFUL
    for severity, group in groupby(found, key=lambda fault: fault.severity):
        runs = [run for _, run in by_rule(group)] if scrolls else [list(group)]
        first, *rest = (list(fault_lines(run, colour)) for run in runs)
        blocks += [[paint(f"{HEADINGS[severity]}:", "1", colour), *first], *rest]
    if scrolls:
        blocks.append(list(_table(report, found, colour)))
    blocks.append([*map(printable, report.notes), closing_line(report, found), *_next_steps(found, scrolls)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def fault_lines(found: Sequence[Fault], colour: bool) -> Iterator[str]:
    for remedy, group in by_remedy(found):
        for fault in group:
            finding = fault.finding
            code = paint(printable(fault.result.rule.code), _COLOURS[fault.severity], colour)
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
        code = paint(printable(result.rule.code), _COLOURS[HARD], colour)
        yield f"{printable(f'{result.root}:')} {code} could not run: {printable(result.message)}"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


def _table(report: Report, found: Sequence[Fault], colour: bool) -> Iterator[str]:
    """The folder comes last, so that a long or wide name cannot shift a column."""
    if len(rows := standings(report, found)) < 2:
        return
    yield paint("  ".join(["Result", *HEADINGS.values(), "Folder"]), "1", colour)
    for row in rows:
        counts = (f"{row.counts[severity] or '-':>{len(heading)}}" for severity, heading in HEADINGS.items())
        outcome = paint("failed", _COLOURS[HARD], colour) if row.failed else "passed"
        yield "  ".join([outcome, *counts, printable(row.root)])


def _next_steps(found: Sequence[Fault], scrolls: bool) -> Iterator[str]:
    blocking = dict.fromkeys(fault.result.rule.code for fault in found if fault.severity is HARD)
    if scrolls and blocking and found[-1].severity is not HARD:
        yield f"What blocks is at the top: {printable(listed(blocking))}. `--select CODES` shows only those."
    if fixable := sum(bool(fault.finding.fix) for fault in found):
        yield f"`agentguard fix` repairs {fixable} of the findings. `agentguard explain CODE` says why a rule exists."
