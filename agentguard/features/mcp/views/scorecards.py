"""MCP scorecards, from a report's facts. A saved report may hold anything there, so each value is checked."""

from collections.abc import Mapping
from typing import NamedTuple

from agentguard.base.model import Report, Result

SCORECARD_CODE = "MCP-000"


class Category(NamedTuple):
    name: str
    points: float | None
    possible: float | None


class Scorecard(NamedTuple):
    name: str
    path: str
    tools: float | None
    score: float | None
    decision: str
    categories: list[Category]
    unknown: list[str]


def scorecards(report: Report) -> list[Scorecard]:
    scored = (result for result in report.results if result.rule.code == SCORECARD_CODE and "name" in result.facts)
    return [_scorecard(result) for result in scored]


def figure(number: float | None) -> str:
    return "?" if number is None else f"{round(number, 1):g}"


def _scorecard(result: Result) -> Scorecard:
    facts, tools = result.facts, result.facts.get("tools")
    categories = [
        Category(str(it.get("name", "")), _number(it.get("points")), _number(it.get("possible")))
        for it in _items(facts.get("categories"))
        if isinstance(it, Mapping)
    ]
    return Scorecard(
        str(facts["name"] or "unnamed"),
        str(facts.get("path") or result.root),
        len(tools) if isinstance(tools, list | tuple) else _number(tools),
        _number(facts.get("score")),
        str(facts.get("decision") or ""),
        categories,
        [str(item) for item in _items(facts.get("unknown"))],
    )


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else []


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e6 else None
