"""The scorecards in a report. A saved report may hold anything in its facts, so each value is checked."""

from collections.abc import Mapping

from agentguard.base.model import Result
from agentguard.report.sections import Card, Meter, Section

SCORECARD_CODE = "MCP-000"
_TONES = {"COMPLIANT": "pass", "CONDITIONAL": "soft", "NON_COMPLIANT": "hard"}


def _card(result: Result) -> Card | None:
    facts = result.facts
    if "name" not in facts:
        return None
    tools, decision = facts.get("tools"), str(facts.get("decision") or "")
    meters = [
        Meter(str(category.get("name", "")), _number(category.get("points")), _number(category.get("possible")))
        for category in _items(facts.get("categories"))
        if isinstance(category, Mapping)
    ]
    return Card(
        name=str(facts["name"] or "unnamed"),
        path=str(facts.get("path") or result.root),
        verdict=decision,
        tone=_TONES.get(decision.upper(), "skip"),
        size=len(tools) if isinstance(tools, list | tuple) else _number(tools),
        score=None if decision == "NOT_ANALYSED" else _number(facts.get("score")),
        meters=meters,
        reason=str(facts.get("reason") or ""),
        unknown=[str(item) for item in _items(facts.get("unknown"))],
    )


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else []


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e6 else None


SECTION = Section("MCP servers", subject="Server", unit="tool", code=SCORECARD_CODE, card=_card, path_facts=("path",))
