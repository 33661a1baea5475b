"""The scorecard for a terminal."""

from collections.abc import Iterator
from itertools import groupby

from agentguard.base.model import Report
from agentguard.base.wording import listed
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
from agentguard.report.faults import printable
from agentguard.report.lines import paint

_COLOURS = {"COMPLIANT": "1;32", "CONDITIONAL": "1;33"}
_MOST_NAMES = 12


def render(report: Report, colour: bool) -> str:
    blocks = [[*map(printable, crashes(report))], *(block for card in cards(report) for block in _blocks(card, colour))]
    blocks.insert(len(blocks) - 1, [*map(printable, excuses.notes(report))])  # the decision stays the last line
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _blocks(card: Facts, colour: bool) -> Iterator[list[str]]:
    decision = paint(card["decision"], _COLOURS.get(card["decision"], "1;31"), colour)
    if not card["categories"]:
        yield [*map(printable, why_unscored(card)), f"{decision}: " + ("0/100" if has_score(card) else "no score")]
        return
    title = printable(f"{card['name']} {card['version']}".strip())
    about = ", ".join([card["path"], card["sdk"], *card["transports"], *["probed"] * card["probed"]])
    yield [f"{paint(title, '1', colour)} ({printable(about)})", *_inventory(card)]
    yield [f"  {category['name']:<28}{category['points']:>3}/{category['possible']}" for category in card["categories"]]
    for severity, group in groupby(issues(card), key=severity_of):
        yield [paint(f"{severity.title()}:", "1", colour), *_issue_lines(list(group))]
    yield [
        paint("Auto-fail checks:", "1", colour),
        *(f"  {'FAIL' if line['issues'] else 'pass'}  {line['code']} {line['title']}" for line in card["auto_fails"]),
    ]
    hint = "" if card["probed"] else " (--probe may settle these)"
    for heading, key in (
        ("Not analysed", "not_analysed"),
        (f"Unknown, at no cost{hint}", "unknown"),
        ("Notes", "notes"),
    ):
        if lines := card[key]:
            more = [f"and {len(lines) - _MOST_NAMES} more"] * (len(lines) > _MOST_NAMES)
            yield [
                paint(f"{heading}:", "1", colour),
                *(f"  {printable(line)}" for line in [*lines[:_MOST_NAMES], *more]),
            ]
    reason = f", but {card['reason']}" if card["reason"] else ""
    yield [f"{decision}: " + printable(f"{card['name']} scores {card['score']}/100{reason}")]


def _inventory(card: Facts) -> Iterator[str]:
    for kind in ("tools", "resources", "prompts"):
        if names := card[kind]:
            yield f"  {kind} ({len(names)}): {printable(listed(names, _MOST_NAMES))}"


def _issue_lines(found: list[Facts]) -> Iterator[str]:
    for remedy, group in groupby(found, key=lambda issue: issue["remedy"]):
        for issue in group:
            handle = f" [{issue['fingerprint']}]" if issue["failure_code"].startswith("SEM-INC") else ""
            yield printable(f"{place_of(issue)}: {issue['code']} {issue['failure_code']} {issue['message']}{handle}")
        yield f"  {printable(remedy)}"
