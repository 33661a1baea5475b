"""Add and remove blocks of a YAML file as text, so that its comments and layout stay."""

import re
from collections.abc import Sequence

from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.parse.nodes import Node
from agentguard.parse.yaml_file import parse_yaml

Step = str | int  # a key or an index
_EMPTY_VALUE = r"(?<=:)[ \t]+(?:\[[ \t]*\]|\{[ \t]*\}|null|~)(?=[ \t]*(?:#|\r?\n))"


class YamlDraft:
    """An edit raises UnreadableError where the file is not written in block style."""

    def __init__(self, path: str, text: str) -> None:
        self._start = Location(path, 1)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._lacks_final_end = bool(text) and not text.endswith("\n")
        self._lines: list[str] = re.findall(r"[^\n]*\n", text + self._line_end if self._lacks_final_end else text)
        self._parse()

    @property
    def text(self) -> str:
        text = "".join(self._lines)
        return text.removesuffix(self._line_end) if self._lacks_final_end else text

    def node(self, path: Sequence[Step]) -> Node:
        node = self.root
        for step in path:
            node = node[step] if isinstance(step, str) else node.items[step]
        return node

    def line(self, node: Node) -> str:
        return self._lines[node.at.line - 1]

    def set_line(self, node: Node, line: str) -> None:
        self._lines[node.at.line - 1] = line
        self._parse()

    def append(self, path: Sequence[Step], lines: Sequence[str]) -> None:
        """Add one member, given as unindented lines, at the end of the mapping or list at `path`."""
        parent = self.node(path)
        members = _members(parent)
        if members:
            indent, end = _indent(self.line(members[0])), self._end_of(members[-1])
        elif path:
            heading = parent.at.line - 1
            self._lines[heading] = re.sub(_EMPTY_VALUE, "", self._lines[heading], count=1)
            indent, end = _indent(self._lines[heading]) + 2, heading + 1
        else:
            indent, end = 0, len(self._lines)
        self._lines[end:end] = [f"{' ' * indent}{line}{self._line_end}" for line in lines]
        try:
            self._parse()
            is_added = len(_members(self.node(path))) == len(members) + 1
        except UnreadableError:
            is_added = False
        if not is_added:
            name = f"`{path[-1]}`" if path else "the file"
            raise UnreadableError(parent.at, f"{name} is not written as a plain block")

    def remove(self, node: Node) -> None:
        """Take out a member that starts on a line of its own."""
        del self._lines[node.at.line - 1 : self._end_of(node)]
        self._parse()

    def _end_of(self, node: Node) -> int:
        """The index after a member's last line. A comment that is not indented under it belongs to what follows."""
        opening, end = self.line(node), node.at.line
        indent, is_item = _indent(opening), opening.lstrip().startswith("-")
        for index, line in enumerate(self._lines[end:], end):
            is_own_item = not is_item and _indent(line) == indent and re.match(r" *-\s", line)
            if line.strip() and (_indent(line) > indent or is_own_item):
                end = index + 1
            elif line.strip() and not line.lstrip().startswith("#"):
                break
        return end

    def _parse(self) -> None:
        self.root = parse_yaml("".join(self._lines), self._start).root


def _members(node: Node) -> list[Node]:
    """In the order of the file. Those that a merge key brings from elsewhere come first, and are left out."""
    members = [*node.items, *node.fields.values()]
    return sorted((member for member in members if member.at.line >= node.at.line), key=lambda member: member.at.line)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
