"""The plain block YAML that most manifests and frontmatter are, read without PyYAML, which is slow to load.

Anything unusual or wrong is left to PyYAML. A property test holds that the two agree on all that is read here.
"""

import re

from agentguard.base.model import Location
from agentguard.parse.nodes import Node

_LONGEST, _DEEPEST = 100_000, 30  # well inside the limits, which PyYAML's side reports
_KEY = r"([A-Za-z_][\w.-]{0,100}):(?: +|$)"
# Text that YAML takes for no other type: it starts like a word or a path, or is a version or a size.
_PLAIN = r"(?:[.<]?[^\W\d_]|[$/(]|[.~]/).*|\d+\.\d+\.\d+|[1-9]\d*[gmGM]"
_QUOTED = r'"[^"\\]*"|' + r"'[^']*'"
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "null", ".inf", ".nan")
_BLOCK_STYLES = ("|", "|-", ">", ">-")


class _NotSimpleError(Exception):
    pass


def parse_simple(source: str, start: Location) -> Node | None:
    """Nested mappings and lists of one-line values and blocks of text. Else None."""
    if len(source) > _LONGEST or not source.replace("\n", "").isprintable():
        return None
    reader = _Reader(source, start)
    try:
        return reader.collection(0, 0) if reader.indent() == 0 and not reader.is_item() else None
    except _NotSimpleError:
        return None


class _Reader:
    def __init__(self, source: str, start: Location) -> None:
        self._lines = source.split("\n")
        self._start = start
        self._index = 0

    def indent(self) -> int:
        """Move to the next line that says something, and give its indentation, or -1 at the end."""
        while self._index < len(self._lines):
            line = self._lines[self._index]
            if line.lstrip(" ")[:1] not in ("", "#"):
                return _indent_of(line)
            self._index += 1
        return -1

    def is_item(self) -> bool:
        return self._lines[self._index].lstrip(" ").startswith("- ")

    def collection(self, indent: int, depth: int) -> Node:
        at = self._here()
        if depth > _DEEPEST:
            raise _NotSimpleError
        value = self._items(indent, depth) if self.is_item() else self._fields(indent, depth)
        if self.indent() > indent:
            raise _NotSimpleError
        return Node(at, value)

    def _here(self) -> Location:
        return Location(self._start.path, self._start.line + self._index)

    def _items(self, indent: int, depth: int) -> list[Node]:
        items = []
        while self.indent() == indent and self.is_item():
            line = self._lines[self._index].replace("-", " ", 1)
            if re.match(_KEY, line.lstrip(" ")):
                self._lines[self._index] = line
                items.append(self.collection(_indent_of(line), depth + 1))
            else:
                items.append(_one_line(self._here(), _uncommented(line.lstrip(" "))))
                self._index += 1
        return items

    def _fields(self, indent: int, depth: int) -> dict[str, Node]:
        fields: dict[str, Node] = {}
        while self.indent() == indent:
            at, line = self._here(), self._lines[self._index][indent:]
            key = re.match(_KEY, line)
            if not key or key[1] in fields:
                raise _NotSimpleError
            self._index += 1
            written = _uncommented(line[key.end() :])
            if written in _BLOCK_STYLES:
                text = self._block(written, indent)
                fields[key[1]] = Node(at, text, text)
            elif written:
                fields[key[1]] = _one_line(at, written)
            else:
                inner = self.indent()
                is_nested = inner > indent or (inner == indent and self.is_item())
                fields[key[1]] = Node(at, self.collection(inner, depth + 1).value if is_nested else None)
        return fields

    def _block(self, style: str, indent: int) -> str:
        lines = []
        while self._index < len(self._lines) and (
            (line := self._lines[self._index]) == "" or _indent_of(line) > indent
        ):
            lines.append(line)
            self._index += 1
        is_ended = self._index < len(self._lines) or lines[-1:] == [""]
        while lines and not lines[-1]:
            lines.pop()
        margin = _indent_of(lines[0]) if lines else 0
        if not margin or not is_ended or any(line.isspace() or 0 < _indent_of(line) < margin for line in lines):
            raise _NotSimpleError
        if style[0] == ">" and any(_indent_of(line) != margin for line in lines):
            raise _NotSimpleError
        text = ("\n" if style[0] == "|" else " ").join(line[margin:] for line in lines)
        return text if style.endswith("-") else text + "\n"


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _uncommented(rest: str) -> str:
    quoted = re.match(_QUOTED, rest)
    comment = f" {rest}".find(" #", quoted.end() if quoted else 0)
    return (rest if comment < 0 else rest[:comment]).rstrip(" ")


def _one_line(at: Location, written: str) -> Node:
    if written == "{}":
        return Node(at, {})
    if written.startswith("[") and written.endswith("]"):
        return Node(at, _flow_items(at, written[1:-1]))
    if written in ("true", "false"):
        return Node(at, written == "true", written)
    if re.fullmatch(_QUOTED, written):
        return Node(at, written[1:-1], written[1:-1])
    if re.fullmatch(r"0|[1-9][0-9]{0,15}", written):
        return Node(at, int(written), written)
    if not re.fullmatch(_PLAIN, written) or written.lower() in _KEYWORDS or ": " in f"{written} ":
        raise _NotSimpleError
    return Node(at, written, written)


def _flow_items(at: Location, inside: str) -> list[Node]:
    """An item with a comma in its quotes falls apart here, and neither half is simple."""
    items = [item.strip(" ") for item in inside.split(",")] if inside.strip(" ") else []
    if any(mark in item for item in items if not re.fullmatch(_QUOTED, item) for mark in "[]{}?"):
        raise _NotSimpleError
    return [_one_line(at, item) for item in items]
