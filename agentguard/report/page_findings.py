"""The page's findings, grouped by rule, and the controls that filter them."""

import json
from collections import Counter
from collections.abc import Sequence

from agentguard.base.model import HARD, Rule
from agentguard.report import overview
from agentguard.report.faults import Fault, by_remedy
from agentguard.report.lines import shows_fingerprint
from agentguard.report.markup import Content, Markup, breakable, prose, tag

_MOST_UNFOLDED = 25


def findings(found: Sequence[Fault]) -> Content:
    if not found:
        return ""
    few = len(found) <= _MOST_UNFOLDED
    return [_filters(found), (_rule(rule, group, few) for rule, group in overview.by_rule(found))]


def _filters(found: Sequence[Fault]) -> Markup:
    """Hidden until the script runs, so that a viewer that blocks scripts shows no dead controls."""
    levels = Counter(fault.severity for fault in found)
    boxes = (
        tag(
            "label",
            tag("input", type="checkbox", value=severity.name.lower(), checked=True),
            f"{overview.HEADINGS[severity]} ",
            tag("b", f"{count:,}"),
            class_=severity.name.lower(),
        )
        for severity, count in levels.items()
    )
    return tag(
        "div",
        boxes,
        tag("input", type="search", placeholder="Search paths, codes and text", aria_label="Search the findings"),
        tag("p", tag("output"), tag("button", "Show all", id="reset")),
        id="filters",
        hidden=True,
    )


def _rule(rule: Rule, found: Sequence[Fault], unfolded: bool) -> Markup:
    severity = found[0].severity
    summary = tag(
        "summary",
        tag("span", rule.code, class_="badge", title=overview.NOUNS[severity]),
        tag("span", prose(overview.expectation(rule) or found[0].message), class_="title"),
        tag("span", f"{len(found):,}", class_="count"),
    )
    remedies = (
        tag(
            "div",
            tag("ul", map(_item, group)),
            tag("p", prose(remedy), class_="remedy") if remedy else "",
            class_="group",
        )
        for remedy, group in by_remedy(found)
    )
    reasons = (tag("p", prose(paragraph), class_="why") for paragraph in rule.explanation.split("\n\n") if paragraph)
    return tag(
        "details",
        summary,
        reasons,
        remedies,
        class_=f"rule {severity.name.lower()}",
        data_severity=severity.name.lower(),
        data_category=rule.component,
        open=unfolded or severity is HARD,
    )


def _item(fault: Fault) -> Markup:
    result, finding = fault
    evidence = json.dumps(dict(result.facts), ensure_ascii=False) if result.facts and not result.findings else ""
    handle = (
        tag("small", finding.fingerprint, title="The fingerprint, for agentguard allow")
        if shows_fingerprint(fault)
        else ""
    )
    return tag(
        "li",
        tag("code", breakable(str(finding.at)), class_="place") if finding.at.path != "." else "",
        tag("span", prose(fault.message), tag("small", overview.clipped(evidence)) if evidence else ""),
        tag("small", "fixable") if finding.fix else handle,
        data_root=result.root,
    )
