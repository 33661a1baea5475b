"""The verdict for a terminal: what it would do, what was found, and what a pass is worth."""

from itertools import groupby

from agentguard.base.model import HARD, INFO, SOFT, Report
from agentguard.base.wording import counted
from agentguard.report import contents
from agentguard.report.faults import faults, printable, unexplained
from agentguard.report.lines import COLOURS, error_lines, paint

_HEADINGS = {HARD: "Reasons not to install it", SOFT: "Worth a look", INFO: "Also note"}


def render(report: Report, colour: bool) -> str:
    found = faults(report)
    blocks = [*contents.text_blocks(report, colour), list(error_lines(report, colour))]
    for severity, group in groupby(found, key=lambda fault: fault.severity):
        lines = (
            f"{printable(f'{fault.finding.at}:')} {paint(fault.result.rule.code, COLOURS[severity], colour)} "
            + printable(fault.message)
            for fault in group
        )
        blocks.append([paint(f"{_HEADINGS[severity]}:", "1", colour), *lines])
    reasons = sum(fault.severity >= (SOFT if report.strict else HARD) for fault in found) + len(unexplained(report))
    verdict = "Passed: nothing was found that speaks against installing it."
    if report.failed:
        verdict = (
            f"Failed: {counted(max(reasons, 1), 'reason')} not to install it. `agentguard explain CODE` says more."
        )
    blocks.append([verdict, *map(printable, report.notes)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
