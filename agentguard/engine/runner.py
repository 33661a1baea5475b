"""Run rules, and decide each result's status. No other module does."""

import time
from collections.abc import Iterable, Iterator, Sequence

from agentguard.base import paths
from agentguard.base.errors import NotRun
from agentguard.base.model import (
    HARD,
    INFO,
    SOFT,
    UNREADABLE,
    Excuse,
    Excused,
    Finding,
    Location,
    Report,
    Result,
    Rule,
    Status,
)
from agentguard.base.wording import counted
from agentguard.engine import excuses
from agentguard.engine.declare import DECLARED, Check
from agentguard.engine.fingerprints import fingerprint, fingerprinted, is_accepted
from agentguard.engine.outcomes import Outcome, outcomes_of
from agentguard.engine.project import Project, Scope, once
from agentguard.engine.suppression import Suppressions
from agentguard.secrets.redaction import redact, redacted


class _Ledger:
    """Applies a project's excuses, and keeps account of what they hid."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._suppressions = _suppressions(project)
        self.excused: list[Excused] = []
        self.newly_marked: list[Excused] = []

    def unexcused(self, check: Check, findings: Sequence[Finding]) -> list[Finding]:
        change, kept = self._project.change, []
        for finding in findings:
            if not (excuse := self._suppressions.excuses(finding)):
                kept.append(finding)
            elif not change or check.standing or finding.at.path in change.paths:
                self.record(excuse, check.rule, finding)
                if excuse is Excuse.MARKER and self._suppressions.is_newly_marked(finding):
                    self.newly_marked.append(self.excused[-1])
        return kept

    def record(self, excuse: Excuse, rule: Rule, finding: Finding) -> None:
        at = _from_target(finding, self._project).at
        at = at._replace(path=redact(at.path, self._project.config.secrets_patterns))
        self.excused.append(Excused(excuse, rule.code, at, finding.fingerprint))


def judge(project: Project, checks: Sequence[Check], target: str = ".", strict: bool = False) -> Report:
    ledger, patterns = _Ledger(project), project.config.secrets_patterns
    results = [
        result for scope in project.scopes for check in checks for result in _results(check, scope, ledger, strict)
    ]
    profiles = {_root(scope): scope.profile_name for scope in project.scopes}
    notes = excuses.setting_notes(project.change) if project.change else []
    notes += excuses.marker_notes(ledger.newly_marked)
    if not project.change and not project.judged:
        notes.append("No files were checked: the target is empty, or all of it is ignored or excluded.")
    report = Report(
        target,
        profiles,
        tuple(results),
        tuple(redact(note, patterns) for note in notes),
        strict,
        excuses.distinct([*ledger.excused, *excuses.unjudged(project)]),
        () if project.change else excuses.settings_in_force(project),
    )
    return redacted(report, patterns)


def judge_without_excuses(scope: Scope, checks: Sequence[Check], target: str = ".", strict: bool = False) -> Report:
    """Report all that the checks say of one scope. No exclusion, marker or baseline entry hides any of it."""
    results = []
    for check in checks:
        started = time.perf_counter()
        for outcome in outcomes_of(check, scope):
            findings = [_labelled(check.rule, finding, scope.project) for finding in outcome.findings]
            results.append(_result(check.rule, scope, outcome._replace(findings=findings), strict, started))
            started = time.perf_counter()
    report = Report(target, {_root(scope): scope.profile_name}, tuple(results), strict=strict)
    return redacted(report, scope.project.config.secrets_patterns)


def unexcused(project: Project, rule: Rule, findings: Iterable[Finding]) -> list[Finding]:
    """Those of a rule's findings that a report would keep, with their severity in force, remedy and fingerprint.

    This is for a rule that sums up others, as a score does.
    """
    if (severity := project.config.severity_of(rule)) is None:
        return []
    in_force = rule._replace(severity=severity)
    labelled = (_labelled(in_force, finding, project) for finding in findings if finding.at.path not in project.exclude)
    return [finding for finding in labelled if not _suppressions(project).excuses(finding)]


@once
def _suppressions(project: Project) -> Suppressions:
    return Suppressions(project)


def combined(reports: Sequence[Report]) -> Report:
    """Several runs over one target as one report, with one result for each rule and agent."""
    first, groups = reports[0], dict[tuple[str, str], list[Result]]()
    for report in reports:
        for result in report.results:
            groups.setdefault((result.root, result.rule.code), []).append(result)
    return first._replace(
        profiles={root: profile for report in reversed(reports) for root, profile in report.profiles.items()},
        results=tuple(result for group in groups.values() for result in _joined(group, first.strict)),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        excused=excuses.distinct(item for report in reports for item in report.excused),
        settings=tuple(dict.fromkeys(name for report in reports for name in report.settings)),
    )


def _joined(group: Sequence[Result], strict: bool) -> Iterator[Result]:
    crash = next((result.message for result in group if result.status is Status.ERROR and not result.findings), "")
    findings = tuple(finding for result in group for finding in result.findings)
    if any(result.facts.keys() - {"allowed"} for result in group) or not (crash or findings):
        yield from group  # each is about a subject of its own, such as one MCP server
    else:
        status, message = _verdict(group[0].rule, Outcome(crash=crash), findings, strict)
        yield group[0]._replace(status=status, message=message, findings=findings)


def status_of(findings: Sequence[Finding], strict: bool = False) -> Status:
    top = max((finding.severity for finding in findings if finding.severity), default=None)
    if top is None:
        return Status.PASS
    return Status.FAIL if top >= (SOFT if strict else HARD) else Status.WARN


def _results(check: Check, scope: Scope, ledger: _Ledger, strict: bool) -> Iterator[Result]:
    started = time.perf_counter()
    for outcome in outcomes_of(check, scope):
        said = _in_focus(scope, outcome.findings)
        labelled = [_labelled(check.rule, finding, scope.project) for finding in said]
        before = len(ledger.excused)
        kept = _relevant(check, scope, ledger.unexcused(check, labelled))
        allowed = len(ledger.excused) - before
        lowered = {new.fingerprint for old, new in zip(said, labelled, strict=True) if _is_lowered(check.rule, old)}
        for finding in kept:
            if finding.fingerprint in lowered:
                ledger.record(Excuse.SEVERITY, check.rule, finding)
        result = _result(check.rule, scope, outcome._replace(findings=kept), strict, started)
        yield result._replace(facts={**result.facts, "allowed": allowed}) if allowed else result
        started = time.perf_counter()


def _result(rule: Rule, scope: Scope, outcome: Outcome, strict: bool, started: float) -> Result:
    status, message = _verdict(rule, outcome, outcome.findings, strict)
    shown = sorted((_from_target(finding, scope.project) for finding in outcome.findings), key=lambda found: found.at)
    duration_ms = round((time.perf_counter() - started) * 1000)
    return Result(rule, _root(scope), status, message, tuple(shown), dict(outcome.evidence.facts), duration_ms)


def _labelled(rule: Rule, finding: Finding, project: Project) -> Finding:
    labelled = fingerprinted(rule.code, finding)
    former = set(labelled.former_fingerprints)
    if project.renames and not is_accepted(labelled, project.accepted):
        for path in project.renames.listed_as(
            finding.at.path, finding.filed_under or rule.code, bool(finding.redaction)
        ):
            renamed = fingerprinted(rule.code, finding._replace(at=Location(path)))
            former |= {renamed.fingerprint, *renamed.former_fingerprints}
    return labelled._replace(
        former_fingerprints=frozenset(former),
        severity=min(finding.severity or rule.severity, rule.severity),
        remedy=finding.remedy or rule.remedy,
    )


def _is_lowered(rule: Rule, finding: Finding) -> bool:
    """Whether the config gives a finding less weight than its rule was declared with."""
    declared = DECLARED[rule.code].rule.severity if rule.code in DECLARED else rule.severity
    return rule.severity < min(finding.severity or declared, declared)


def _in_focus(scope: Scope, findings: Sequence[Finding]) -> list[Finding]:
    """Drop what is excluded, or outside the target."""
    project = scope.project
    whole_scope = paths.within(scope.root, project.focus)
    return [
        finding
        for finding in findings
        if finding.at.path not in project.exclude and (whole_scope or paths.within(finding.at.path, project.focus))
    ]


def _relevant(check: Check, scope: Scope, findings: list[Finding]) -> list[Finding]:
    """In a commit, drop what a parent already had in files that it does not touch."""
    project = scope.project
    if not project.change or check.standing:
        return findings
    changed = project.change.paths
    findings = [finding for finding in findings if finding.severity is not INFO]
    elsewhere = [finding for finding in findings if finding.at.path not in changed and not finding.commit]
    old = _earlier_fingerprints(check, scope) if elsewhere else set()
    unrelated = {id(finding) for finding in elsewhere if finding.fingerprint in old}
    related = [finding for finding in findings if id(finding) not in unrelated]
    moved = _moved_fingerprints(check, scope, related)
    return [finding._replace(severity=SOFT) if finding.fingerprint in moved else finding for finding in related]


def _moved_fingerprints(check: Check, scope: Scope, findings: Sequence[Finding]) -> set[str]:
    """The blocking faults that came along with an agent's folder, in files that the commit does not edit."""
    blocking = [finding for finding in findings if finding.severity is HARD and finding.fault != UNREADABLE]
    moved = set()
    for origin in scope.origins if blocking else ():
        unedited = {finding.fingerprint for finding in blocking if scope.is_as_in(origin, finding.at.path)}
        for outcome in outcomes_of(check, origin) if unedited else ():
            for old in outcome.findings:
                here = old._replace(at=scope.at(paths.below(old.at.path, origin.root)))
                moved |= unedited & {fingerprint(check.rule.code, here)}
    return moved


