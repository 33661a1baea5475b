"""The YAML between `---` lines at the top of a Markdown file, read the way Claude Code reads it."""

import re
from typing import NamedTuple

from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text
from agentguard.parse.yaml_file import parse_yaml

ONE_LINE_FIELD = r"([A-Za-z_-]+):[ \t]+(\S.*)"
_PUNCTUATION = r"[{}\[\]*&#!|>%@`]|: "


class Frontmatter(NamedTuple):
    fields: Node  # what Claude Code gets: always a mapping, and an empty one if it gets nothing
    body: str
    body_line: int = 1  # the line of the file at which `body` starts
    source: str = ""  # the YAML as written, which starts at line 2
    present: bool = False
    error: UnreadableError | None = None  # why `source` is not a strict YAML mapping
    lost: bool = False  # Claude Code cannot parse it either


def read_frontmatter(text: Text) -> Frontmatter:
    """Never raises. Without an opening and a closing `---`, the whole file is the body."""
    content, nothing = text.content, Node(text.at(1), {})
    opening = re.match(r"---[ \t]*\n", content)
    closing = opening and re.compile(r"^---+[ \t]*$\n?", re.MULTILINE).search(content, opening.end())
    if not opening or not closing:
        return Frontmatter(nothing, content)
    source, start = content[opening.end() : closing.start()], text.at(2)
    fields, error = None, None
    try:
        fields = _mapping(source, start)
    except UnreadableError as refusal:
        error = refusal
    if error or "---" in source:
        # Claude Code stops at the first `---`, even in the middle of a line.
        fields = _forgiving(source.partition("---")[0], start)
    body_line = source.count("\n") + 3
    return Frontmatter(fields or nothing, content[closing.end() :], body_line, source, True, error, fields is None)


def is_quoted(value: str) -> bool:
    return len(value) > 1 and value[0] == value[-1] and value[0] in "'\""


def quoted(value: str) -> str:
    """A YAML scalar that means exactly this one line of text."""
    return "'" + value.replace("'", "''") + "'" if '"' in value or "\\" in value else f'"{value}"'


def _mapping(source: str, start: Location) -> Node:
    root = parse_yaml(source, start).root
    if root.value is None:
        return Node(start, {})
    if not root.is_mapping:
        raise UnreadableError(start, f"it is {root.kind}, not `key: value` lines")
    return root


def _forgiving(source: str, start: Location) -> Node | None:
    """Claude Code takes tabs for spaces, and after a failure quotes each top-level value that holds punctuation."""
    lines = source.replace("\t", "  ").split("\n")
    for attempt in (lines, map(_with_value_quoted, lines)):
        try:
            return _mapping("\n".join(attempt), start)
        except UnreadableError:
            continue
    return None


def _with_value_quoted(line: str) -> str:
    field = re.fullmatch(ONE_LINE_FIELD, line.rstrip())
    if field and not is_quoted(field[2]) and re.search(_PUNCTUATION, field[2]):
        return f"{field[1]}: {quoted(field[2])}"
    return line
