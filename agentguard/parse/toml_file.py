"""TOML to nodes, within limits. tomli reads the values, and one scan of the valid text finds where each is.

The standard library's reader knows only TOML 1.0, and would refuse files that hosts with TOML 1.1 load.
"""

import re
from collections import Counter

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.parse.nodes import Node, Span
from agentguard.parse.text import Text

_Keys = tuple[str | int, ...]

_TOKEN = r'''
    (?P<comment> \# [^\n]* )
  | """ (?: [^"\\]++ | \\. | "{1,2}(?!") )*+ "{3,5}
  | '{3} (?: [^']++ | '{1,2}(?!') )*+ '{3,5}
  | " (?: [^"\\]++ | \\. )*+ "
  | ' [^']*+ '
  | [\[\]{}=,]
  | \d{4}-\d\d-\d\d \  \d\d:[^\s,\]}\#]++    # a date and a time, with a space between
  | [^\s\[\]{}=,\#"']++                      # bare keys with their dots, a number or a boolean
'''
_TOO_DEEP = f"it is nested deeper than the limit of {limits.NESTING} levels"
# tomli's own message may quote the file.
_CAUSES = {
    "Cannot overwrite": "a key is set twice",
    "Duplicate": "a key is set twice",
    "Cannot declare": "a table is declared twice",
    "Cannot mutate": "a table is declared twice",
    "Cannot redefine": "a table is declared twice",
    "Invalid value": "a value is missing, or is text without quotes",
    "Unescaped": "a backslash in double quotes is not a valid escape",
    "Invalid hex": "a backslash in double quotes is not a valid escape",
    "Unterminated": "a quote is never closed",
    "Illegal character": "a quote is never closed, or holds a control character",
    "Unclosed": "a comma or a closing bracket is missing",
    "Expected '='": "a key has no `=` after it",
    "Expected newline": "text follows a value on its line",
}


def read_toml(text: Text) -> Node:
    """The document, or UnreadableError."""
    import tomli

    if text.bad_line:
        raise UnreadableError(text.at(text.bad_line), "it is not valid UTF-8")
    if len(text.content) > limits.YAML_BYTES:
        raise UnreadableError(text.at(1), f"it is larger than the limit of {limits.YAML_BYTES // limits.MEGABYTE} MB")
    try:
        values = tomli.loads(text.content)
        return _Places(text).node(values, (), 0)
    except tomli.TOMLDecodeError as error:
        offset = min(error.pos, len(text.content.rstrip()))
        raise UnreadableError(text.at_offset(offset), _cause(text.content[offset:], error.msg)) from None
    except RecursionError:
        raise UnreadableError(text.at(1), _TOO_DEEP) from None
    except ValueError:
        raise UnreadableError(text.at(1), "it holds a number with too many digits") from None


def _cause(rest: str, problem: str) -> str:
    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "it has a merge-conflict marker"
    return next((cause for sign, cause in _CAUSES.items() if problem.startswith(sign)), "its syntax is not valid TOML")


class _Places:
    """Where each key of a valid document is first written, and where its value is."""

    def __init__(self, text: Text) -> None:
        self._text = text
        tokens = re.finditer(_TOKEN, text.content, re.VERBOSE | re.DOTALL)
        self._pending = [token for token in tokens if not token["comment"]][::-1]
        self._keys: dict[_Keys, Span] = {}
        self._values: dict[_Keys, Span] = {}
        self._tables_so_far = Counter[_Keys]()  # for each [[list]]
        table: _Keys = ()
        while self._pending:
            if self._take("["):
                table = self._header()
            else:
                self._pair(table)

    def node(self, value: object, keys: _Keys, parent_offset: int) -> Node:
        key_span, span = self._keys.get(keys), self._values.get(keys)
        offset = (key_span or span or Span(parent_offset, parent_offset)).start
        at = self._text.at(self._text.position(offset)[0])
        if len(keys) > limits.NESTING:
            raise UnreadableError(at, _TOO_DEEP)
        if isinstance(value, dict):
            node = Node(at, {key: self.node(child, (*keys, key), offset) for key, child in value.items()})
        elif isinstance(value, list):
            node = Node(at, [self.node(item, (*keys, number), offset) for number, item in enumerate(value)])
        else:
            written = self._text.content[span.start : span.end] if span else ""
            node = Node(at, value, value if isinstance(value, str) else written)
        node.span, node.key_span = span, key_span
        return node

    def _take(self, text: str) -> bool:
        if found := self._pending[-1][0] == text:
            self._pending.pop()
        return found

    def _header(self) -> _Keys:
        is_list = self._take("[")
        start = self._pending[-1].start()
        keys = self._dotted_key((), end="]")
        if is_list:
            self._take("]")
            self._tables_so_far[keys] += 1
            keys += (self._tables_so_far[keys] - 1,)
            self._values[keys] = Span(start, start)
        return keys

    def _pair(self, table: _Keys) -> None:
        self._value(self._dotted_key(table, end="="))

    def _dotted_key(self, keys: _Keys, end: str) -> _Keys:
        while not self._take(end):
            for name, span in _names(self._pending.pop()):
                if keys in self._tables_so_far:
                    keys += (self._tables_so_far[keys] - 1,)
                keys += (name,)
                if len(keys) > limits.NESTING:
                    raise UnreadableError(self._text.at_offset(span.start), _TOO_DEEP)
                self._keys.setdefault(keys, span)
        return keys

    def _value(self, keys: _Keys) -> None:
        first = self._pending.pop()
        self._values[keys] = Span(*first.span())  # of a list or table, only its opening bracket
        if first[0] == "[":
            number = 0
            while not self._take("]"):
                self._value((*keys, number))
                self._take(",")
                number += 1
        elif first[0] == "{":
            while not self._take("}"):
                self._pair(keys)
                self._take(",")


def _names(token: re.Match[str]) -> list[tuple[str, Span]]:
    import tomli

    if token[0][0] in "\"'":
        return [(tomli.loads(f"key = {token[0]}")["key"], Span(*token.span()))]
    parts = re.finditer(r"[^.]+", token[0])
    return [(part[0], Span(token.start() + part.start(), token.start() + part.end())) for part in parts]
