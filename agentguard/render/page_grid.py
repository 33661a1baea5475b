"""The page's grid of agents by category. A cell with findings is a button that filters the list to them."""

from collections.abc import Sequence

from agentguard.model import Report, Status
from agentguard.render import overview
from agentguard.render.faults import Fault
from agentguard.render.markup import Content, Markup, tag

_MOST_CATEGORIES = 40  # a saved report can invent any number, and cells grow with the product
_KEY = {"hard": "blocking", "soft": "warnings", "info": "suggestions", "pass": "passed", "skip": "does not apply"}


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
    head = tag("tr", tag("th", "Folder", scope="col"), (tag("th", tag("span", it), scope="col") for it in categories))
    body = (
        tag(
            "tr",
            _row_heading(row),
            (
                tag("td", _cell(by_cell.get((row.root, it), []), statuses.get((row.root, it), set())))
                for it in categories
            ),
        )
        for row in rows
    )
    table = tag("table", tag("thead", head), tag("tbody", body))
    key = tag("p", (tag("span", meaning, class_=tone) for tone, meaning in _KEY.items()), class_="key")
    return [tag("div", table, class_="grid", tabindex=0, role="region", aria_label="Findings by category"), key]


def label(root: str) -> str:
    return "Top folder" if root == "." else root


def _row_heading(row: overview.Standing) -> Markup:
    name = tag("button", label(row.root), data_root=row.root) if row.counts else tag("span", label(row.root))
    badge = tag("span", "fail" if row.failed else "pass", class_=f"badge {'hard' if row.failed else 'pass'}")
    return tag("th", tag("div", badge, name), scope="row")


def _cell(found: Sequence[Fault], statuses: set[Status]) -> Markup:
    """Its tone is that of the worst result, even where the fault is listed under another category."""
    if found:
        result = found[0].result
        tone = "hard" if Status.ERROR in statuses else found[0].severity.name.lower()
        meaning = f"{label(result.root)}, {result.rule.component}: {overview.tally(found)}"
        return tag(
            "button",
            f"{len(found):,}",
            class_=f"cell {tone}",
            title=meaning,
            aria_label=meaning,
            data_root=result.root,
            data_category=result.rule.component,
        )
    if Status.ERROR in statuses:
        mark, tone, meaning = "!", "hard", "could not run"
    elif statuses - {Status.PASS}:
        mark, tone, meaning = (
            "\N{BULLET}",
            "hard" if Status.FAIL in statuses else "soft",
            "listed under another category",
        )
    elif statuses:
        mark, tone, meaning = "\N{CHECK MARK}", "pass", _KEY["pass"]
    else:
        mark, tone, meaning = "\N{EN DASH}", "skip", _KEY["skip"]
    return tag("span", mark, class_=f"cell {tone}", title=meaning, role="img", aria_label=meaning)
