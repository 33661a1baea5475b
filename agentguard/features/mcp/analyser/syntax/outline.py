"""Where a file's definitions and imports lie. It takes a parse, and none of the evaluator."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

FUNCTION, CLASS, VARIABLE = "function", "class", "variable"
DECLARATION = "declaration"  # a statement such as `server.tool(...)`. Its first words serve as its name.


class Definition(NamedTuple):
    """Ranges are of line numbers."""

    kind: str
    name: str  # empty for a function that is only a value
    lines: range  # with its decorators
    body: range = range(0)  # the lines of a function that matter only once it is called
    inner: Sequence["Definition"] = ()
    decorators: Sequence[str] = ()  # their names
    declares: bool = False  # it hands a server a tool, a resource, a prompt or a list of them


class Import(NamedTuple):
    """One at the top level."""

    lines: range
    module: str
    bindings: Mapping[str, str]  # from each new name to the one that it stands for
    runs: Sequence[str] = ()  # the modules that it starts at once, if there are such files


class Outline(NamedTuple):
    definitions: Sequence[Definition] = ()
    imports: Sequence[Import] = ()
    filler: frozenset[int] = frozenset()  # the lines that mean nothing at run time
