"""The page's grid of agents by category. A cell with findings is a button that filters the list to them."""

from collections.abc import Iterator, Sequence

from agentguard.base.model import Report, Status, worst
from agentguard.report import overview
from agentguard.report.faults import Fault
from agentguard.report.markup import Content, Markup, breakable, tag

_MOST_CATEGORIES = 40  # a saved report can invent any number, and cells grow with the product
_MOST_UPRIGHT = 8
_TONES = {"hard": "blocking", "soft": "warnings", "info": "suggestions"}
_MARKS = {
    Status.ERROR: ("!", "hard", "could not run"),
    Status.FAIL: ("\N{BULLET}", "hard", "listed under another category"),
    Status.WARN: ("\N{BULLET}", "soft", "listed under another category"),
    Status.PASS: ("\N{CHECK MARK}", "pass", "passed"),
    Status.SKIP: ("\N{EN DASH}", "skip", "does not apply"),
}


def grid(report: Report, found: Sequence[Fault]) -> Content:
    if len(rows := overview.standings(report, found)) < 2:
        return ""
    statuses: dict[tuple[str, str], set[Status]] = {}
    for result in report.results:
        if result.status is not Status.SKIP:
            statuses.setdefault((result.root, result.rule.component), set()).add(result.status)
    by_cell: dict[tuple[str, str], list[Fault]] = {}
    for fault in found:
        by_cell.setdefault((fault.result.root, fault.result.rule.component), []).append(fault)
    categories = list(dict.fromkeys(category for _, category in statuses))[:_MOST_CATEGORIES]
    headings = (tag("th", tag("span", category), scope="col") for category in categories)
    head = tag("tr", tag("th", "Folder", scope="col"), headings)

    def cells(root: str) -> Iterator[Markup]:
        for category in categories:
            key = root, category
            yield tag("td", _cell(category, by_cell.get(key, []), statuses.get(key, set())))

    body = (tag("tr", _row_heading(row), cells(row.root)) for row in rows)
    table = tag(
        "table", tag("thead", head), tag("tbody", body), class_="many" if len(categories) > _MOST_UPRIGHT else "few"
    )
    marks = {meaning: (mark, tone) for mark, tone, meaning in _MARKS.values()}
    key = tag(
        "p",
        (tag("span", tag("i", "2", class_=f"cell filled {tone}"), meaning) for tone, meaning in _TONES.items()),
        (tag("span", tag("i", mark, class_=f"cell {tone}"), meaning) for meaning, (mark, tone) in marks.items()),
        class_="key",
    )
    return [tag("div", table, class_="grid", tabindex=0, role="region", aria_label="Findings by category"), key]


def label(root: str) -> str:
    return "Top folder" if root == "." else root


def _row_heading(row: overview.Standing) -> Markup:
    name = tag("button" if row.counts else "span", breakable(label(row.root)), data_root=row.root)
    badge = tag("span", "fail" if row.failed else "pass", class_=f"badge {'hard' if row.failed else 'pass'}")
    return tag("th", tag("div", badge, name), scope="row")


def _cell(category: str, found: Sequence[Fault], statuses: set[Status]) -> Markup:
    if found:
        root = found[0].result.root
        tone = "hard" if Status.ERROR in statuses else found[0].severity.name.lower()
        meaning = f"{label(root)}, {category}: {overview.tally(found)}"
        return tag(
            "button",
            f"{len(found):,}",
            class_=f"cell filled {tone}",
            title=meaning,
            aria_label=meaning,
            data_root=root,
            data_category=category,
        )
    mark, tone, meaning = _MARKS[worst(statuses or {Status.SKIP})]
    return tag(
        "span", mark, class_=f"cell {tone}", title=meaning, role="img", aria_label=meaning, data_category=category
    )
