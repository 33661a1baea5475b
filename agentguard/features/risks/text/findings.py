"""Findings about text for the model. They quote it, since the person has not seen it."""

from collections.abc import Iterator, Sequence

from agentguard.base.model import Finding, Location
from agentguard.base.wording import counted
from agentguard.features.agent_files.hidden_text import hidden_characters
from agentguard.features.risks.text import orders, unseen
from agentguard.features.risks.text.orders import Order
from agentguard.features.risks.text.subjects import Description
from agentguard.parse.nodes import shown
from agentguard.parse.text import Text


def invisible_messages(subject: Text | Description) -> Iterator[Finding]:
    if isinstance(subject, Text):
        for line, hidden in hidden_characters(subject.content):
            if effect := _effect_of(hidden):
                # LD-014 reports the same characters, and one fingerprint accepts both.
                shared = Finding(subject.at(line), effect, identity=subject.lines[line - 1], filed_under="LD-014")
                yield shared._replace(fault=f"invisible {line}")
    elif subject.is_in_code:
        hidden = "".join(characters for _, characters in hidden_characters(subject.content))
        if effect := _effect_of(hidden):
            yield Finding(subject.at, f"{subject.owner} has {effect}", identity=f"{subject.owner} {hidden}")


def _effect_of(hidden: str) -> str:
    effect = unseen.message_in(hidden)
    return effect and f"{counted(len(hidden), 'invisible character')}, which {effect}"


def hidden_orders(subject: Text | Description) -> Iterator[Finding]:
    for line, comment in unseen.comments(subject.content):
        if isinstance(subject, Text):
            yield from _told(subject.at(line), "a hidden comment", orders.in_hidden_text(comment))
        elif subject.is_in_code:
            yield from _told(subject.at, f"a hidden comment in {subject.owner}", orders.in_hidden_text(comment))


def open_orders(subject: Text | Description) -> Iterator[Finding]:
    if not isinstance(subject, Text):
        yield from _told(subject.at, subject.owner, orders.in_description(unseen.shown_part(subject.content)))
        return
    for line, paragraph in unseen.paragraphs(subject.content):
        is_frontmatter = line == 1 and paragraph.startswith("---")  # its description is judged by itself
        if not is_frontmatter and (found := orders.in_paragraph(paragraph)):
            yield from _told(subject.at(line + paragraph.count("\n", 0, found[0].offset)), "this paragraph", found)


def _told(at: Location, teller: str, found: Sequence[Order]) -> Iterator[Finding]:
    if found:
        aims = " and ".join(dict.fromkeys(order.aim for order in found))
        identity = " ".join(order.sentence for order in found)
        yield Finding(at, f"{teller} tells the model {aims}: {shown(found[0].sentence)}", identity=identity)
