"""The sections that features add to the Markdown report and the HTML page."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentguard.base.model import Report, Result
from agentguard.engine.extensions import feature_modules


class Meter(NamedTuple):
    """A part of a score. None is a figure that the report does not give."""

    name: str
    points: float | None
    possible: float | None


class Card(NamedTuple):
    """One subject: a card on the page, and a row in Markdown."""

    name: str
    path: str
    verdict: str
    tone: str  # the colour of the verdict: "pass", "soft", "hard" or "skip"
    size: float | None  # in the section's unit
    score: float | None  # out of 100
    meters: Sequence[Meter]
    unknown: Sequence[str]
    reason: str = ""  # for a verdict that the score alone does not explain


class Section(NamedTuple):
    """A feature declares this as SECTION in its module `section`."""

    title: str
    subject: str  # what a card is about, as a column heading
    unit: str  # what a card's size counts, in the singular
    code: str  # the rule whose results it shows
    card: Callable[[Result], Card | None]
    path_facts: tuple[str, ...] = ()  # the facts of those results that are paths from the target


def declared() -> list[Section]:
    return [module.SECTION for module in feature_modules("section")]


def filled(report: Report) -> Iterator[tuple[Section, list[Card]]]:
    """Each section that has something to show, with its cards."""
    for section in declared():
        results = (result for result in report.results if result.rule.code == section.code)
        if cards := [card for card in map(section.card, results) if card]:
            yield section, cards


def figure(number: float | None) -> str:
    return "?" if number is None else f"{round(number, 1):g}"
