"""The doctor's text: a line for every check, since a pass or a skip says as much there as a fault."""

from collections import Counter
from itertools import groupby

from agentguard.base.model import Report, Status
from agentguard.report import excuses
from agentguard.report.faults import faults, printable
from agentguard.report.lines import paint

_COLOURS = {Status.PASS: "32", Status.WARN: "33", Status.FAIL: "1;31", Status.SKIP: "2", Status.ERROR: "1;31"}


def render(report: Report, colour: bool = False) -> str:
    width = min(max((len(result.rule.id) for result in report.results), default=0), 40)
    rows = [
        paint(f"{result.status:<6}", _COLOURS[result.status], colour)
        + printable(f"{result.rule.id:<{width}}  {result.message}")
        for result in report.results
    ]
    details = []
    for remedy, group in groupby(faults(report), key=lambda fault: fault.finding.remedy):
        details += [printable(f"{finding.at}: {result.rule.code} {finding.message}") for result, finding in group]
        details.append(f"  {printable(remedy)}")
    counts = Counter(result.status for result in report.results)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    verdict = ("Failed" if report.failed else "Passed") + (" under --strict" if report.strict else "")
    blocks = (rows, details, [*map(printable, excuses.notes(report)), f"{verdict}: {tally}."])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
