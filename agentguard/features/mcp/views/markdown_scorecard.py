"""The scorecard as a Markdown report."""

from collections.abc import Iterator
from datetime import UTC, datetime

from agentguard.base.model import Report
from agentguard.features.mcp.views.parts import (
    Facts,
    cards,
    crashes,
    has_score,
    issues,
    place_of,
    severity_of,
    why_unscored,
)
from agentguard.report import excuses
from agentguard.report.markdown_text import code, escaped, prose

_SECTIONS = {
    "Critical (Must Fix)": ("critical",),
    "High (Should Fix)": ("high",),
    "Medium/Low (Consider)": ("medium", "low", "info"),
}


def render(report: Report, _colour: bool = False) -> str:
    blocks = [
        *(block for card in cards(report) for block in _blocks(card, report.target)),
        *map(prose, crashes(report)),
        *(f"> Note: {prose(note)}" for note in excuses.notes(report)),
    ]
    return "\n\n".join(blocks) + "\n"


def _blocks(card: Facts, target: str) -> Iterator[str]:
    yield "# MCP VALIDATOR REPORT"
    header = {
        "Directory": target,
        "Server": "@".join(filter(None, [card["name"], card.get("version")])),
        "SDK": card.get("sdk"),
        "Audit Date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    yield "  \n".join(f"**{label}:** {code(value)}" for label, value in header.items() if value)
    yield "## MCP Compliance Score: " + (f"{card['score']}/100" if has_score(card) else "none")
    yield f"**Decision:** {card['decision']}" + (f", because {prose(card['reason'])}" if card.get("reason") else "")
    if not card["categories"]:
        yield from map(prose, why_unscored(card))
        return
    rows = [
        f"| {category['name']} | {category['points']} | {category['possible']} |" for category in card["categories"]
    ]
    yield "\n".join(["| Category | Score | Max |", "|----------|-------|-----|", *rows])
    yield "## Inventory"
    rows = [
        f"| {kind.title()} | {len(card[kind])} | {', '.join(map(code, card[kind]))} |"
        for kind in ("tools", "resources", "prompts")
    ]
    yield "\n".join(["| Primitive | Count | Names |", "|-----------|-------|-------|", *rows])
    yield "## Issues by Severity"
    for heading, severities in _SECTIONS.items():
        yield f"### {heading}"
        yield "\n".join(_issue(issue) for issue in issues(card) if severity_of(issue) in severities) or "None."
    yield "## Auto-Fail Check"
    yield "\n".join(
        f"- {'✗' if line['issues'] else '✓'} {line['code']}: {escaped(line['title'])}" for line in card["auto_fails"]
    )
    for heading, key in (("Not Analysed", "not_analysed"), ("Unknown", "unknown"), ("Notes", "notes")):
        if card[key]:
            yield f"## {heading}"
            yield "\n".join(f"- {prose(line)}" for line in card[key])


def _issue(issue: Facts) -> str:
    codes = f"{issue['code']} `{issue['failure_code']}`"
    return f"- {prose(issue['message'])}: {code(place_of(issue))} {codes}  \n  {prose(issue['remedy'])}"
