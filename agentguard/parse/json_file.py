"""JSON to nodes, within limits. `json` decides what is valid, and one scan finds where each value is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.parse.nodes import Node, Span
from agentguard.parse.text import Text

_STRING = r""" " (?: [^"\\]++ | \\. )*+ "? """
_TOKEN = rf"""
    {_STRING}
  | [\[\]{{}}]
  | [^\s\[\]{{}}:,]+     # a number, true, false or null
"""
_COMMENT = r"(?P<extra> //[^\n]*+ | /\* (?s:.*?) (?: \*/ | \Z ) )"
_TRAILING_COMMA = r"[\[{,] \s*+ , | (?P<extra> , ) (?= \s*+ [\]}] )"  # a comma that follows no value stays an error
_TOO_DEEP = f"it is nested deeper than the limit of {limits.NESTING} levels"
_CAUSES = {
    "Unterminated string": "a quote is never closed",
    "Invalid control character": "a string holds a tab or a line break, or its quote is never closed",
    "Invalid \\": "a backslash in a string is not a valid escape",
    "Expecting property name": "a key is not in double quotes",
    "Expecting ':'": "a key has no colon after it",
    "Expecting ','": "a comma or a closing bracket is missing, or a quote inside a string is not escaped",
    "Extra data": "text follows the end of the document",
}


class _Token(NamedTuple):
    text: str
    at: Location
    span: Span


def read_json(text: Text, comments: bool = False, trailing_commas: bool = False) -> Node:
    """The document, or UnreadableError. Of two equal keys the later wins."""
    if text.bad_line:
        raise UnreadableError(text.at(text.bad_line), "it is not valid UTF-8")
    return parse_json(text.content, text.path, comments, trailing_commas)


def read_json_object(text: Text, comments: bool = False, trailing_commas: bool = False) -> Node:
    """The same, for a file that means nothing unless it is an object."""
    if not (root := read_json(text, comments, trailing_commas)).is_mapping:
        raise UnreadableError(root.at, f"it is {root.kind}, not an object")
    return root


def parse_json(source: str, path: str = "", comments: bool = False, trailing_commas: bool = False) -> Node:
    """The spans of the nodes are offsets into `source`."""
    import json

    if comments and "/" in source:
        source = _blanked(source, _COMMENT)
    if trailing_commas:
        source = _blanked(source, _TRAILING_COMMA)
    try:
        json.loads(source, parse_int=str)
    except json.JSONDecodeError as error:
        offset, cause = _explained(source, error.pos, error.msg)
        raise UnreadableError(Location(path, source.count("\n", 0, offset) + 1), cause) from None
    except RecursionError:
        raise UnreadableError(Location(path, 1), _TOO_DEEP) from None
    tokens = _tokens(source, path)
    return _node(next(tokens), tokens, 0)


def _blanked(source: str, pattern: str) -> str:
    """With spaces for what the pattern's group `extra` matches outside strings, so that no offset moves."""

    def blank(match: re.Match[str]) -> str:
        return "\n".join(" " * len(line) for line in match[0].split("\n")) if match["extra"] else match[0]

    return re.sub(f"{_STRING} | {pattern}", blank, source, flags=re.VERBOSE)


def _explained(source: str, offset: int, problem: str) -> tuple[int, str]:
    before, rest = source[:offset].rstrip(), source[offset:].lstrip()
    if not rest:
        return max(len(before) - 1, 0), "it ends before every bracket is closed" if before else "it is empty"
    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return offset, "it has a merge-conflict marker"
    if rest.startswith(("//", "/*", "#")):
        return offset, "it has a comment, which JSON does not allow"
    # Python points at the comma from 3.13, and at the bracket before that.
    if "trailing comma" in problem or (before.endswith(",") and rest[0] in "]}"):
        return source.rindex(",", 0, offset + 1), "a comma comes before a closing bracket"
    default = "a value is missing or is not in double quotes"
    return offset, next((cause for sign, cause in _CAUSES.items() if problem.startswith(sign)), default)


def _tokens(source: str, path: str) -> Iterator[_Token]:
    line, counted_to = 1, 0
    for count, token in enumerate(re.finditer(_TOKEN, source, re.VERBOSE)):
        line += source.count("\n", counted_to, token.start())
        counted_to = token.start()
        at = Location(path, line)
        if count > 2 * limits.EXPANDED_NODES:  # a value and its key
            raise UnreadableError(at, f"it holds more than the limit of {limits.EXPANDED_NODES:,} values")
        yield _Token(token[0], at, Span(*token.span()))


def _node(first: _Token, rest: Iterator[_Token], depth: int) -> Node:
    if depth > limits.NESTING:
        raise UnreadableError(first.at, _TOO_DEEP)
    if first.text == "[":
        items = []
        while (last := next(rest)).text != "]":
            items.append(_node(last, rest, depth + 1))
        node = Node(first.at, items)
    elif first.text == "{":
        fields: dict[str, Node] = {}
        while (last := next(rest)).text != "}":
            key = _scalar(last).text
            value = _node(next(rest)._replace(at=last.at), rest, depth + 1)
            value.key_span, value.replaced = last.span, fields.get(key)
            fields[key] = value
        node = Node(first.at, fields)
    else:
        node, last = _scalar(first), first
    node.span = Span(first.span.start, last.span.end)
    return node


def _scalar(token: _Token) -> Node:
    import json

    if token.text in ("NaN", "Infinity", "-Infinity"):
        raise UnreadableError(token.at, "it has NaN or Infinity, which JSON does not allow")
    # `int` refuses thousands of digits, and JSON does not.
    value = json.loads(token.text, parse_int=int if len(token.text) < 1000 else float)
    return Node(token.at, value, value if isinstance(value, str) else token.text)
