"""Run rules, and decide each result's status. No other module does."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agentguard.base import paths
from agentguard.base.errors import DoesNotLoad, NotRun
from agentguard.base.model import (
    HARD,
    INFO,
    NO_NEW_FINDING,
    NOT_RUN,
    SOFT,
    UNREADABLE,
    Excuse,
    Excused,
    Finding,
    IgnoreEdit,
    Location,
    Report,
    Result,
    Rule,
    Status,
)
from agentguard.base.wording import counted
from agentguard.engine import excuses
from agentguard.engine.declare import DECLARED, Check
from agentguard.engine.outcomes import Outcome, outcomes_of
from agentguard.engine.project import Project, Scope, once
from agentguard.secrets.redaction import redact, redacted

if TYPE_CHECKING:
    from agentguard.engine.comparison import Comparison
    from agentguard.engine.suppression import Suppressions

_COUNTS = ("allowed", "earlier")  # the facts that count what a result leaves out


class _Run(NamedTuple):
    """One outcome of a check in a scope, with only the findings that concern the target."""

    check: Check
    scope: Scope
    outcome: Outcome
    seconds: float


class _Judge:
    """Turns runs into results. It keeps account of what excuses hid, and of the old faults that a commit leaves."""

    def __init__(self, project: Project, runs: Sequence[_Run], strict: bool) -> None:
        self._project = project
        self._runs = runs
        self._strict = strict
        self.excused: list[Excused] = []
        self.newly_marked: list[Excused] = []
        self.old_faults: set[tuple[Location, str]] = set()

    def result(self, run: _Run) -> Result:
        started, rule = time.perf_counter(), run.check.rule
        said = run.outcome.findings
        labelled = [_labelled(rule, finding, self._project) for finding in said]
        before = len(self.excused)
        kept = [place for place, finding in enumerate(labelled) if not self._is_excused(run.check, finding)]
        allowed = len(self.excused) - before
        if self._project.change and not run.check.standing:
            kept = [place for place in kept if labelled[place].severity is not INFO]
        old = self._comparison.old(run.check, run.scope, said) if kept and self._project.change else set()
        earlier = self._count_old([labelled[place] for place in kept if place in old])
        new = [place for place in kept if place not in old]
        for place in new:
            if _is_lowered(rule, said[place]):
                self._record(Excuse.SEVERITY, rule, labelled[place])
        outcome = run.outcome._replace(findings=[_with_whereabouts(run, labelled[place]) for place in new])
        result = _result(rule, run.scope, outcome, self._strict, run.seconds + time.perf_counter() - started)
        if old and result.status is Status.PASS:
            result = result._replace(message=NO_NEW_FINDING)
        counts = {name: count for name, count in zip(_COUNTS, (allowed, earlier), strict=True) if count}
        return result._replace(facts={**result.facts, **counts})

    @cached_property
    def _comparison(self) -> "Comparison":
        from agentguard.engine.comparison import Comparison  # a clean commit does without

        return Comparison(self._project, (finding.at.path for run in self._runs for finding in run.outcome.findings))

    def _is_excused(self, check: Check, finding: Finding) -> bool:
        suppressions, change = _suppressions(self._project), self._project.change
        excuse = suppressions.excuses(finding)
        if excuse and (not change or check.standing or finding.at.path in change.paths):
            self._record(excuse, check.rule, finding)
            if excuse is Excuse.MARKER and suppressions.is_newly_marked(finding):
                self.newly_marked.append(self.excused[-1])
        return bool(excuse)

    def _record(self, excuse: Excuse, rule: Rule, finding: Finding) -> None:
        at = _from_target(finding, self._project).at
        at = at._replace(path=redact(at.path, self._project.config.secrets_patterns))
        self.excused.append(Excused(excuse, rule.code, at, finding.fingerprint))

    def _count_old(self, findings: Sequence[Finding]) -> int:
        """Note the HARD ones in the files that the commit changes. Several rules may report one fault."""
        change = self._project.change
        changed = change.paths | change.aliases.links if change and findings else frozenset()
        counted_here = [finding for finding in findings if finding.severity is HARD and finding.at.path in changed]
        self.old_faults.update((finding.at, finding.fault or finding.fingerprint) for finding in counted_here)
        return len(counted_here)


def judge(project: Project, checks: Sequence[Check], target: str = ".", strict: bool = False) -> Report:
    runs = [_in_focus(run) for scope in project.scopes for check in checks for run in _runs(check, scope)]
    judging, patterns = _Judge(project, runs, strict), project.config.secrets_patterns
    results = tuple(map(judging.result, runs))
    notes = excuses.setting_notes(project.change) if project.change else []
    notes += excuses.marker_notes(judging.newly_marked)
    if judging.old_faults:
        notes.append(_old_faults_note(len(judging.old_faults)))
    if not project.change and not project.judged:
        notes.append("No files were checked: the target is empty, or all of it is ignored or excluded.")
    report = Report(
        target,
        {_root(scope): scope.profile_name for scope in project.scopes},
        results,
        tuple(redact(note, patterns) for note in notes),
        strict,
        excuses.distinct([*judging.excused, *excuses.unjudged(project)]),
        () if project.change else excuses.settings_in_force(project),
        provenance=(project.provenance,),
    )
    return redacted(report, patterns)


def _old_faults_note(count: int) -> str:
    them = "it" if count == 1 else "them"
    return f"The changed files still have {counted(count, 'older fault')}; `agentguard check` lists {them}."


def judge_without_excuses(scope: Scope, checks: Sequence[Check], target: str = ".", strict: bool = False) -> Report:
    """Report all that the checks say of one scope. No exclusion, marker or baseline entry hides any of it."""
    results = []
    for check in checks:
        for run in _runs(check, scope):
            findings = [_labelled(check.rule, finding, scope.project) for finding in run.outcome.findings]
            results.append(_result(check.rule, scope, run.outcome._replace(findings=findings), strict, run.seconds))
    report = Report(
        target,
        {_root(scope): scope.profile_name},
        tuple(results),
        strict=strict,
        provenance=(scope.project.provenance,),
    )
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
def _suppressions(project: Project) -> "Suppressions":
    from agentguard.engine.suppression import Suppressions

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
    if any(result.facts.keys() - {*_COUNTS, NOT_RUN} for result in group) or not (crash or findings):
        yield from group  # each is about a subject of its own, such as one MCP server
    else:
        status, message = _verdict(group[0].rule, Outcome(crash=crash), findings, strict)
        yield group[0]._replace(status=status, message=message, findings=findings)


def status_of(findings: Sequence[Finding], strict: bool = False) -> Status:
    top = max((finding.severity for finding in findings if finding.severity), default=None)
    if top is None:
        return Status.PASS
    return Status.FAIL if top >= (SOFT if strict else HARD) else Status.WARN


def _runs(check: Check, scope: Scope) -> list[_Run]:
    started = time.perf_counter()
    outcomes = outcomes_of(check, scope)
    seconds = (time.perf_counter() - started) / len(outcomes)
    return [_Run(check, scope, outcome, seconds) for outcome in outcomes]


def _result(rule: Rule, scope: Scope, outcome: Outcome, strict: bool, seconds: float) -> Result:
    status, message = _verdict(rule, outcome, outcome.findings, strict)
    shown = sorted((_from_target(finding, scope.project) for finding in outcome.findings), key=lambda found: found.at)
    facts = dict(outcome.evidence.facts)
    if status is Status.SKIP and isinstance(outcome.skip, NotRun | DoesNotLoad):
        facts[NOT_RUN] = True
    return Result(rule, _root(scope), status, message, tuple(shown), facts, round(seconds * 1000))


def _labelled(rule: Rule, finding: Finding, project: Project) -> Finding:
    from agentguard.engine.fingerprints import fingerprinted, is_accepted  # a clean commit does without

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


def _with_whereabouts(run: _Run, finding: Finding) -> Finding:
    """Say where a missing file is. This comes after the fingerprint, which must not depend on it."""
    path = finding.missing or ("" if finding.at.line else finding.at.path)
    files = run.scope.files
    if not path or run.check.standing or isinstance(finding.fix, IgnoreEdit) or files.mode(path) or files.under(path):
        return finding
    from agentguard.engine.absence import whereabouts

    return finding._replace(message=finding.message + whereabouts(run.scope, path))


def _is_lowered(rule: Rule, finding: Finding) -> bool:
    """Whether the config gives a finding less weight than its rule was declared with."""
    declared = DECLARED[rule.code].rule.severity if rule.code in DECLARED else rule.severity
    return rule.severity < min(finding.severity or declared, declared)


def _in_focus(run: _Run) -> _Run:
    """Drop what is excluded, or outside the target."""
    project = run.scope.project
    whole_scope = paths.within(run.scope.root, project.focus)
    findings = [
        finding
        for finding in run.outcome.findings
        if finding.at.path not in project.exclude and (whole_scope or paths.within(finding.at.path, project.focus))
    ]
    return run._replace(outcome=run.outcome._replace(findings=findings))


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
