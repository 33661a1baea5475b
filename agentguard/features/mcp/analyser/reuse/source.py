"""One version of a file, divided among its definitions so that each line has one owner."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.syntax.outline import Definition, Outline
from agentguard.parse.text import Text, shared_ends

# For a definition and each one around it: its name, and which of that name it is. The module's own key is empty.
Key = tuple[tuple[str, int], ...]
MODULE: Key = ()


class Source:
    """`other` is the version that it is compared with. Raises UnreadableError if the file does not parse."""

    def __init__(self, text: Text, other: Text) -> None:
        self.text = text
        self.outline = _outline(text, other)
        self.definitions = dict(_keyed(self.outline.definitions, MODULE))

    @cached_property
    def own_lines(self) -> dict[Key, list[int]]:
        """An inner definition takes its lines from the outer. One with no name takes only its body."""
        owners = dict.fromkeys(range(1, len(self.text.lines) + 1), MODULE)
        for key, definition in self.definitions.items():
            owners.update(dict.fromkeys(definition.lines if definition.name else definition.body, key))
        imported = {line for statement in self.outline.imports for line in statement.lines}
        lines: dict[Key, list[int]] = {key: [] for key in (MODULE, *self.definitions)}
        for line, key in owners.items():
            if line not in self.outline.filler and line not in imported:
                lines[key].append(line)
        return lines

    def own_text(self, key: Key) -> list[str] | None:
        return [self.text.lines[line - 1] for line in self.own_lines[key]] if key in self.own_lines else None

    def head(self, key: Key) -> list[str] | None:
        """What is evaluated as it is defined."""
        if key not in self.definitions:
            return None
        return [self.text.lines[line - 1] for line in self.own_lines[key] if line not in self.definitions[key].body]

    def is_in_a_declaration(self, key: Key) -> bool:
        return any(self.definitions[key[:depth]].declares for depth in range(1, len(key) + 1))

    @property
    def decorators(self) -> set[str]:
        return {decorator for definition in self.definitions.values() for decorator in definition.decorators}

    @property
    def bindings(self) -> set[tuple[str, str, str]]:
        imports = self.outline.imports
        return {(name, one.module, original) for one in imports for name, original in one.bindings.items()}

    @property
    def run_modules(self) -> set[str]:
        return {specifier for statement in self.outline.imports for specifier in statement.runs}


def _outline(text: Text, other: Text) -> Outline:
    if not text.content.strip():
        return Outline(filler=frozenset(range(len(text.lines) + 1)))
    try:
        if text.path.endswith(".py"):
            from agentguard.features.mcp.analyser.syntax import outline_python

            return outline_python.outline(text)
        from agentguard.features.mcp.analyser.syntax import outline_script

        start, end = shared_ends(text.lines, other.lines)
        return outline_script.outline(text, edited=range(start + 1, len(text.lines) - end + 1))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnreadableError(text.at(), "it does not parse") from None


def _keyed(definitions: Sequence[Definition], outer: Key) -> Iterator[tuple[Key, Definition]]:
    seen: Counter[str] = Counter()
    for definition in definitions:
        key = (*outer, (definition.name, seen[definition.name]))
        seen[definition.name] += 1
        yield key, definition
        yield from _keyed(definition.inner, key)
