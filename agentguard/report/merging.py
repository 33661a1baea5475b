"""Join the reports of several targets into one."""

import posixpath
from collections.abc import Sequence

from agentguard.base.model import GENERIC, Location, Report, Result
from agentguard.report import sections


def merged(reports: Sequence[Report]) -> Report:
    """Where the targets differ, roots and paths gain theirs as a prefix, so that each stays distinct."""
    if len({report.target for report in reports}) > 1:
        reports = [moved(report, report.target) for report in reports]
    profiles: dict[str, str] = {}
    for report in reports:
        profiles |= {root: name for root, name in report.profiles.items() if profiles.get(root, GENERIC) == GENERIC}
    return Report(
        reports[0].target,
        profiles,
        tuple(result for report in reports for result in report.results),
        tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        any(report.strict for report in reports),
        tuple(dict.fromkeys(item for report in reports for item in report.excused)),
        tuple(dict.fromkeys(name for report in reports for name in report.settings)),
        tuple(step for report in reports for step in report.steps),
        tuple(dict.fromkeys(source for report in reports for source in report.provenance)),
        max(report.date for report in reports),
    )


def moved(report: Report, prefix: str) -> Report:
    """The report as seen from outside `prefix`."""
    return report._replace(
        target=".",
        profiles={_under(prefix, root): profile for root, profile in report.profiles.items()},
        results=tuple(_moved_result(result, prefix) for result in report.results),
        notes=tuple(note if prefix == "." else f"{prefix}: {note}" for note in report.notes),
        excused=tuple(item._replace(at=_moved_place(item.at, prefix)) for item in report.excused),
        settings=tuple(_under(prefix, name) for name in report.settings),
    )


def _moved_place(at: Location, prefix: str) -> Location:
    return at._replace(path=_under(prefix, at.path))


def _moved_result(result: Result, prefix: str) -> Result:
    findings = (found._replace(at=_moved_place(found.at, prefix)) for found in result.findings)
    facts = dict(result.facts)
    for section in sections.declared():
        for key in section.path_facts if section.code == result.rule.code else ():
            if isinstance(path := facts.get(key), str):
                facts[key] = _under(prefix, path)
    return result._replace(root=_under(prefix, result.root), findings=tuple(findings), facts=facts)


def _under(prefix: str, path: str) -> str:
    if "://" in path:
        return path
    if "://" in prefix:
        return prefix if path == "." else f"{prefix}/{path}"
    return posixpath.normpath(posixpath.join(prefix, path))
