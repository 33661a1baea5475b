"""How an MCP criterion is declared: once, as a rule for the engine and as a line of the scorecard."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

from agentguard.base.errors import Skip
from agentguard.base.model import NO_NEW_FINDING, Evidence, Finding, Severity
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.mcp.survey import survey

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Server


class Subject(NamedTuple):
    scope: Scope
    server: Server


class Unknown(str):
    """What the source does not show. It never costs points."""


class Note(str):
    """Advice that costs no points."""


Remark = Finding | Unknown | Note
Judge = Callable[[Any, Subject], Iterable[Remark]]


class Criterion(NamedTuple):
    code: str
    category: str  # empty for an auto-fail
    points: int
    failure_code: str
    items: str  # which of the server's lists it judges; empty for the server as a whole
    judge: Judge

    def remarks(self, subject: Subject) -> list[Sequence[Remark]]:
        """What it has to say of each item."""
        items = getattr(subject.server, self.items) if self.items else [subject.server]
        return [[self._coded(remark) for remark in self.judge(item, subject)] for item in items]

    def _coded(self, remark: Remark) -> Remark:
        if not isinstance(remark, Finding):
            return remark
        return remark._replace(facts={"failure_code": self.failure_code, **remark.facts})


RUBRIC: dict[str, Criterion] = {}


def mcp_servers(scope: Scope) -> list[list[Subject]]:
    """All of a scope's servers as one subject, or none."""
    servers = survey(scope)[0]
    return [[Subject(scope, server) for server in servers]] if servers else []


def criterion(
    code: str,
    dotted_id: str,
    severity: Severity,
    failure_code: str,
    category: str = "",
    points: int = 0,
    items: str = "",
) -> Callable[[Judge], Judge]:
    def declare(judge: Judge) -> Judge:
        declared = RUBRIC[code] = Criterion(code, category, points, failure_code, items, judge)

        @wraps(judge)
        def findings(subjects: Sequence[Subject]) -> Iterator[Finding | Evidence]:
            if not (by_item := [said for subject in subjects for said in declared.remarks(subject)]):
                raise Skip(f"no {items}")
            if all(is_unknown(said) for said in by_item):
                raise Skip("unknown: " + next(remark for remark in by_item[0] if isinstance(remark, Unknown)))
            # Two servers may share a tool.
            found = {(finding.at, finding.message): finding for said in by_item for finding in failures(said)}
            yield from _worth_comparing(subjects, list(found.values()))

        rule(code, dotted_id, severity, each=mcp_servers)(findings)
        return judge

    return declare


def _worth_comparing(subjects: Sequence[Subject], findings: list[Finding]) -> Sequence[Finding | Evidence]:
    """Where the parent is known to have every finding, only those in the changed files are still counted or noted."""
    change = subjects[0].scope.project.change
    if not (change and findings and all(subject.server.is_as_before for subject in subjects)) or change.is_reversed:
        return findings
    return [finding for finding in findings if finding.at.path in change.names] or [Evidence(NO_NEW_FINDING)]


def failures(remarks: Iterable[Remark]) -> list[Finding]:
    return [remark for remark in remarks if isinstance(remark, Finding)]


def is_unknown(remarks: Sequence[Remark]) -> bool:
    return any(isinstance(remark, Unknown) for remark in remarks) and not failures(remarks)
