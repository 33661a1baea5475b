"""What a host accepts in a file, and what it loses when it gets something else.

A JSON Schema validator takes longer to load than a commit does to check, and cannot say how much one bad value costs.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from agentguard.base.wording import listed
from agentguard.parse.nodes import Node, shown

_DECIMAL = r"-? (?: 0 | [1-9][0-9]{0,14} ) (?: \. [0-9]{1,15} )?"


class Topic(Enum):
    """Which rule reports a fault."""

    FILE = "file"
    KEY = "key"
    HOOK = "hook"
    SERVER = "server"
    PERMISSION = "permission"
    PLUGIN = "plugin"
    TOOL_LIMIT = "tool limit"


class Loss(NamedTuple):
    words: str  # they follow the host's name: "skips this server"
    topic: Topic = Topic.FILE
    blocks: bool = False  # the real host was seen to stop, or to drop a whole settings file
    is_minor: bool = False  # nothing that matters is lost


STOPS = Loss("will not start", blocks=True)
IGNORES_KEY = Loss("ignores this key", Topic.KEY)


class Field(NamedTuple):
    """A value, the keys that lead to it, and what the host loses if it is wrong."""

    node: Node
    keys: tuple[str | int, ...]
    loss: Loss

    def child(self, key: str) -> "Field":
        return Field(self.node[key], (*self.keys, key), self.loss)

    @property
    def children(self) -> dict[str, "Field"]:
        return {key: self.child(key) for key in self.node.fields}

    @property
    def items(self) -> list["Field"]:
        return [Field(item, (*self.keys, number), self.loss) for number, item in enumerate(self.node.items)]

    @property
    def name(self) -> str:
        """The keys without the positions in lists, which change when a neighbour is added."""
        return ".".join(key for key in self.keys if isinstance(key, str))

    def losing(self, loss: Loss) -> "Field":
        return self._replace(loss=loss)


class Fault(NamedTuple):
    field: Field
    cause: str  # it follows the field's name: "is text, not a number"
    remedy: str = ""
    is_certain: bool = True  # False if a newer host, or a person's own settings, could make it right
    new_value: str = ""  # the one safe repair, as JSON and TOML both write it
    new_key: str = ""


Check = Callable[[Field], Iterable[Fault]]


class Shape:
    """The base accepts anything."""

    expected = "anything"

    def has_type(self, node: Node) -> bool:
        return True

    def converted(self, node: Node) -> Node | None:
        """What a value of the wrong type must have meant."""
        return None

    def inner_faults(self, field: Field) -> Iterable[Fault]:
        """Those of a value that has the right type."""
        return ()

    def faults(self, field: Field) -> Iterable[Fault]:
        if self.has_type(field.node):
            return self.inner_faults(field)
        meant = self.converted(field.node)
        new_value = _written(meant) if meant and self.accepts(meant) else ""
        cause = f"is {field.node.kind}, not {self.expected}"
        return [Fault(field, cause, f"Make it {self.expected}.", new_value=new_value)]

    def accepts(self, node: Node) -> bool:
        return not any(self.faults(Field(node, (), IGNORES_KEY)))


class Text(Shape):
    """With `quotable`, a number or a boolean can only mean its own digits or letters, as in an argument."""

    expected = "text"

    def __init__(self, quotable: bool = False) -> None:
        self.quotable = quotable

    def has_type(self, node: Node) -> bool:
        return node.string is not None

    def converted(self, node: Node) -> Node | None:
        return Node(node.at, node.text, node.text) if self.quotable and isinstance(node.value, int | float) else None


class Matching(Text):
    """Text of a fixed form. `demand` follows "must"."""

    def __init__(self, pattern: str, demand: str) -> None:
        super().__init__()
        self.pattern, self.demand = pattern, demand

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        if not re.fullmatch(self.pattern, field.node.text, re.DOTALL):
            yield Fault(field, f"does not {self.demand}", f"It must {self.demand}.", is_certain=False)


class Choice(Text):
    """`meant` maps other hosts' names to these."""

    def __init__(self, names: str, meant: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.names, self.meant = names.split(), meant or {}

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        written = field.node.text
        if written not in self.names:
            meant = self.meant.get(written) or respelled(written, self.names)
            remedy = f"Write {meant}." if meant else f"The known values are {listed(self.names, most=8)}."
            cause = f"has the unknown value {shown(written)}"
            yield Fault(field, cause, remedy, is_certain=False, new_value=f'"{meant}"' if meant else "")


class Flag(Shape):
    expected = "true or false"

    def has_type(self, node: Node) -> bool:
        return isinstance(node.value, bool)

    def converted(self, node: Node) -> Node | None:
        word = (node.string or "").lower()
        return Node(node.at, word == "true", word) if word in ("true", "false") else None


class Number(Shape):
    def __init__(self, whole: bool = False, above: float = float("-inf")) -> None:
        self.whole, self.above = whole, above
        self.expected = "a whole number" if whole else "a number"

    def has_type(self, node: Node) -> bool:
        return isinstance(node.value, int | float) and not isinstance(node.value, bool)

    def converted(self, node: Node) -> Node | None:
        digits = node.string or ""
        return Node(node.at, float(digits), digits) if re.fullmatch(_DECIMAL, digits, re.VERBOSE) else None

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        value = field.node.value
        assert isinstance(value, int | float)
        if self.whole and value % 1:
            yield Fault(field, "is not a whole number", "Round it.")
        elif value <= self.above:
            yield Fault(field, "is too small", f"Make it more than {self.above:g}.", is_certain=False)


class Null(Shape):
    expected = ""

    def has_type(self, node: Node) -> bool:
        return node.value is None


class ListOf(Shape):
    expected = "a list"

    def __init__(self, item: Shape) -> None:
        self.item = item

    def has_type(self, node: Node) -> bool:
        return node.is_list

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        for item in field.items:
            yield from self.item.faults(item)


class Record(Shape):
    """A mapping. A key that is not in `fields` has the shape `others`, or is a fault if that is None.

    `meant` maps keys that the host ignores to its own. With `respells`, so does a key in the wrong case.
    """

    expected = "a mapping"

    def __init__(
        self,
        fields: Mapping[str, Shape] | None = None,
        required: str = "",
        others: Shape | None = Shape(),  # noqa: B008
        meant: Mapping[str, str] | None = None,
        respells: bool = False,
        ignored: Loss = IGNORES_KEY,
    ) -> None:
        self.fields, self.required, self.others = fields or {}, required.split(), others
        self.meant, self.respells, self.ignored = meant or {}, respells, ignored

    def has_type(self, node: Node) -> bool:
        return node.is_mapping

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        renamed = set()
        for key, child in field.children.items():
            if key in self.fields:
                yield from self.fields[key].faults(child)
            elif (meant := self._meant(key)) and not (self.others and field.node[meant].present):
                yield self._misspelt(field, child, meant, is_first=meant not in renamed)
                renamed.add(meant)
            elif self.others:
                yield from self.others.faults(child)
            else:
                yield Fault(child, "is not a key that it knows", "Remove the key.", is_certain=False)
        for key in self.required:
            if not field.node[key].present and key not in renamed:
                yield Fault(field, f"has no `{key}`", f"Add `{key}`.")

    def _meant(self, key: str) -> str:
        return self.meant.get(key) or (respelled(key, self.fields) if self.respells else "")

    def _misspelt(self, parent: Field, child: Field, meant: str, is_first: bool) -> Fault:
        # Under its right name a value starts to count, and a bad one may then cost the whole file.
        is_safe = is_first and not parent.node[meant].present and self.fields[meant].accepts(child.node)
        if self.others and meant not in self.required:
            child = child.losing(self.ignored)
        remedy = f"Write {meant}." if is_safe else f"Put it under {meant}, in the form that this host takes."
        return Fault(child, f"should be `{meant}`", remedy, is_certain=False, new_key=meant if is_safe else "")


class Tagged(Shape):
    """A mapping whose `type` picks one of several shapes. Without a `default`, the type must be given."""

    expected = "a mapping"

    def __init__(self, kinds: Mapping[str, Shape], default: str = "", meant: Mapping[str, str] | None = None) -> None:
        self.kinds, self.default = kinds, default
        self.tag = Choice(" ".join(kinds), meant)

    def has_type(self, node: Node) -> bool:
        return node.is_mapping

    def inner_faults(self, field: Field) -> Iterable[Fault]:
        tag = field.child("type")
        kind = tag.node.text if tag.node.present else self.default
        if kind in self.kinds:
            return self.kinds[kind].faults(field)
        if tag.node.present:
            return self.tag.faults(tag)
        return [Fault(field, "has no `type`", f"Add a type, such as {self.tag.names[0]}.")]


class AnyOf(Shape):
    """The value's type picks the shape."""

    def __init__(self, *shapes: Shape) -> None:
        self.shapes = shapes
        self.expected = " or ".join(shape.expected for shape in shapes if shape.expected)

    def has_type(self, node: Node) -> bool:
        return any(shape.has_type(node) for shape in self.shapes)

    def converted(self, node: Node) -> Node | None:
        return next(filter(None, (shape.converted(node) for shape in self.shapes)), None)

    def inner_faults(self, field: Field) -> Iterable[Fault]:
        return next(shape for shape in self.shapes if shape.has_type(field.node)).faults(field)


class Part(Shape):
    """A value that the host can lose by itself, or that has checks beyond its shape."""

    def __init__(self, shape: Shape, *checks: Check, loss: Loss | None = None) -> None:
        self.shape, self.checks, self.loss = shape, checks, loss
        self.expected = shape.expected

    def has_type(self, node: Node) -> bool:
        return self.shape.has_type(node)

    def faults(self, field: Field) -> Iterator[Fault]:
        field = field.losing(self.loss or field.loss)
        yield from self.shape.faults(field)
        for check in self.checks if self.has_type(field.node) else ():
            yield from check(field)


ANYTHING, NULL, FLAG = Shape(), Null(), Flag()
TEXT, WORD = Text(), Text(quotable=True)
NUMBER, WHOLE, COUNT = Number(), Number(whole=True), Number(whole=True, above=-1)
TEXTS, WORDS = ListOf(TEXT), ListOf(WORD)
MAPPING, VARIABLES = Record(), Record(others=WORD)


def each(keys: str, shape: Shape) -> dict[str, Shape]:
    """Fields of one shape, from their keys with spaces between."""
    return dict.fromkeys(keys.split(), shape)


def optional(shape: Shape) -> Shape:
    return AnyOf(shape, NULL)


def refused(cause: str, remedy: str, loss: Loss | None = None) -> Shape:
    """A key that is a fault whatever it holds."""
    return Part(ANYTHING, lambda field: [Fault(field, cause, remedy, is_certain=False)], loss=loss)


def respelled(written: str, known: Iterable[str]) -> str:
    """The known name that differs only in case and in what separates its words, or nothing."""
    if not written[:1].isalpha():
        return ""  # `_hooks` is switched off on purpose
    folded = _folded(written)
    return next((name for name in known if _folded(name) == folded), "")


def _folded(name: str) -> str:
    return name.replace("-", "").replace("_", "").replace(" ", "").lower()


def _written(scalar: Node) -> str:
    return scalar.text if scalar.string is None else f'"{scalar.text}"'
