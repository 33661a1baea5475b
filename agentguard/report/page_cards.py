"""The cards of a feature's section on the page."""

from collections.abc import Sequence

from agentguard.base.wording import counted
from agentguard.report.markup import Markup, tag
from agentguard.report.sections import Card, Meter, Section, figure

_GOOD_SHARE, _FAIR_SHARE = 0.8, 0.5


def cards(section: Section, shown: Sequence[Card]) -> Markup:
    return tag("div", (_card(card, section.unit) for card in shown), class_="cards")


def _card(card: Card, unit: str) -> Markup:
    size = "" if card.size is None else f", {counted(int(card.size), unit)}"
    title = tag("div", tag("h3", card.name), tag("p", tag("code", card.path), size, class_="dim"))
    score = "" if card.score is None else tag("p", figure(card.score), tag("small", "/100"), class_="score")
    verdict = tag("p", card.verdict, class_=f"decision badge {card.tone}") if card.verdict else ""
    unknown = _unknown(card.unknown) if card.unknown else ""
    reason = tag("p", f"Because {card.reason}.") if card.reason else ""
    return tag("article", tag("div", title, score), verdict, reason, map(_meter, card.meters), unknown, class_="card")


def _unknown(lines: Sequence[str]) -> Markup:
    return tag("details", tag("summary", f"{len(lines)} not known"), tag("ul", (tag("li", line) for line in lines)))


def _meter(meter: Meter) -> Markup:
    if meter.points is None or not meter.possible:
        return tag("div", tag("span", meter.name), tag("span", "not scored", class_="dim"), class_="category")
    tone = _tone(meter.points / meter.possible)
    return tag(
        "div",
        tag("span", meter.name),
        tag("span", f"{figure(meter.points)}/{figure(meter.possible)}", class_="dim"),
        tag("progress", value=meter.points, max=meter.possible, aria_label=meter.name, class_=tone),
        class_="category",
    )


def _tone(share: float) -> str:
    if share >= _GOOD_SHARE:
        return "pass"
    return "soft" if share >= _FAIR_SHARE else "hard"
