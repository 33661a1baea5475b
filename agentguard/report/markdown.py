"""Markdown for a step summary: the verdict, then what blocks, with long lists of lesser findings folded away."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from agentguard.base.model import HARD, SOFT, Report, Rule
from agentguard.report import contents, excuses, overview, sections
from agentguard.report.faults import Fault, by_remedy, faults, unexplained
from agentguard.report.lines import shows_fingerprint
from agentguard.report.markdown_text import code, prose
from agentguard.report.overview import HEADINGS

_MOST_BYTES = 1_000_000  # GitHub drops a step summary of more than 1 MiB
_MOST_FOR_A_RULE = 50
_MOST_ROWS = 200
_MOST_UNFOLDED = 15
_MOST_QUIET_CHECKS = 50
_UNFOLD = "</details>"


def render(report: Report) -> str:
    kept: list[str] = []
    size = 0
    for block in _blocks(report):
        if (size := size + len(block.encode()) + 2) > _MOST_BYTES:
            folded = sum(earlier.startswith("<details>") for earlier in kept) - kept.count(_UNFOLD)
            kept += [*[_UNFOLD] * folded, "The rest does not fit in a step summary. The JSON report has it all."]
            break
        kept.append(block)
    return "\n\n".join(kept) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    found, errors = faults(report), unexplained(report)
    target = f" in {code(report.target)}" if report.target != "." else ""
    yield f"## agentguard: {overview.verdict(report, found).lower()}"
    yield f"**{overview.tally(found, len(errors)).capitalize()}**{target} ({overview.coverage(report)})."
    if fixable := sum(bool(fault.finding.fix) for fault in found):
        yield f"`agentguard fix` repairs {fixable} of the findings."
    yield from (f"> Note: {prose(note)}" for note in excuses.notes(report))
    yield from _contents(report)
    if len(rows := overview.standings(report, found)) > 1:
        yield _table(["Folder", "Result", *HEADINGS.values()], map(_standing_row, rows), numbers_from=2)
    if errors:
        yield "### Could not run"
        cells = ([code(error.rule.code), code(error.root), prose(error.message)] for error in errors)
        yield _table(["Check", "Folder", "Cause"], cells)
    for severity, group in groupby(found, key=lambda fault: fault.severity):
        yield from _section(HEADINGS[severity], list(group), blocks=severity >= (SOFT if report.strict else HARD))
    yield from _feature_sections(report)
    if 0 < len(quiet := overview.quiet_results(report)) <= _MOST_QUIET_CHECKS and len(rows) == 1:
        yield "### Other checks"
        cells = ([code(result.rule.id), result.status, prose(result.message)] for result in quiet)
        yield _table(["Check", "Status", "Detail"], cells)


def _standing_row(row: overview.Standing) -> list[str]:
    counts = (str(row.counts[severity] or "") for severity in HEADINGS)
    return [code(row.root), "**failed**" if row.failed else "passed", *counts]


def _section(heading: str, found: Sequence[Fault], blocks: bool) -> Iterator[str]:
    groups = overview.by_rule(found)
    folded = not blocks and len(found) > _MOST_UNFOLDED
    yield f"### {heading}"
    if folded:
        yield f"<details><summary>{overview.tally(found)}</summary>"
    for rule, group in groups:
        yield from _rule(rule, group)
    if folded:
        yield _UNFOLD


def _rule(rule: Rule, found: Sequence[Fault]) -> Iterator[str]:
    yield f"#### {code(rule.code)} {prose(overview.expectation(rule))}".rstrip()
    for remedy, group in by_remedy(found[:_MOST_FOR_A_RULE]):
        yield "\n".join(map(_item, group))
        if remedy:
            yield f"Remedy: {prose(remedy)}"
    if len(found) > _MOST_FOR_A_RULE:
        yield f"The JSON report has {len(found) - _MOST_FOR_A_RULE:,} more for this rule."


def _item(fault: Fault) -> str:
    at = fault.finding.at
    place = f"{code(str(at))}: " if at.path != "." else ""
    handle = f" (fingerprint {code(fault.finding.fingerprint)})" if shows_fingerprint(fault) else ""
    return f"- {place}{prose(fault.message)}{handle}"


def _contents(report: Report) -> Iterator[str]:
    for title, groups, summary in contents.filled(report):
        yield f"### {title}"
        if not groups:
            yield prose(summary)
        for group, entries in groups:
            yield f"**{group.heading}** ({len(entries):,})"
            if group.is_brief:
                names, rest = contents.names(group, entries)
                yield ", ".join(filter(None, [*map(code, names), rest]))
            else:
                yield "\n".join(f"- {code(name)}: {code(detail)} in {code(str(at))}" for name, detail, at in entries)


def _feature_sections(report: Report) -> Iterator[str]:
    for section, cards in sections.filled(report):
        yield f"### {section.title}"
        headings = [section.subject, "Path", "Decision", f"{section.unit.capitalize()}s", "Score"]
        yield _table(headings, map(_card_row, cards), numbers_from=3)


def _card_row(card: sections.Card) -> list[str]:
    figures = map(sections.figure, (card.size, card.score))
    return [
        code(card.name),
        code(card.path),
        prose(", because ".join(filter(None, [card.verdict, card.reason]))),
        *figures,
    ]


def _table(headings: Sequence[str], body: Iterable[Sequence[str]], numbers_from: int | None = None) -> str:
    rows = list(body)
    texts = numbers_from or len(headings)
    rulers = ["---"] * texts + ["--:"] * (len(headings) - texts)
    table = "\n".join(f"| {' | '.join(row)} |" for row in (headings, rulers, *rows[:_MOST_ROWS]))
    return table + (f"\n\nThe JSON report has {len(rows) - _MOST_ROWS:,} more." if len(rows) > _MOST_ROWS else "")
