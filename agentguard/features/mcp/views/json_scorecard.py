"""The scorecard in the mcp-validator JSON format. It describes one server, so any others follow in `other_servers`."""

import json
from collections import Counter
from datetime import UTC, datetime

from agentguard.base.model import Report
from agentguard.features.mcp.views.parts import SEVERITIES, Facts, cards, crashes, issues, severity_of
from agentguard.report import excuses

_PRIORITIES = {"critical": "critical", "high": "critical", "medium": "suggested", "low": "backlog", "info": "backlog"}
_TYPES = (
    *("feature", "bug", "refactor", "config", "docs", "infra", "security", "test"),
    *("observation", "deficiency", "ambiguity"),
)
_TYPE_OF_FAILURE = {"SEM-INC": "security", "STR-OMI": "deficiency"}
_SERVER_FACTS = ("name", "version", "sdk", "path", "tools", "resources", "prompts", "unknown", "notes", "not_analysed")


def render(report: Report, _colour: bool = False) -> str:
    worst, *others = [_scorecard(card) for card in cards(report)] or [{}]
    document = {
        "schema_version": "1.3.0",
        # No model takes part, so there is none to name and no token to count.
        "validator": {"name": "mcp-validator", "model": None, "tokens": {"input_tokens": 0, "output_tokens": 0}},
        "target": report.target,
        "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        **worst,
        "other_servers": others,
        "errors": crashes(report),
        **excuses.as_data(report),
    }
    return json.dumps(document, indent=2) + "\n"


def _scorecard(card: Facts) -> dict[str, object]:
    found = issues(card)
    severities = Counter(map(severity_of, found))
    priorities = Counter(_issue(issue)["priority"] for issue in found)
    types = Counter(_issue(issue)["type"] for issue in found)
    return {
        "server": {key: card[key] for key in _SERVER_FACTS if key in card},
        "result": {
            "score": card["score"],
            "max_score": 100,
            "decision": card["decision"],
            "reason": card.get("reason", ""),
            "threshold": 80,
        },
        "categories": [
            {
                "name": category["name"],
                "score": category["points"],
                "max_points": category["possible"],
                "findings": _findings(category),
            }
            for category in card["categories"]
        ],
        "auto_fails": [
            {"code": line["code"], "title": line["title"], "issues": list(map(_issue, line["issues"]))}
            for line in card.get("auto_fails", ())
        ],
        "summary": {
            "total_issues": len(found),
            "by_priority": {name: priorities[name] for name in _PRIORITIES.values()},
            "by_severity": {name: severities[name] for name in SEVERITIES.values()},
            "by_type": {name: types[name] for name in _TYPES},
        },
    }


def _findings(category: Facts) -> list[dict[str, object]]:
    return [
        {
            "criterion": criterion["title"],
            "code": criterion["code"],
            "points_earned": criterion["points"],
            "points_possible": criterion["possible"],
            "issues": list(map(_issue, criterion["issues"])),
        }
        for criterion in category["criteria"]
    ]


def _issue(issue: Facts) -> dict[str, object]:
    return {
        "title": issue["message"].partition(": ")[0],
        "priority": _PRIORITIES[severity_of(issue)],
        "type": _TYPE_OF_FAILURE.get(issue["failure_code"][:7], "bug"),
        "failure_code": issue["failure_code"],
        "file_path": issue["path"],
        "line_number": issue["line"],
        "description": f"{issue['message']}. {issue['remedy']}",
    }
