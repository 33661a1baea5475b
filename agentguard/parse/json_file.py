"""Strict JSON to nodes, within limits. `json` decides what is valid, and a second pass finds each value's line."""

import re
from collections.abc import Iterator

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text

_TOKEN = r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s\[\]{}:,]+'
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


def read_json(text: Text) -> Node:
    """The document, or UnreadableError. Of two equal keys the later wins."""
    import json

    if text.bad_line:
        raise UnreadableError(text.at(text.bad_line), "it is not valid UTF-8")
    try:
        json.loads(text.content, parse_int=str)
    except json.JSONDecodeError as error:
        offset, cause = _explained(text.content, error.pos, error.msg)
        raise UnreadableError(text.at_offset(offset), cause) from None
    except RecursionError:
        raise UnreadableError(text.at(1), _TOO_DEEP) from None
    tokens = _tokens(text)
    return _node(*next(tokens), tokens, 0)


def read_json_object(text: Text) -> Node:
    """The same, for a file that means nothing unless it is an object."""
    if not (root := read_json(text)).is_mapping:
        raise UnreadableError(root.at, f"it is {root.kind}, not an object")
    return root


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


def _tokens(text: Text) -> Iterator[tuple[str, Location]]:
    line, counted_to = 1, 0
    for count, token in enumerate(re.finditer(_TOKEN, text.content)):
        line += text.content.count("\n", counted_to, token.start())
        counted_to = token.start()
        if count > 2 * limits.EXPANDED_NODES:  # a value and its key
            raise UnreadableError(text.at(line), f"it holds more than the limit of {limits.EXPANDED_NODES:,} values")
        yield token[0], text.at(line)


def _node(token: str, at: Location, rest: Iterator[tuple[str, Location]], depth: int) -> Node:
    if depth > limits.NESTING:
        raise UnreadableError(at, _TOO_DEEP)
    if token == "[":
        items = []
        while (item := next(rest))[0] != "]":
            items.append(_node(*item, rest, depth + 1))
        return Node(at, items)
    if token == "{":
        fields = {}
        while (key := next(rest))[0] != "}":
            fields[_scalar(*key).text] = _node(next(rest)[0], key[1], rest, depth + 1)
        return Node(at, fields)
    return _scalar(token, at)


def _scalar(token: str, at: Location) -> Node:
    import json

    if token in ("NaN", "Infinity", "-Infinity"):
        raise UnreadableError(at, "it has NaN or Infinity, which JSON does not allow")
    # `int` refuses thousands of digits, and JSON does not.
    value = json.loads(token, parse_int=int if len(token) < 1000 else float)
    return Node(at, value, value if isinstance(value, str) else token)
