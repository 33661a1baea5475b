"""Structured data that knows where it was written."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentguard.base.model import Location

_SHOWN_LENGTH = 80


class Span(NamedTuple):
    """Offsets into the text of a document."""

    start: int
    end: int


class Node:
    """A value in a document. Inside a mapping, `at` is the line of its key.

    Looking up what is not there gives an absent node at the nearest real line, so a rule needs no type checks.
    """

    __slots__ = ("at", "key_span", "present", "replaced", "span", "text", "value")

    def __init__(self, at: Location, value: object, text: str = "", present: bool = True) -> None:
        self.at = at
        self.value = value  # a scalar, a list of nodes, or a dict from text to nodes
        self.text = text  # a scalar as written, so that 1.10 is not 1.1
        self.present = present
        # JSON and TOML also say where the value and its key are, for an edit.
        self.span: Span | None = None
        self.key_span: Span | None = None
        self.replaced: Node | None = None  # in JSON, an earlier value under the same key

    def __getitem__(self, key: str) -> "Node":
        return self.fields.get(key) or Node(self.at, None, present=False)

    def select(self, key_path: str) -> list["Node"]:
        """The nodes at keys that are separated by dots, where `*` stands for every key or item."""
        nodes = [self]
        for key in key_path.split("."):
            if key == "*":
                nodes = [child for node in nodes for child in (*node.fields.values(), *node.items)]
            else:
                nodes = [node[key] for node in nodes if node[key].present]
        return nodes

    @property
    def fields(self) -> Mapping[str, "Node"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> Sequence["Node"]:
        return self.value if isinstance(self.value, list) else ()

    @property
    def string(self) -> str | None:
        return self.value if isinstance(self.value, str) else None

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def is_blank(self) -> bool:
        """Absent, null, or text, a list or a mapping with nothing in it."""
        return self.value in (None, [], {}) or (isinstance(self.value, str) and not self.value.strip())

    @property
    def kind(self) -> str:
        """The type, in words for a message."""
        names = {dict: "a mapping", list: "a list", str: "text", bool: "a boolean", int: "a number", float: "a number"}
        return "empty" if self.value is None else names.get(type(self.value), "a date or binary value")

    @property
    def shown(self) -> str:
        """The value for a message: a short scalar as written, else its type."""
        if self.is_blank:
            return "empty"
        return shown(self.text) if self.text else self.kind


def shown(text: str) -> str:
    """Text from a file, in backticks. A long word is dropped whole, since redaction would miss half of a secret."""
    words = " ".join(text.split())
    if len(words) > _SHOWN_LENGTH:
        words = words[:_SHOWN_LENGTH].rpartition(" ")[0] + "..."
    return f"`{words}`"