def _earlier_fingerprints(check: Check, scope: Scope) -> set[str]:
    return {
        fingerprint(check.rule.code, finding)
        for parent in scope.project.parents
        for outcome in outcomes_of(check, parent.scope(scope.root))
        for finding in outcome.findings
    }


def _verdict(rule: Rule, outcome: Outcome, findings: Sequence[Finding], strict: bool) -> tuple[Status, str]:
    if outcome.crash:
        return Status.ERROR, outcome.crash
    if findings:
        status = status_of(findings, strict)
        if status is not Status.FAIL and strict and isinstance(outcome.skip, NotRun):
            status = Status.ERROR
        if all(finding.fault == UNREADABLE for finding in findings):
            status = Status.ERROR
        single = findings[0].message if len(findings) == 1 else counted(len(findings), "finding")
        return status, outcome.evidence.message or single
    if outcome.skip:
        return Status.ERROR if strict and isinstance(outcome.skip, NotRun) else Status.SKIP, str(outcome.skip)
    return Status.PASS, outcome.evidence.message or rule.title


def _root(scope: Scope) -> str:
    base = scope.project.base
    return (paths.below(scope.root, base) if paths.within(scope.root, base) else "") or "."


def _from_target(finding: Finding, project: Project) -> Finding:
    return finding._replace(at=finding.at._replace(path=paths.seen_from(project.base, finding.at.path)))
