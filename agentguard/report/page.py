"""One self-contained HTML page. It loads nothing, and its policy lets only its own style and script run."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from importlib.resources import files

from agentguard import __version__
from agentguard.base.model import Provenance, Report, Result, Status
from agentguard.base.wording import listed
from agentguard.report import contents, excuses, overview, page_cards, page_findings, page_grid, sections
from agentguard.report.faults import Fault, faults, unexplained
from agentguard.report.markup import Markup, prose, tag
from agentguard.report.overview import HEADINGS

_MOST_UNFOLDED = 30
_MOST_SOURCES = 12
_QUIET = ("passed", "not run", "not applicable")


def render(report: Report) -> str:
    found = faults(report)
    style, script = _asset("page.css"), _asset("page.js")
    policy = f"default-src 'none'; base-uri 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    names = [source.repository for source in report.provenance] if report.target == "." else [report.target]
    subject = f" in {listed(dict.fromkeys(names), most=3)}" if any(names) else ""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", f"agentguard: {overview.verdict(report, found).lower()}{subject}"),
        tag("style", style),
    )
    parts = {
        **{listed.title: _contents(listed) for listed in contents.filled(report)},
        "Could not run": [_error(result) for result in unexplained(report)],
        "By category": page_grid.grid(report, found),
        **{section.title: page_cards.cards(section, cards) for section, cards in sections.filled(report)},
        "Findings": page_findings.findings(found),
        "Other checks": list(_quiet_checks(report)),
    }
    main = tag("main", (tag("section", tag("h2", title), content) for title, content in parts.items() if content))
    body = tag("body", _header(report, found), main, tag("footer", f"agentguard {__version__}"), tag("script", script))
    page = f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("assets", name).read_text("ascii"))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _header(report: Report, found: Sequence[Fault]) -> Markup:
    levels = Counter(fault.severity for fault in found)
    passed = sum(result.status is Status.PASS for result in report.results)
    amounts = [(heading, levels[severity], severity.name.lower()) for severity, heading in HEADINGS.items()]
    amounts += [("Checks passed", passed, "pass"), ("Not run", sum(map(overview.was_not_run, report.results)), "soft")]
    tiles = (
        tag("div", tag("dt", name), tag("dd", f"{amount:,}"), class_=tone if amount else "skip")
        for name, amount, tone in amounts
    )
    notes = excuses.notes(report)
    if fixable := sum(bool(fault.finding.fix) for fault in found):
        notes.append(f"`agentguard fix` repairs {fixable} of the findings.")
    return tag(
        "header",
        tag("p", tag("b", "agentguard"), "" if report.target == "." else tag("code", report.target), class_="brand"),
        tag("h1", overview.verdict(report, found), class_="hard" if report.failed else "pass"),
        tag("p", _lead(report, found), class_="lead"),
        _provenance(report),
        tag("dl", tiles, class_="tiles"),
        (tag("p", prose(note), class_="note") for note in notes),
    )


def _provenance(report: Report) -> Markup:
    when = datetime.fromisoformat(report.date.upper()) if report.date else datetime.now(UTC)
    date = tag("time", when.strftime("%Y-%m-%d %H:%M %Z"), datetime=when.isoformat(timespec="seconds"))
    sources = [[*_source(source), "; "] for source in report.provenance[:_MOST_SOURCES] if source.repository]
    others = len(report.provenance) - _MOST_SOURCES
    return tag("p", sources, f"{others:,} more; " if others > 0 else "", date, class_="provenance dim")


def _source(source: Provenance) -> Iterator[str]:
    yield tag("b", source.repository)
    if source.commit:
        yield f", as {source.state} after commit " if source.state else " at commit "
        yield tag("code", source.commit[:10], title=source.commit)


def _lead(report: Report, found: Sequence[Fault]) -> str:
    rows = overview.standings(report, found)
    failing = sum(row.failed for row in rows)
    spread = f"{failing or 'None'} of {len(rows)} folders failed. " if len(rows) > 1 else ""
    return f"{spread}Checked with {overview.profile(report)}."


def _contents(listed: contents.Filled) -> list[Markup]:
    lists = []
    for group, entries in listed.groups:
        items = (
            tag("li", tag("b", name), tag("span", tag("code", detail) if detail else ""), tag("small", str(at)))
            for name, detail, at in entries
        )
        summary = tag("summary", tag("b", group.heading), tag("span", f"{len(entries):,}", class_="dim"))
        lists.append(tag("details", summary, tag("ul", items), class_="checks", open=len(entries) <= _MOST_UNFOLDED))
    return lists or [tag("p", listed.summary)]


def _error(result: Result) -> Markup:
    return tag(
        "p", tag("b", result.rule.code), " in ", tag("code", result.root), ": ", result.message, class_="error hard"
    )


def _quiet_checks(report: Report) -> Iterator[Markup]:
    by_root: dict[str, list[Result]] = {}
    for result in (quiet := overview.quiet_results(report)):
        by_root.setdefault(result.root, []).append(result)
    for root, results in by_root.items():
        labels = Counter(map(_quiet_label, results))
        counts = tag("span", ", ".join(f"{labels[label]} {label}" for label in _QUIET if labels[label]), class_="dim")
        yield tag(
            "details",
            tag("summary", tag("b", page_grid.label(root)), counts),
            tag("ul", map(_quiet_check, results)),
            class_="checks",
            open=len(quiet) <= _MOST_UNFOLDED,
        )


def _quiet_label(result: Result) -> str:
    passed, not_run, inapplicable = _QUIET
    if result.status is Status.PASS:
        return passed
    return not_run if overview.was_not_run(result) else inapplicable


def _quiet_check(result: Result) -> Markup:
    status = tag("span", result.status, class_=f"badge {result.status}")
    name = tag("small", result.rule.id) if result.rule.id != result.rule.code else ""
    return tag("li", status, tag("code", result.rule.code), tag("span", prose(result.message)), name)
