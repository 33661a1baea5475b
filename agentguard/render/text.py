"""`path:line: CODE what is wrong`, then the remedy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from agentguard.model import HARD, INFO, SOFT, Report, Status
from agentguard.render.faults import Fault, faults, printable, unexplained
from agentguard.wording import counted

HEADINGS = {HARD: "Blocking", SOFT: "Warnings", INFO: "Suggestions"}
_COLOURS = {HARD: "1;31", SOFT: "33", INFO: "36"}


def render(report: Report, colour: bool = False) -> str:
    found = faults(report)
    blocks = [list(error_lines(report, colour))]
    for severity, group in groupby(found, key=lambda fault: fault.severity):
        blocks.append([paint(f"{HEADINGS[severity]}:", "1", colour), *fault_lines(list(group), colour)])
    blocks.append([*map(printable, report.notes), *_summary(report, found)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def fault_lines(found: Sequence[Fault], colour: bool) -> Iterator[str]:
    """A remedy that several faults in a row share is given once."""
    for remedy, group in groupby(found, key=lambda fault: fault.finding.remedy):
        for fault in group:
            finding = fault.finding
            code = paint(printable(fault.result.rule.code), _COLOURS[fault.severity], colour)
            commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
            handle = paint(f" [{printable(finding.fingerprint)}]", "2", colour) if shows_fingerprint(fault) else ""
            yield f"{printable(str(finding.at))}: {code} {printable(finding.message + commit)}{handle}"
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
        yield f"{printable(result.root)}: {code} could not run: {printable(result.message)}"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


def _summary(report: Report, found: Sequence[Fault]) -> Iterator[str]:
    levels = Counter(fault.severity for fault in found)
    statuses = Counter(result.status for result in report.results)
    amounts = {"blocking finding": levels[HARD], "warning": levels[SOFT], "suggestion": levels[INFO]}
    amounts["error"] = len(unexplained(report))
    tally = ", ".join(counted(number, noun) for noun, number in amounts.items() if number) or "no findings"
    agents = sum(profile == "trinity" for profile in report.profiles.values())
    profile = f"profile trinity, {counted(agents, 'agent')}" if agents else "profile generic"
    verdict = (
        ("Failed under --strict" if report.strict and not levels[HARD] else "Failed") if report.failed else "Passed"
    )
    checks = f"{counted(statuses[Status.PASS], 'check')} passed, {statuses[Status.SKIP]} skipped"
    yield f"{verdict}: {tally} ({profile}; {checks})."
    if fixable := sum(bool(fault.finding.fix) for fault in found):
        yield f"`agentguard fix` repairs {fixable} of them. `agentguard explain CODE` says why a rule exists."
