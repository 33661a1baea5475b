"""Digests of abstract values, by which two analyses tell whether start-up has left them the same state.

Lines and version numbers are left out, since they move. So are the body of a named function and the methods of a class,
whose edits are followed by their text.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import get_args

from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Builtin,
    ClassValue,
    Closure,
    Deferred,
    External,
    Module,
    Obj,
    Seq,
    Shape,
    Stored,
)
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.vocabulary import VERSION_NUMBER

_VALUES = (*get_args(Stored), Arguments)
_VERSION_NUMBER, _SHORT_TEXT = re.compile(VERSION_NUMBER), 100


def digest_of(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


class Digests:
    """A value keeps the digest that it first had. Raises RecursionError for one that is nested too deeply."""

    def __init__(self) -> None:
        self._known: dict[int, str] = {}
        self._alive: list[object] = []  # so that no id is used again
        self._open: dict[int, int] = {}  # the values that wait for a cycle to close, with their order
        self._earliest = 0  # the first of those that the value in hand leads back to

    def of(self, value: object) -> str:
        """The values of one cycle all take in the whole of it, as in the path-based search for strong components."""
        if isinstance(value, str):
            return ascii(_VERSION_NUMBER.sub("0", value) if len(value) < _SHORT_TEXT else value)
        if value is None or isinstance(value, (int, float)):
            return ascii(value)
        if id(value) in self._known:
            return self._known[id(value)]
        if id(value) in self._open:
            self._earliest = min(self._earliest, self._open[id(value)])
            return "cycle"
        self._alive.append(value)
        position = self._open[id(value)] = len(self._open)
        outer, self._earliest = self._earliest, position
        digest = digest_of(type(value).__name__, *map(self.of, _parts(value)))
        if self._earliest == position:
            while len(self._open) > position:
                member, place = self._open.popitem()
                self._known[member] = f"{digest}+{place - position}"
        self._earliest = min(outer, self._earliest)
        return self._known.get(id(value), digest)


def _parts(value: object) -> list[object]:
    match value:
        case Obj():
            return [value.fields, value.cls, value.rest, value.is_map]
        case Seq():
            return [*value.items, value.is_open, value.is_changed, value.has_unknown_start]
        case Closure():
            return [*_code(value), value.this, value.owner, value.decorators, value.wraps]
        case ClassValue():
            name = value.frame.module.path, value.definition.name
            fields = {key: field for key, field in value.fields.items() if not _is_as_written(value, key, field)}
            return [name, fields, value.mro[1:], value.library_bases, value.instance]
        case External():
            return [value.dotted, value.owner, value.arguments]
        case Arguments():
            return [value.positional, value.keywords, value.rest]
        case Shape():
            return [value.fields, value.inner, value.safe, value.checks, value.resolved]
        case Deferred():
            return [value.result or _written(value.node)]
        case Builtin():
            return list(_held_by(value))
        case Module():
            return [value.path]
    return _items(value)


def _is_as_written(cls: ClassValue, name: str, field: Stored) -> bool:
    """Whether it is a method that holds no state, so that its text says all about it."""
    if not isinstance(field, Closure) or field.owner is not cls or field.function.name != name:
        return False
    has_state = _attributes(field) or any(decorator.arguments for decorator in field.decorators)
    return field.frame.is_at_top and not has_state


def _attributes(closure: Closure) -> dict[str, Stored]:
    return {name: value for (owner, name), value in closure.frame.attributes.items() if owner is closure.function}


def _items(value: object) -> list[object]:
    if isinstance(value, Mapping):
        return [part for entry in value.items() for part in entry]
    if isinstance(value, frozenset):
        return sorted(value)
    return list(value) if isinstance(value, (list, tuple)) else []


def _code(closure: Closure) -> Iterator[object]:
    """Which function it is, and the variables around it that it can use, short of the module's."""
    function, frame = closure.function, closure.frame
    yield from (frame.module.path, function.name)
    yield _attributes(closure)
    if function.name and frame.is_at_top:
        return
    source = function.source()  # a lambda has none
    yield source
    while frame.parent:
        yield {name: value for name, value in frame.variables.items() if name in source or not source}
        frame = frame.parent


def _written(node: ir.Node) -> str:
    """What a binding that is not yet worked out will be made from. A class answers for its fields."""
    if isinstance(node, ir.Unlowered):
        return node.source
    return repr(node) if isinstance(node, (ir.Import, ir.Member, ir.Name)) else ""


def _held_by(builtin: Builtin) -> Iterator[object]:
    """A stand-in such as `functools.partial` keeps its values in Python's own closure."""
    for cell in getattr(builtin.run, "__closure__", None) or ():
        with suppress(ValueError):  # an empty cell
            if isinstance(cell.cell_contents, _VALUES):
                yield cell.cell_contents
