"""What the three views of `agentguard mcp` share."""

from collections.abc import Mapping
from typing import Any

from agentguard.base.model import Report, Status
from agentguard.features.mcp.section import SCORECARD_CODE

Facts = Mapping[str, Any]
SEVERITIES = {"C": "critical", "H": "high", "M": "medium", "L": "low", "I": "info"}
_WORST_FIRST = ("NON_COMPLIANT", "NOT_ANALYSED", "CONDITIONAL", "COMPLIANT")


def cards(report: Report) -> list[Facts]:
    """The facts of each server, the worst first."""
    found: list[Facts] = [
        result.facts for result in report.results if result.rule.code == SCORECARD_CODE and "decision" in result.facts
    ]
    return sorted(found, key=lambda card: (_WORST_FIRST.index(card["decision"]), card["score"]))


def crashes(report: Report) -> list[str]:
    failed = (result for result in report.results if result.status is Status.ERROR)
    return [f"{result.rule.code} could not run: {result.message}" for result in failed]


def issues(card: Facts) -> list[Facts]:
    """Every issue once, the gravest first. One that is an auto-fail is shown as that, not under its criterion."""
    criteria = [criterion for category in card["categories"] for criterion in category["criteria"]]
    found = {
        (issue["path"], issue["line"], issue["message"]): {**issue, "code": line["code"]}
        for line in [*criteria, *card.get("auto_fails", ())]
        for issue in line["issues"]
    }
    return sorted(found.values(), key=lambda issue: list(SEVERITIES).index(issue["failure_code"][-1]))


def severity_of(issue: Facts) -> str:
    return SEVERITIES[issue["failure_code"][-1]]


def place_of(issue: Facts) -> str:
    return f"{issue['path']}:{issue['line']}" if issue["line"] else str(issue["path"])


def has_score(card: Facts) -> bool:
    """JSON gives 0 for what was not read, since programs expect a number there."""
    return bool(card["decision"] != "NOT_ANALYSED")


def why_unscored(card: Facts) -> list[str]:
    return [f"Not analysed: {gap}" for gap in card.get("not_analysed", ())] or [
        "No MCP server was found. Name the folder or file with its Python, TypeScript or JavaScript source."
    ]
