"""What an edit of one file changes, in the terms in which an analysis notes its uses."""

import re
from collections import defaultdict

from agentguard.features.mcp.analyser import vocabulary
from agentguard.features.mcp.analyser.imports import Resolver
from agentguard.features.mcp.analyser.reuse import wording
from agentguard.features.mcp.analyser.reuse.record import Record
from agentguard.features.mcp.analyser.reuse.source import MODULE, Key, Source
from agentguard.features.mcp.analyser.syntax.outline import CLASS, DECLARATION, FUNCTION, Definition
from agentguard.features.mcp.analyser.uses import ALL_EXPORTS, ANY_CLASS, EXPORT, START, Use
from agentguard.parse.text import Text

_KNOWN_DECORATOR = r"(?:\w+method|\w*property|dataclass|.*\.(?:tool|resource|prompt))"


class Edit:
    """Compares two versions definition by definition. Raises UnreadableError if one does not parse."""

    def __init__(self, record: Record, resolver: Resolver, before: Text, after: Text) -> None:
        self.changed: dict[str, set[Use]] = defaultdict(set)
        # A listing is taken to fill no table with the code that stands in its own declaration.
        self.outside_declarations: dict[str, set[Use]] = defaultdict(set)
        self.may_declare = False
        self.moves: dict[int, int] = {}
        self._record, self._path = record, before.path
        old, new = self._old, self._new = Source(before, after), Source(after, before)
        for key in {*old.own_lines, *new.own_lines}:
            if old.own_text(key) == new.own_text(key):
                self.moves.update(zip(old.own_lines[key], new.own_lines[key], strict=True))
            else:
                self._add_text(key)
                if key != MODULE and old.head(key) != new.head(key):
                    self._add_head(key)
        for name, _, _ in old.bindings ^ new.bindings:
            self._add_name(name)
        if any(resolver.target(specifier, self._path).path for specifier in old.run_modules ^ new.run_modules):
            self._add(START)

    def _add_text(self, key: Key) -> None:
        """A function that starts among a definition's own lines goes with them."""
        if key == MODULE:
            self._add(START, *self._old.own_lines[MODULE])
        elif definition := self._old.definitions.get(key):
            lines = (definition.lines.start, *self._old.own_lines[key])
            if self._old.is_in_a_declaration(key):
                self.changed[self._path].update(lines)
            else:
                self._add(*lines)

    def _add_head(self, key: Key) -> None:
        """The definition is new or gone, or what is evaluated as it is defined has changed."""
        versions = [source.definitions[key] for source in (self._old, self._new) if key in source.definitions]
        name, outer = key[-1][0], self._outer(key[:-1]) if len(key) > 1 else None
        self.may_declare |= any(definition.declares for definition in versions)
        if versions[0].kind == DECLARATION:
            return  # it binds no name
        if not any(self._outer(key[:depth]).kind == FUNCTION for depth in range(1, len(key))):
            self._add_effects(versions)  # a local definition is made only when the function around it runs
        if not outer or any(definition.kind == CLASS for definition in versions):
            self._add_name(name)
        if outer and outer.kind == CLASS:
            self._add_member(key, versions)
        elif outer and name:
            self._add_text(key[:-1])
            if outer.kind != FUNCTION:
                self._add_head(key[:-1])

    def _outer(self, key: Key) -> Definition:
        return self._new.definitions.get(key) or self._old.definitions[key]

    def _add_effects(self, versions: list[Definition]) -> None:
        """What making the definition may do, beside giving a name its value."""
        decorators = {decorator for definition in versions for decorator in definition.decorators}
        if self._path in self._record.variables:
            self.may_declare |= bool(decorators) or versions[0].name in vocabulary.ENTRY_FUNCTIONS
        if wording.guesses_tools(self._record) and versions[0].kind != FUNCTION:
            self._add(START)  # a table of tools is found although nothing reads it
        # A decorator may put its function in a table, unless this file has been seen to use it without that.
        harmless = set() if START in self._record.shared.get(self._path, ()) else self._old.decorators
        if any(not re.fullmatch(_KNOWN_DECORATOR, decorator) for decorator in decorators - harmless):
            self._add(START)

    def _add_member(self, key: Key, versions: list[Definition]) -> None:
        """Whoever called the old method is stale already. One who found none, or another, may find a new one."""
        name, owner = key[-1][0], key[:-1]
        decorators = (decorator for definition in versions for decorator in definition.decorators)
        is_a_validator = any(decorator.endswith("validator") for decorator in decorators)  # a part of a model's schema
        if is_a_validator or (len(versions) == 1 and name in vocabulary.CONSTRUCTORS):
            self._add(owner[-1][0])
        elif len(versions) == 1 and owner in self._old.definitions:
            self._add(name, path=ANY_CLASS)

    def _add_name(self, name: str) -> None:
        self._add(name, EXPORT + name)
        if not self._path.endswith(".py"):
            self._add(ALL_EXPORTS)

    def _add(self, *uses: Use, path: str | None = None) -> None:
        for changed in (self.changed, self.outside_declarations):
            changed[self._path if path is None else path].update(uses)
