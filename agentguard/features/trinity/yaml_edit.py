"""Add a value to a YAML file, and keep its comments and every other byte.

A library that loads and dumps would restyle the file, so the new text is spliced in at the parser's own positions.
The result is then parsed, and refused unless it differs from the original by that one value.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import yaml

Value = str | list["Value"] | dict[str, "Value"]
_INDENT = 2


class CannotEditError(Exception):
    pass


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def with_value(source: str, keys: Sequence[str], value: str | list[Value]) -> str:
    """Set the text at these keys if there is none, or add the items that the list there lacks."""
    try:
        before = yaml.safe_load(source)
        wanted = _merged(before, _nested(keys, value))
        if wanted == before:
            return source
        edited, root = source, yaml.compose(source, yaml.SafeLoader)
        if root is None:
            raise CannotEditError
        for splice in sorted(_splices(source, root, keys, value), reverse=True):
            edited = edited[: splice.start] + splice.text + edited[splice.end :]
        if _comparable(yaml.safe_load(edited)) == _comparable(wanted):
            return edited
    except (yaml.YAMLError, ValueError):
        pass
    raise CannotEditError


def _splices(source: str, node: yaml.Node, keys: Sequence[str], value: str | list[Value]) -> list[_Splice]:
    if not keys:
        present = {item.value for item in node.value if isinstance(item, yaml.ScalarNode)}
        return [_extension(source, node, [item for item in value if item not in present])]
    for key, child in node.value:
        if key.value == keys[0]:
            if child.start_mark.index < key.end_mark.index:  # an alias, so other keys share the value
                raise CannotEditError
            if _is_empty(child):
                return _filling(source, node, key, child, _nested(keys[1:], value))
            return _splices(source, child, keys[1:], value)
    return [_extension(source, node, _nested(keys, value))]


def _extension(source: str, collection: yaml.Node, more: Value) -> _Splice:
    """Add entries at the end of a mapping or list that has some, in its own style."""
    assert isinstance(collection, yaml.CollectionNode)
    is_mapping = isinstance(collection, yaml.MappingNode)
    if collection.flow_style:
        last = collection.value[-1][1] if is_mapping else collection.value[-1]
        return _Splice(last.end_mark.index, last.end_mark.index, f", {_flow(more)[1:-1]}")
    if is_mapping:
        column = collection.value[0][0].start_mark.column
    else:
        first = collection.value[0].start_mark.index
        dash = source.rfind("-", 0, first)
        column = dash - source.rfind("\n", 0, dash) - 1
    return _new_lines(source, _end_of_block(source, collection, column), _block(more, column))


def _filling(source: str, parent: yaml.Node, key: yaml.Node, empty: yaml.Node, value: Value) -> list[_Splice]:
    """Put a value in place of nothing, `null`, `""`, `[]` or `{}`."""
    start, end = source.index(":", key.end_mark.index) + 1, empty.end_mark.index
    if "#" in source[start:end]:
        raise CannotEditError
    if isinstance(value, dict) and isinstance(parent, yaml.MappingNode) and not parent.flow_style:
        line_end = source.find("\n", end) + 1 or len(source)
        return [_Splice(start, end, ""), _new_lines(source, line_end, _block(value, key.start_mark.column + _INDENT))]
    return [_Splice(start, end, f" {_flow(value)}")]


def _end_of_block(source: str, block: yaml.Node, column: int) -> int:
    """The parser's own end lies after the blank lines and comments that lead up to whatever comes next."""
    end = block.end_mark.index
    if end < len(source):
        end = source.rfind("\n", 0, end) + 1
    while True:
        start = source.rfind("\n", 0, end - 1) + 1
        if not start or not re.fullmatch(rf"\s*|[ ]{{0,{column}}}#.*\s*", source[start:end]):
            return end
        end = start


def _new_lines(source: str, at: int, lines: Sequence[str]) -> _Splice:
    line_end = "\r\n" if "\r\n" in source else "\n"
    text = line_end.join(lines)
    return _Splice(at, at, text + line_end if source[:at].endswith("\n") else line_end + text)


def _block(value: Value, column: int) -> list[str]:
    margin = " " * column
    if not isinstance(value, dict):
        return [f"{margin}- {_flow(item)}" for item in value]
    lines = []
    for key, inner in value.items():
        if isinstance(inner, dict):
            lines += [f"{margin}{_flow(key)}:", *_block(inner, column + _INDENT)]
        else:
            lines.append(f"{margin}{_flow(key)}: {_flow(inner)}")
    return lines


def _flow(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    is_plain = re.fullmatch(r"\w[\w.-]*", value) and yaml.safe_load(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _nested(keys: Sequence[str], value: Value) -> Value:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _merged(old: object, new: Value) -> object:
    if old in (None, "", [], {}):
        return new
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), inner) for key, inner in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return old + [item for item in new if item not in old]
    if isinstance(new, str):
        return old
    raise CannotEditError


def _is_empty(node: yaml.Node) -> bool:
    return not node.value or node.tag.endswith(":null")


def _comparable(value: object) -> object:
    """Block text at the very end of a file gains a line end when a line is added after it."""
    if isinstance(value, dict):
        return {key: _comparable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    return value.rstrip("\n") if isinstance(value, str) else value
