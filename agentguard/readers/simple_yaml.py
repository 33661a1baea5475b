"""The plain YAML that most frontmatter is, read without PyYAML, which is slow to import and slow to run."""

import re

from agentguard.model import Location
from agentguard.readers.nodes import Node

_ENTRY = r"( *)(?:- +|([A-Za-z][\w-]{0,100}):(?: +|$))(.*)"
# Text that YAML takes for no other type: it starts with a letter, or is a version such as 1.2.3.
_PLAIN = r"[^\W\d_].*|\d+\.\d+\.\d+"
_QUOTED = r'"[^"\\]*"|' + r"'[^']*'"
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "null")
_BLOCK_STYLES = ("|", "|-", ">", ">-")


class _NotSimpleError(Exception):
    pass


def parse_simple(source: str, start: Location) -> Node | None:
    """Keys that hold a one-line value or list, a block of text, or one level of list or mapping. Else None."""
    if not source.endswith("\n") or not source.replace("\n", "").isprintable():
        return None
    groups: list[list[tuple[Location, str]]] = []
    for number, line in enumerate(source[:-1].split("\n"), start.line):
        if line[:1].isalpha():
            groups.append([])
        if groups:
            groups[-1].append((Location(start.path, number), line))
        elif line:
            return None
    try:
        return Node(groups[0][0][0], dict(_field(*group[0], group[1:]) for group in groups)) if groups else None
    except _NotSimpleError:
        return None


def _field(at: Location, line: str, below: list[tuple[Location, str]]) -> tuple[str, Node]:
    _, key, value = _entry(line)
    if value in _BLOCK_STYLES:
        text = _block(value, [line for _, line in below])
        return key, Node(at, text, text)
    entries = [(place, *_entry(line)) for place, line in below if line]
    if not entries:
        return key, _scalar(at, value)
    if value or len({(indent, not name) for _, indent, name, _ in entries}) > 1:
        raise _NotSimpleError
    if entries[0][2]:
        return key, Node(at, {name: _scalar(place, written) for place, _, name, written in entries})
    return key, Node(at, [_scalar(place, written) for place, _, _, written in entries])


def _entry(line: str) -> tuple[str, str, str]:
    """Indentation, key and value. A list item has no key."""
    if not (match := re.fullmatch(_ENTRY, line)):
        raise _NotSimpleError
    return match[1], match[2] or "", match[3].rstrip(" ")


def _scalar(at: Location, written: str) -> Node:
    if written in ("true", "false"):
        return Node(at, written == "true", written)
    if written.startswith("[") and written.endswith("]"):
        return Node(at, _flow_items(at, written[1:-1]))
    if re.fullmatch(_QUOTED, written):
        return Node(at, written[1:-1], written[1:-1])
    if not re.fullmatch(_PLAIN, written) or written.lower() in _KEYWORDS or ": " in f"{written} " or " #" in written:
        raise _NotSimpleError
    return Node(at, written, written)


def _flow_items(at: Location, inside: str) -> list[Node]:
    """An item with a comma in its quotes falls apart here, and neither half is simple."""
    items = [item.strip(" ") for item in inside.split(",")] if inside.strip(" ") else []
    if any(mark in item for item in items if not re.fullmatch(_QUOTED, item) for mark in "[]{}?"):
        raise _NotSimpleError
    return [_scalar(at, item) for item in items]


def _block(style: str, lines: list[str]) -> str:
    while lines and not lines[-1]:
        lines.pop()
    indents = {len(line) - len(line.lstrip(" ")) for line in lines}
    if len(indents) != 1 or 0 in indents or any(line.isspace() for line in lines):
        raise _NotSimpleError
    text = ("\n" if style[0] == "|" else " ").join(line.lstrip(" ") for line in lines)
    return text if style.endswith("-") else text + "\n"
