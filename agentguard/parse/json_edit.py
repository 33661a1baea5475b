"""Add and remove one value in valid JSON text, and leave every other character as it is. It may have comments."""

import json
import re
from collections.abc import Sequence

from agentguard.parse.json_file import parse_json
from agentguard.parse.nodes import Node, Span
from agentguard.parse.text import indentation

Step = str | int  # a key or an index


def appended(text: str, path: Sequence[Step], value: object, key: str = "") -> str:
    """With `value` as the last member of the array at `path`, or under `key` in the object there."""
    container = _find(text, path)
    opening, end = _span(container)
    members = _members(container)
    indented = re.search(r"\n([ \t]+)\S", text)
    unit = indented[1] if indented else "  "
    line_end = "\r\n" if "\r\n" in text else "\n"
    label = f"{json.dumps(key)}: " if key else ""
    outer = line_end + _indentation(text, opening)
    if members and "\n" not in text[opening : members[0].start]:
        written = " " + label + json.dumps(value)
    else:
        gap = line_end + _indentation(text, members[0].start) if members else outer + unit
        written = gap + label + json.dumps(value, indent=unit).replace("\n", gap)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    return text[: end - 1].rstrip() + written + outer + text[end - 1 :]


def removed(text: str, path: Sequence[Step]) -> str:
    """Without the member at `path`, and its comma."""
    container = _find(text, path[:-1])
    members = _members(container)
    index = members.index(_extent(_member(container, path[-1])))
    if len(members) == 1:
        opening, end = _span(container)
        return text[: opening + 1] + text[end - 1 :]
    if index == 0:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[index - 1].end] + text[members[index].end :]


def _find(text: str, path: Sequence[Step]) -> Node:
    node = parse_json(text, comments=True, trailing_commas=True)
    for step in path:
        node = _member(node, step)
    return node


def _member(container: Node, step: Step) -> Node:
    return container.items[step] if isinstance(step, int) else container[step]


def _members(container: Node) -> list[Span]:
    """In the order of the text, with those that a later equal key replaces."""
    nodes = [*container.items, *container.fields.values()]
    for node in nodes:
        if node.replaced:
            nodes.append(node.replaced)
    return sorted(map(_extent, nodes))


def _extent(member: Node) -> Span:
    """From its key, if it has one, to the end of its value."""
    return Span((member.key_span or _span(member)).start, _span(member).end)


def _span(node: Node) -> Span:
    assert node.span  # the JSON reader gives every node one
    return node.span


def _indentation(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return indentation(line)
