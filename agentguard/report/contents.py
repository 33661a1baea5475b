"""A list of what the target holds, which a feature can put before the findings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentguard.base.model import Location, Report
from agentguard.engine.extensions import feature_modules
from agentguard.report.faults import printable
from agentguard.report.lines import paint

_WIDTH = 118


class Group(NamedTuple):
    key: str  # in the result's facts, where it has a list of {name, detail, path, line}
    heading: str
    is_brief: bool = False  # its names are enough
    most: int | None = None  # of the names that are shown


class Contents(NamedTuple):
    """A feature declares this as CONTENTS in its module `contents`."""

    title: str
    code: str  # the rule whose result has the list
    groups: tuple[Group, ...]


class Entry(NamedTuple):
    name: str
    detail: str
    at: Location


class Filled(NamedTuple):
    title: str
    groups: list[tuple[Group, list[Entry]]]  # those that have entries
    summary: str


def filled(report: Report) -> Iterator[Filled]:
    for contents in (module.CONTENTS for module in feature_modules("contents")):
        for result in report.results:
            if result.rule.code == contents.code and contents.groups[0].key in result.facts:
                groups = ((group, _entries(result.facts.get(group.key))) for group in contents.groups)
                yield Filled(contents.title, [pair for pair in groups if pair[1]], result.message.capitalize() + ".")


def _entries(facts: object) -> list[Entry]:
    """A saved report may hold anything in its facts."""
    items = [item for item in facts if isinstance(item, Mapping)] if isinstance(facts, list | tuple) else []
    return [
        Entry(
            str(item.get("name", "")),
            str(item.get("detail", "")),
            Location(str(item.get("path", "")), line if isinstance(line := item.get("line"), int) else 0),
        )
        for item in items
    ]


def names(group: Group, entries: list[Entry]) -> tuple[list[str], str]:
    """The first names of a brief group, and words for the rest."""
    distinct = list(dict.fromkeys(entry.name for entry in entries))
    shown = distinct[: group.most]
    rest = len(distinct) - len(shown)
    return shown, f"and {rest:,} more in the JSON report" if rest else ""


def text_blocks(report: Report, colour: bool) -> Iterator[list[str]]:
    for title, groups, summary in filled(report):
        lines = [paint(f"{title}:", "1", colour), *([] if groups else [f"  {printable(summary)}"])]
        for group, entries in groups:
            lines += [f"  {group.heading} ({len(entries):,})", *(f"    {line}" for line in _lines(group, entries))]
        yield lines


def as_notes(report: Report) -> list[str]:
    groups = (pair for contents in filled(report) for pair in contents.groups)
    return [f"{group.heading}: {' '.join(_lines(group, entries))}" for group, entries in groups]


def _lines(group: Group, entries: list[Entry]) -> list[str]:
    if not group.is_brief:
        return [printable(f"{entry.name}: {entry.detail}  [{entry.at}]") for entry in entries]
    from textwrap import wrap

    shown, rest = names(group, entries)
    joined = ", ".join(filter(None, [*map(printable, shown), rest]))
    return list(map(printable, wrap(joined, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)))
