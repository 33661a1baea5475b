"""YAML to nodes, within limits. PyYAML loads only when needed, and always with its pure-Python parser."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.parse.nodes import Node
from agentguard.parse.simple_yaml import parse_simple
from agentguard.parse.text import Text

if TYPE_CHECKING:
    import yaml

_CHARACTERS_PER_VALUE = 100


class Document(NamedTuple):
    root: Node
    duplicates: list[tuple[str, Location]]  # the later of two equal keys, whose value wins
    aliases: list[Location]


def read_yaml(text: Text) -> Document:
    if text.bad_line:
        raise UnreadableError(text.at(text.bad_line), "it is not valid UTF-8")
    return parse_yaml(text.content, text.at(1))


def parse_yaml(source: str, start: Location) -> Document:
    """Parse one document whose first line is at `start`, or raise UnreadableError."""
    root = parse_simple(source, start)
    return Document(root, [], []) if root else parse_with_pyyaml(source, start)


def parse_with_pyyaml(source: str, start: Location) -> Document:
    import yaml

    if len(source) > limits.YAML_BYTES:
        raise UnreadableError(start, f"it is larger than the limit of {limits.YAML_BYTES // limits.MEGABYTE} MB")
    # PyYAML's own line numbers also count U+2028 and the like, which git and editors do not.
    line_ends = [found.start() for found in re.finditer("\n", source.rstrip())]

    def locate(offset: int) -> Location:
        return Location(start.path, start.line + bisect_left(line_ends, offset))

    try:
        return _Builder(yaml.SafeLoader(source), locate).document()
    except yaml.MarkedYAMLError as error:
        # The error's full text quotes the source line, and its `problem` may quote a name from it.
        unclosed = error.problem_mark and error.problem_mark.index >= len(source.rstrip())
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        offset = mark.index if mark else 0
        raise UnreadableError(locate(offset), _pasted(source, offset) or _cause(error.problem or "")) from None
    except yaml.reader.ReaderError as error:
        raise UnreadableError(locate(error.position), "it holds a control character") from None
    except (ValueError, OverflowError):
        raise UnreadableError(start, "it holds an escape or a directive that YAML does not allow") from None


def _pasted(source: str, offset: int) -> str:
    """What copying from a web page leaves behind, and the parser's own complaint would not point to."""
    if source.startswith("```", offset):
        return "it has a Markdown code fence in it"
    if re.search(r"(?m)^ *+(?:-|[\w-]++:)?\xa0", source):
        return "it has a no-break space where YAML wants a plain one"
    return ""


def _cause(problem: str) -> str:
    causes = {
        "mapping values are not allowed": "a value holds ': ' without quotes, or the indentation is wrong",
        "found character '\\t'": "it has a tab where YAML wants spaces",
        "that cannot start any token": "a value starts with a character that needs quotes",
        "could not find expected ':'": "a line is neither `key: value` nor indented under one",
        "expected <block end>": "the indentation is uneven, or text follows a closing quote or bracket",
        "unexpected end of stream": "a quote is never closed",
        "<stream end>": "a bracket is never closed",
        "expected ',' or": "a bracket is never closed, or an item in it needs quotes",
        "escape": "a backslash in double quotes is not a valid escape",
        "expected alphabetic or numeric": "a value starts with * or & and needs quotes",
    }
    return next((cause for sign, cause in causes.items() if sign in problem), "its syntax is not valid YAML")


class _Builder:
    """Builds nodes straight from parser events, so that limits hold before anything is expanded."""

    def __init__(self, loader: "yaml.SafeLoader", locate: Callable[[int], Location]) -> None:
        self._loader: Any = loader
        self._locate = locate
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._size = 0
        self._duplicates: list[tuple[str, Location]] = []
        self._aliases: list[Location] = []

    def document(self) -> Document:
        self._loader.get_event()
        root = Node(self._locate(0), None)
        if self._next_is("DocumentStartEvent"):
            self._loader.get_event()
            root = self._node(0)
            self._loader.get_event()
        if self._next_is("DocumentStartEvent"):
            raise UnreadableError(self._at(self._loader.peek_event()), "`---` starts a second document")
        return Document(root, self._duplicates, self._aliases)

    def _next_is(self, kind: str) -> bool:
        return type(self._loader.peek_event()).__name__ == kind

    def _at(self, event: Any) -> Location:
        return self._locate(event.start_mark.index)

    def _node(self, depth: int) -> Node:
        event, size_before = self._loader.get_event(), self._size
        kind, at = type(event).__name__, self._at(event)
        if depth > limits.NESTING:
            raise UnreadableError(at, f"it is nested deeper than the limit of {limits.NESTING} levels")
        if kind == "AliasEvent":
            return self._alias(event.anchor, at)
        # Long text counts for more, or many aliases of it would multiply the work of every rule.
        self._grow(1 + len(getattr(event, "value", "")) // _CHARACTERS_PER_VALUE, at)
        if kind == "ScalarEvent":
            node = Node(at, self._scalar(event, at), event.value)
        elif event.tag not in (None, "!", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"):
            raise UnreadableError(at, "it uses a tag that plain YAML does not have")
        else:
            node = Node(at, self._sequence(depth) if kind == "SequenceStartEvent" else self._mapping(depth))
            self._loader.get_event()
        if event.anchor:
            self._anchors[event.anchor] = (node, self._size - size_before)
        return node

    def _alias(self, anchor: str, at: Location) -> Node:
        if anchor not in self._anchors:
            raise UnreadableError(at, "a value starts with * but names no finished anchor; it may need quotes")
        node, size = self._anchors[anchor]
        self._grow(size, at)
        self._aliases.append(at)
        return Node(at, node.value, node.text)

    def _grow(self, size: int, at: Location) -> None:
        self._size += size
        if self._size > limits.EXPANDED_NODES:
            raise UnreadableError(at, f"it expands past the limit of {limits.EXPANDED_NODES:,} values")

    def _scalar(self, event: Any, at: Location) -> object:
        from yaml import ScalarNode

        tag = (
            event.tag if event.tag not in (None, "!") else self._loader.resolve(ScalarNode, event.value, event.implicit)
        )
        if tag.endswith((":str", ":merge")):
            return event.value
        try:
            if tag.endswith((":int", ":float")) and len(event.value) > 1000:
                raise ValueError  # a long base-60 number takes quadratic time
            return self._loader.construct_object(ScalarNode(tag, event.value), deep=True)
        except Exception:  # PyYAML raises whatever its conversion did
            raise UnreadableError(at, "a value looks like a date, number or tag but is not one; quote it") from None

    def _sequence(self, depth: int) -> list[Node]:
        items = []
        while not self._next_is("SequenceEndEvent"):
            items.append(self._node(depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[str, Node]:
        fields: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while not self._next_is("MappingEndEvent"):
            key, value = self._node(depth + 1), self._node(depth + 1)
            if key.is_mapping or key.is_list:
                raise UnreadableError(key.at, "a key is a list or a mapping; a value such as {{x}} needs quotes")
            if key.text == "<<":
                for source in value.items if value.is_list else [value]:
                    if not source.is_mapping:
                        raise UnreadableError(key.at, "`<<` merges something that is not a mapping")
                    merged.update({name: node for name, node in source.fields.items() if name not in merged})
                continue
            if key.text in fields:
                self._duplicates.append((key.text, key.at))
            fields[key.text] = Node(key.at, value.value, value.text)
        return merged | fields
