"""Join the reports of several targets into one."""

import posixpath
from collections.abc import Sequence

from agentguard.model import Report, Result


def merged(reports: Sequence[Report]) -> Report:
    """Roots and paths gain their target as a prefix, so that each stays distinct."""
    if len(reports) == 1:
        return reports[0]
    return Report(
        ".",
        {_under(report.target, root): profile for report in reports for root, profile in report.profiles.items()},
        tuple(_moved(result, report.target) for report in reports for result in report.results),
        tuple(f"{report.target}: {note}" for report in reports for note in report.notes),
        any(report.strict for report in reports),
    )


def _moved(result: Result, target: str) -> Result:
    findings = (found._replace(at=found.at._replace(path=_under(target, found.at.path))) for found in result.findings)
    return result._replace(root=_under(target, result.root), findings=tuple(findings))


def _under(target: str, path: str) -> str:
    if "://" in target:
        return target if path == "." else f"{target}/{path}"
    return posixpath.normpath(posixpath.join(target, path))
