"""An MCP server's score and decision, from all the other MCP rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agentguard.base import paths
from agentguard.base.model import HARD, INFO, SOFT, Evidence, Finding, Location, names_code
from agentguard.engine.declare import DECLARED, rule
from agentguard.engine.project import Project, Scope
from agentguard.engine.runner import unexcused
from agentguard.features.mcp.analyser.discovery import content
from agentguard.features.mcp.rubric import RUBRIC, Criterion, Note, Remark, Subject, Unknown, failures, is_unknown
from agentguard.features.mcp.rules import primitives, protocol, security  # noqa: F401  (they fill the rubric)
from agentguard.features.mcp.survey import INQUIRY, survey
from agentguard.parse import containers

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Gap, Server

COMPLIANT, CONDITIONAL, NON_COMPLIANT, NOT_ANALYSED = "COMPLIANT", "CONDITIONAL", "NON_COMPLIANT", "NOT_ANALYSED"
_COMPLIANT_FROM, _CONDITIONAL_FROM = 80, 65
_CAPPING = ("MCP-017", "MCP-018")
_CORRECT_IT = (
    "Correct the file, or add `--probe -- COMMAND` to `agentguard mcp` to judge what the running server lists."
)
_ARCHIVE = "it is an archive, which `mcp` does not read; unpack it, or run `agentguard vet` on it"
_START = "Check that the command starts the server. Give it variables with `-- env NAME=value COMMAND`."


def mcp_servers(scope: Scope) -> list[tuple[Scope, Server | None, Sequence[Gap]]]:
    """Each server; each one that could not be read; and, if one was expected and there is none, that."""
    project, (servers, gaps) = scope.project, survey(scope)
    if project.given(INQUIRY).expects_a_server and not any(any(survey(scope)) for scope in project.scopes):
        return [(scope, None, _archives(project))] if scope is project.scopes[0] else []
    return [*((scope, server, server.gaps) for server in servers), *([(scope, None, gaps)] if gaps else [])]


def _archives(project: Project) -> list[Gap]:
    """Where no source shows a server, one of these may hold it."""
    from agentguard.features.mcp.analyser.model import Gap

    packed = (
        path for path in project.judged if containers.kind_of(content(project.files, path)) in containers.ARCHIVES
    )
    return [Gap(Location(path), _ARCHIVE) for path in packed]


@rule("MCP-000", "mcp.server.score", SOFT, each=mcp_servers, apart=True)
def server_is_compliant(subject: tuple[Scope, Server | None, Sequence[Gap]]) -> Iterator[Finding | Evidence]:
    """The MCP server is compliant.

    The 19 criteria give 100 points, rescaled for the kinds of item that the server has. It is COMPLIANT from 80 and
    CONDITIONAL from 65. An auto-fail or a shell injection makes it NON_COMPLIANT at any score; an unconfined path or a
    file that could not be analysed caps it at CONDITIONAL. What the source does not show costs nothing.

    Remedy: Run `agentguard mcp PATH` for the scorecard.
    """
    scope, server, gaps = subject
    project = scope.project
    severity = None if not server and not any(survey(scope)[0] for scope in project.scopes) else SOFT
    for gap in gaps:
        if gap.is_probe:
            yield Finding(gap.at, gap.cause, _START)
        else:
            remedy = "Name the folder with the server's source." if gap.cause == _ARCHIVE else _CORRECT_IT
            yield Finding(gap.at, f"not analysed: {gap.cause}", remedy, severity=severity)
    if not server:
        yield from _unscored(project, gaps)
    elif not project.change:  # in a commit the other rules say what is wrong, and a score would only repeat it
        card = _Card(Subject(scope, server))
        summary = f"{card.name} scores {card.score} and is {card.decision}"
        summary += f", because {card.reason}" if card.reason else ""
        yield Evidence(summary, card.facts())
        if card.decision != COMPLIANT:
            severity = None if card.decision == NON_COMPLIANT else INFO
            yield Finding(server.at, f"server {summary}", identity=card.decision, severity=severity)


def _unscored(project: Project, gaps: Sequence[Gap]) -> Iterator[Finding | Evidence]:
    at = gaps[0].at if gaps else Location(project.focus or ".")
    facts = {"name": "", "tools": [], "score": 0, "categories": [], "path": _shown(project, at.path), "unknown": []}
    if gaps:
        yield Evidence(
            f"{at.path} was not analysed", {**facts, "decision": NOT_ANALYSED, "not_analysed": _gaps(project, gaps)}
        )
    else:
        yield Evidence("no MCP server was found", {**facts, "decision": NON_COMPLIANT})
        remedy = "Name the folder or file with the server's Python, TypeScript or JavaScript source."
        yield Finding(at, "no MCP server was found", remedy)


class _Line:
    """One criterion's outcome for one server, less what was allowed or switched off."""

    def __init__(self, criterion: Criterion, subject: Subject) -> None:
        project = subject.scope.project
        self.criterion = criterion
        self.rule = DECLARED[criterion.code].rule
        is_left_out = any(names_code(name, criterion.code) for name in project.given(INQUIRY).left_out)
        self.by_item: list[list[Remark]] = []
        for remarks in criterion.remarks(subject):
            standing = [] if is_left_out else unexcused(project, self.rule, failures(remarks))
            self.by_item.append([*standing, *(remark for remark in remarks if not isinstance(remark, Finding))])
        self.remarks = [remark for said in self.by_item for remark in said]
        self.findings = failures(self.remarks)

    @property
    def points(self) -> int:
        possible = self.criterion.points
        priced = [cost for finding in self.findings if isinstance(cost := finding.facts.get("points"), int)]
        failed = sum(bool(failures(said)) for said in self.by_item)
        judged = sum(not is_unknown(said) for said in self.by_item)
        return possible - (sum(priced) or -(-possible * failed // max(judged, 1)))

    @property
    def is_critical(self) -> bool:
        return any(finding.severity is HARD for finding in self.findings) and self.rule.severity is HARD


class _Card:
    def __init__(self, subject: Subject) -> None:
        self.project, self.server = subject.scope.project, subject.server
        self.lines = [_Line(RUBRIC[code], subject) for code in sorted(RUBRIC)]
        self.name = self.server.name or paths.name_of(self.server.at.path)
        self.categories: dict[str, list[_Line]] = {}
        for line in self.lines:
            if line.criterion.category:
                self.categories.setdefault(line.criterion.category, []).append(line)
        self.categories = {
            name: lines for name, lines in self.categories.items() if any(line.by_item for line in lines)
        }
        scored = [line for lines in self.categories.values() for line in lines]
        earned, possible = sum(line.points for line in scored), sum(line.criterion.points for line in scored)
        self.score = (200 * earned + possible) // (2 * possible)  # rounded half up
        self.decision, self.reason = self._decided()

    def _decided(self) -> tuple[str, str]:
        """The decision, and its reason where the score alone would give a better one."""
        server = self.server
        if self.score < _CONDITIONAL_FROM:
            return NON_COMPLIANT, ""
        if critical := next((line for line in self.lines if line.is_critical), None):
            return NON_COMPLIANT, _cause(critical)
        if self.score < _COMPLIANT_FROM:
            return CONDITIONAL, ""
        if risky := next((line for line in self.lines if line.findings and line.rule.code in _CAPPING), None):
            return CONDITIONAL, _cause(risky)
        if server.gaps:
            return CONDITIONAL, "a part of it was not analysed"
        if not (server.tools or server.resources or server.prompts):
            return CONDITIONAL, "no tool, resource or prompt was found"
        return COMPLIANT, ""

    def facts(self) -> dict[str, object]:
        server, remarks = self.server, [remark for line in self.lines for remark in line.remarks]
        unknown = [f"the full list of {primitive}" for primitive in sorted(server.unlisted)]
        if not (server.tools or server.resources or server.prompts or unknown):
            unknown.append("what it offers: no tool, resource or prompt was found")
        return {
            "name": self.name,
            "version": server.version or "",
            "sdk": server.sdk.name,
            "path": _shown(self.project, server.at.path),
            "tools": [tool.name for tool in server.tools if tool.is_named],
            "resources": [resource.name for resource in server.resources if resource.name],
            "prompts": [prompt.name for prompt in server.prompts],
            "transports": sorted(server.transports),
            "probed": bool(server.listing and not server.listing.failure),
            "score": self.score,
            "decision": self.decision,
            "reason": self.reason,
            "categories": [self._category(name, lines) for name, lines in self.categories.items()],
            "auto_fails": [self._line(line) for line in self.lines if not line.criterion.category],
            "unknown": list(
                dict.fromkeys([*unknown, *(str(remark) for remark in remarks if isinstance(remark, Unknown))])
            ),
            "notes": list(dict.fromkeys(str(remark) for remark in remarks if isinstance(remark, Note))),
            "not_analysed": _gaps(self.project, server.gaps),
        }

    def _category(self, name: str, lines: Sequence[_Line]) -> dict[str, object]:
        points, possible = sum(line.points for line in lines), sum(line.criterion.points for line in lines)
        criteria = [{**self._line(line), "points": line.points, "possible": line.criterion.points} for line in lines]
        return {"name": name, "points": points, "possible": possible, "criteria": criteria}

    def _line(self, line: _Line) -> dict[str, object]:
        issues = [
            {
                "path": _shown(self.project, finding.at.path),
                "line": finding.at.line or None,
                "message": finding.message,
                "remedy": finding.remedy,
                "failure_code": finding.facts["failure_code"],
                "fingerprint": finding.fingerprint,
            }
            for finding in line.findings
        ]
        return {"code": line.rule.code, "title": line.rule.title, "issues": issues}


def _cause(line: _Line) -> str:
    gravest = max(line.findings, key=lambda finding: finding.severity or INFO)
    return f"{gravest.message.partition(': ')[0]} ({line.rule.code})"


def _gaps(project: Project, gaps: Sequence[Gap]) -> list[str]:
    return [f"{gap.at._replace(path=_shown(project, gap.at.path))}: {gap.cause}" for gap in gaps]


def _shown(project: Project, path: str) -> str:
    """A path from the target, as in findings."""
    return paths.seen_from(project.base, path)
