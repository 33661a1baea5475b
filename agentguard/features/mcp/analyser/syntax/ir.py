"""The intermediate representation (IR) of Python, TypeScript and JavaScript. Every node is an expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

_LARGE_MODULE = 100_000

Bodies: TypeAlias = Mapping[int, int]  # from the last line of a function's body to its first, after any docstring


class Const(NamedTuple):
    value: str | float | bool | None


NOTHING = Const(None)


class Regex(NamedTuple):
    source: str
    replaces_all: bool = True


class Name(NamedTuple):
    """A variable. As a target it is looked for in the enclosing scopes."""

    name: str


class Declare(NamedTuple):
    """A target that makes a variable, in its block or else in its function."""

    name: str
    in_block: bool = False


class Member(NamedTuple):
    owner: Node
    key: Node
    indexed: bool = False  # Python's `owner[key]`


class Unpack(NamedTuple):
    """A destructuring target: key, target and default for each part."""

    parts: Sequence[tuple[Node, Node, Node | None]]
    rest: Node | None = None


class Spread(NamedTuple):
    value: Node


class Call(NamedTuple):
    callee: Node
    arguments: Sequence[Node]
    line: int
    keywords: Sequence[tuple[str | None, Node]] = ()  # no name for `**mapping`


class Join(NamedTuple):
    """A template string."""

    parts: Sequence[Node]


class Operation(NamedTuple):
    """One of `+ - / % | & == <= > in and or ??`. Anything else is `Opaque`."""

    operator: str
    left: Node
    right: Node


class Not(NamedTuple):
    operand: Node


class Opaque(NamedTuple):
    """Its parts are evaluated, and its value is unknown."""

    parts: Sequence[Node] = ()


class Items(NamedTuple):
    items: Sequence[Node]


class Record(NamedTuple):
    entries: Sequence[tuple[Node | None, Node]]  # no key for a spread
    line: int


class Import(NamedTuple):
    specifier: str
    runs: bool = False  # imported for its effects, so it cannot wait until it is used


class ImportAll(NamedTuple):
    """Python's `from x import *` and JavaScript's `export * from`."""

    module: Import


class Assign(NamedTuple):
    target: Node
    value: Node
    line: int
    deferred: bool = False  # evaluated when the name is first read


class Unlowered(NamedTuple):
    """The value of a deferred assignment, which may never be needed."""

    lower: Callable[[], Node]
    source: str = ""  # left out for a function or a class


class Decorate(NamedTuple):
    decorator: Node
    target: Node
    line: int


class Block(NamedTuple):
    body: Sequence[Node]
    scoped: bool = False
    ends_jumps: bool = False  # a `switch`


SWITCHED = Name("switch")  # holds a switch's subject; it is a keyword, so no variable has this name


class If(NamedTuple):
    branches: Sequence[tuple[Node, Node]]
    otherwise: Node = NOTHING
    by_label: Mapping[str, Node] | None = None  # the bodies of a switch whose labels are all strings


class Loop(NamedTuple):
    target: Node | None
    source: Node
    body: Node
    collects: bool = False  # a comprehension, whose body gives a list for each item
    condition: Node | None = None  # that an item must meet to be collected


class Try(NamedTuple):
    body: Node
    handlers: Sequence[Node]
    final: Node = NOTHING


class Leave(NamedTuple):
    how: Literal["return", "throw", "jump"]
    value: Node = NOTHING


class Parameter(NamedTuple):
    name: str  # empty when it is destructured
    target: Node
    default: Node | None = None
    annotation: Node | None = None
    gathers: str = ""  # "*" or "**"


class Function:
    """The body is lowered on the first call, since most functions are never reached."""

    def __init__(
        self,
        name: str,
        line: int,
        parameters: Sequence[Parameter],
        lower: Callable[[], Node],
        source: Callable[[], str],
        doc: str = "",
        returns: Node | None = None,
        has_this: bool = False,
    ) -> None:
        self.name = name
        self.line = line
        self.parameters = parameters
        self.source = source
        self.doc = doc
        self.returns = returns
        self.has_this = has_this  # a JavaScript function that is not an arrow
        self._lower = lower

    @cached_property
    def body(self) -> Node:
        return self._lower()


class Field(NamedTuple):
    name: str
    value: Node | None
    annotation: Node | None = None
    per_instance: bool = False
    is_getter: bool = False


class Class(NamedTuple):
    name: str
    bases: Sequence[Node]
    fields: Sequence[Field]
    line: int
    doc: str = ""


Node: TypeAlias = (
    Const | Regex | Name | Declare | Member | Unpack | Spread | Call | Join | Operation | Not | Opaque | Items | Record
    | Import | ImportAll | Assign | Unlowered | Decorate | Block | If | Loop | Try | Leave | Function | Class
)  # fmt: skip


def attribute(owner: Node, name: str) -> Member:
    return Member(owner, Const(name))


def literal(node: Node) -> str:
    """The text of a string literal, or else nothing."""
    return node.value if isinstance(node, Const) and isinstance(node.value, str) else ""


def last_name(node: Node | None) -> str:
    """The `c` of `c` and of `a.b.c`, or else nothing."""
    if isinstance(node, Member):
        return last_name(node.key) or literal(node.key)
    return node.name if isinstance(node, Name) else ""


def can_wait(source: str) -> bool:
    """Whether code says nothing of servers, so that it need not be evaluated until something uses it."""
    lowered = source.lower()
    return not any(word in lowered for word in ("tool", "server", "mcp", "prompt", "resource", "handler"))


def is_lazy(module: str) -> bool:
    """Whether to put off a module's definitions, at the risk of missing what making them does."""
    return len(module) > _LARGE_MODULE or can_wait(module)
