"""GitHub Actions annotations. GitHub shows ten of each level on a pull request, and all of them in the log."""

from agentguard.base.model import HARD, INFO, SOFT, Report, Rule
from agentguard.report import excuses
from agentguard.report.faults import Fault, faults, printable, unexplained
from agentguard.report.locating import repository_path
from agentguard.report.overview import clipped, closing_line, expectation

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    found = faults(report)
    lines = [
        *(
            _command("error", {"title": _title(result.rule)}, f"{result.root}: could not run: {result.message}")
            for result in unexplained(report)
        ),
        *(_command("notice", {"title": "agentguard"}, note) for note in excuses.notes(report)),
        *(_annotation(fault, report.strict) for fault in found),
        closing_line(report, found),
    ]
    return "".join(f"{line}\n" for line in lines)


def _annotation(fault: Fault, strict: bool) -> str:
    finding, rule = fault.finding, fault.result.rule
    level = {HARD: "error", SOFT: "error" if strict else "warning", INFO: "notice"}[fault.severity]
    at = finding.at._replace(path=repository_path(finding))
    properties = {
        "file": at.path if fault.result.findings and at.path != "." else "",
        "line": str(at.line or ""),
        "title": _title(rule),
    }
    # The log shows the message alone, so it repeats the place.
    return _command(level, properties, f"{at}: {rule.code} {fault.message}", finding.remedy)


def _title(rule: Rule) -> str:
    return clipped(f"{rule.code} {expectation(rule)}".rstrip(), 200)


def _command(level: str, properties: dict[str, str], *lines: str) -> str:
    pairs = (f"{name}={printable(value).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items() if value)
    message = "\n".join(printable(clipped(line)) for line in lines if line)
    return f"::{level} {','.join(pairs)}::{message.translate(_MESSAGE_ESCAPES)}"
