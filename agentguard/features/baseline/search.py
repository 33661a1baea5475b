"""Find the findings that `allow` accepts or prunes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentguard.base.errors import UsageError
from agentguard.base.model import Finding, Report, Status
from agentguard.base.wording import listed
from agentguard.engine import targets
from agentguard.engine.baseline import Allowance
from agentguard.engine.fingerprints import is_accepted
from agentguard.engine.project import Project
from agentguard.features.baseline import uncommitted
from agentguard.features.leaks import commits
from agentguard.features.leaks.history import is_about_leaks

Judge = Callable[[Project], Report]
CREDENTIAL_FILE = "SEC-001"


class Found(NamedTuple):
    code: str
    finding: Finding

    @property
    def entry(self) -> Allowance:
        return Allowance(self.finding.at.path, self.code, self.finding.fingerprint, "", self.finding.commit)


class Search:
    """Findings as they would be with no baseline: on disk, in the index and, only when needed, in history."""

    def __init__(self, top: str, options: commits.Options, judge: Judge) -> None:
        self._options = options
        self.disk = targets.on_disk(top)
        self._in_git = self.disk.files.repository is not None
        # Some findings, such as a deleted manifest, exist only as a change.
        staged = [targets.in_index(top), targets.as_staged_change(top)] if self._in_git else []
        self._projects = [self.disk, *staged]
        self._reports = [judge(_without_baseline(project)) for project in self._projects]
        self._current = _found_in(self._reports)

    def unaccepted(self, entries: list[Allowance], with_history: bool) -> list[Allowance]:
        found = [*(self._in_history if with_history else []), *self._current]
        accepted = {entry.fingerprint for entry in entries}
        new = {hit.finding.fingerprint: hit.entry for hit in found if not is_accepted(hit.finding, accepted)}
        return list(new.values())

    def leaks(self, with_history: bool) -> list[Found]:
        """What the rules about secrets and credential files found."""
        found = [*self._current, *(self._in_history if with_history else [])]
        return [hit for hit in found if is_about_leaks(hit.code)]

    def never_committed(self, entries: Sequence[Allowance]) -> list[Finding]:
        """The secrets and credential files among these entries that are only on disk or in the index."""
        pending = {entry.fingerprint for entry in entries}
        unseen = []
        for project, report in zip(self._projects, self._reports, strict=True):
            found = [hit for hit in _found_in([report]) if hit.finding.redaction or hit.code == CREDENTIAL_FILE]
            here = {hit.finding.fingerprint: hit.finding for hit in found if hit.finding.fingerprint in pending}
            pending -= here.keys()
            unseen += uncommitted.never_committed(project, list(here.values()))
        return unseen

    def named(self, fingerprints: list[str]) -> list[Allowance]:
        known = _by_fingerprint(self._current)
        if not known.keys() >= set(fingerprints):
            known = _by_fingerprint(self._in_history) | known
        if unknown := [fingerprint for fingerprint in fingerprints if fingerprint not in known]:
            raise UsageError(f"no finding on disk, in the index or in history has the fingerprint {listed(unknown)}")
        return list(dict.fromkeys(known[fingerprint].entry for fingerprint in fingerprints))

    def stale(self, entries: list[Allowance]) -> list[Allowance]:
        """A rule that was switched off or could not run proves nothing, so its entries stay."""
        results = [result for report in self._reports for result in report.results]
        unsure = {result.rule.code for result in results if result.status is Status.ERROR or result.rule.kind == "ai"}
        ran = {result.rule.code for result in results} - unsure
        current = _by_fingerprint(self._current)
        gone = [entry for entry in entries if entry.code in ran and entry.fingerprint not in current]
        old = _by_fingerprint(self._in_history) if any(entry.commit for entry in gone) else {}
        return [entry for entry in gone if not (entry.commit and entry.fingerprint in old)]

    @cached_property
    def _in_history(self) -> list[Found]:
        return _found_in([commits.history_report(self.disk, self._options)] if self._in_git else [])


def _without_baseline(project: Project) -> Project:
    project.accepted = frozenset()
    return project


def _found_in(reports: Sequence[Report]) -> list[Found]:
    return [
        Found(finding.filed_under or result.rule.code, finding)
        for report in reports
        for result in report.results
        for finding in result.findings
    ]


def _by_fingerprint(found: Sequence[Found]) -> dict[str, Found]:
    """Each finding under its fingerprint, and under those that earlier releases gave it."""
    former = {fingerprint: hit for hit in found for fingerprint in hit.finding.former_fingerprints}
    return former | {hit.finding.fingerprint: hit for hit in found}
