"""Which parts of a recorded analysis a change makes stale.

A function is stale if its text changed, or if it mentions a name whose meaning did. A tool is stale if its run called a
stale function, or if its declaration changed. If start-up ran a stale function or a changed statement, it is left to
`Memory` to see which tools get other values from it.
"""

import re
import sys
from collections.abc import Container, Mapping, Sequence

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser import dependencies, vocabulary
from agentguard.features.mcp.analyser.reuse import wording
from agentguard.features.mcp.analyser.reuse.record import Calls, Reads, Record
from agentguard.features.mcp.analyser.reuse.source import MODULE, Key, Source
from agentguard.features.mcp.analyser.syntax.outline import CLASS, DECLARATION, FUNCTION, VARIABLE
from agentguard.git.stored import StoredSnapshot
from agentguard.parse.text import Text

_MOST_EDITED = 60  # files
_WHOLE_MODULE = rb"""import \* as (\w+) from ["'][.~@#]"""  # not one of Node's
_USED_WHOLE = rb"""(?mx)
    ^ (?: (?! // | \*[ ] ) . )*?                # before any comment
    (?<! [\w./-] ) %s (?! [\w./-] | [ ]from )   # no member is named, and it is no part of a path
"""
_KNOWN_DECORATOR = r"\.(?:tool|resource|prompt)[(\n]|^@(?:\w+method|\w*property|dataclass)\b"


class _AllStaleError(Exception):
    pass


class Impact:
    def __init__(self, files: StoredSnapshot, record: Record) -> None:
        self.stale_tools: set[str] = set()
        self.may_declare = False  # start-up could now find other tools, or read them otherwise
        self.changes_start_up = False  # it could now leave other values behind
        self.changes_a_class = False  # which the digests of those values do not show
        self.moves: dict[str, dict[int, int]] = {}  # in each edited file, where the unchanged lines now are
        self._files = files
        self._record = record
        self._sources: dict[str, Source] = {}
        self._names: set[str] = set()
        self._pending: list[str] = []

    def add_edit(self, path: str, version: str) -> None:
        before, after = self._text(path, self._record.inputs.get(path, "")), self._text(path, version)
        if wording.is_a_release(before, after):
            return
        if wording.changes_every_tool(before, after):
            raise _AllStaleError
        self.may_declare |= wording.may_declare(self._record, before, after)
        if path not in self._record.reached and (before.content or not self._was_sought(path)):
            return  # only its words count, unless an edited file comes to import it
        self.may_declare |= not (before.content and after.content)
        old, new = self._recorded(path), Source(after)
        self.may_declare |= _own_modules(old) != _own_modules(new)
        moves = self.moves[path] = {}
        for key in {*old.own_lines, *new.own_lines}:
            if old.own_text(key) == new.own_text(key):
                moves.update(zip(old.own_lines[key], new.own_lines[key], strict=True))
            else:
                self._add_changed(old, new, key)
        for name, module, _ in old.bindings ^ new.bindings:
            self.may_declare |= module not in sys.stdlib_module_names  # `from . import tools` starts a module
            self._add_mentions(old, name)
            if module not in sys.stdlib_module_names and _offers(old, name):
                self._add_name(name)

    def _was_sought(self, path: str) -> bool:
        """Whether an import that led nowhere, or elsewhere, could lead to this new file."""
        places = {path.rpartition(".")[0], *paths.enclosing(path)}
        return paths.name_of(path) == "__init__.py" or not places.isdisjoint(self._record.sought)

    def follow_names(self) -> None:
        if not self._pending:
            return
        texts = {path: self._bytes(path, self._record.inputs[path]) for path in self._record.reached}
        self._add_whole_modules(texts)
        while self._pending:
            name = self._pending.pop()
            pattern = re.compile(re.escape(name.encode()) + rb"\b")
            for path, content in texts.items():
                if not path.endswith(dependencies.MANIFEST) and pattern.search(content):
                    source = self._recorded(path)
                    self._add_mentions(source, name)
                    for alias, _, original in source.bindings:
                        if original == name:
                            self._add_name(alias)

    def _add_whole_modules(self, texts: Mapping[str, bytes]) -> None:
        """After `import * as table`, `table[key]` reaches a definition without naming it."""
        for path, content in texts.items():
            for alias in re.findall(_WHOLE_MODULE, content):
                if re.search(_USED_WHOLE % alias, content):
                    self._add_mentions(self._recorded(path), alias.decode())

    def _add_changed(self, old: Source, new: Source, key: Key) -> None:
        if key == MODULE:
            self._add_statements(old, new)
            return
        if key in old.definitions:
            self._add_stale(old, key)
        if old.head(key) != new.head(key):
            versions = [source.definitions[key] for source in (old, new) if key in source.definitions]
            is_plain = all(
                definition.is_plain and definition.name not in vocabulary.ENTRY_FUNCTIONS for definition in versions
            )
            self.may_declare |= not is_plain or (len(versions) == 2 and versions[0].kind == VARIABLE)
            if _own_decorators(new, key) - _own_decorators(old, key):
                self._add_start_of(old.text.path)  # one may put it in a table, from which any tool can call it
            # A caller that reached the old function is stale already. One that did not may reach a new one.
            if len(versions) == 1 or old.definitions[key].kind != FUNCTION:
                self._add_definition(new if key in new.definitions else old, key)

    def _add_definition(self, source: Source, key: Key) -> None:
        """Its name means something else now. A local one is known only in the function around it."""
        name, outer = key[-1][0], source.definitions.get(key[:-1])
        if source.definitions[key].kind == DECLARATION:
            return  # it binds no name
        if outer and (outer.kind != CLASS or name.startswith("__") or name == "constructor"):
            if outer.kind != FUNCTION:
                self._add_definition(source, key[:-1])
        elif name:
            self._add_name(name)

    def _add_name(self, name: str) -> None:
        if name not in self._names:
            self._names.add(name)
            self._pending.append(name)

    def _add_mentions(self, source: Source, name: str) -> None:
        if name == "*":
            raise _AllStaleError
        lines = source.lines_with(name)
        for key in [key for key, own in source.own_lines.items() if not lines.isdisjoint(own)]:
            if key == MODULE:
                self._add_statements(source, source)
                self._add_readers(name)  # a statement that start-up put off has the same digest as before
            elif source.definitions[key].kind in (FUNCTION, DECLARATION):
                self._add_stale(source, key)
            else:
                self.may_declare = True
                self.changes_a_class |= source.definitions[key].kind == CLASS
                self._add_definition(source, key)

    def _add_start_of(self, path: str) -> None:
        if path not in self._record.started:
            raise _AllStaleError  # a tool's run started it, and no digest shows what that did to the others
        self.changes_start_up = True

    def _add_statements(self, old: Source, new: Source) -> None:
        """Those of a module that are no definition. A function that starts among them goes with them."""
        path, lines = old.text.path, set(old.own_lines[MODULE])
        if _has_any(self._record.shared, path, lines):
            raise _AllStaleError
        self.stale_tools |= self._callers(path, lines)
        is_part_of_start_up = path in self._record.started or path in self._record.shared_reads
        if is_part_of_start_up or any(map(vocabulary.acts_as_it_loads, {old.text.content, new.text.content})):
            self._add_start_of(path)
        else:
            self.may_declare = True
            self.stale_tools.update(tool for tool, footing in self._record.footings.items() if path in footing.reads)

    def _add_readers(self, name: str) -> None:
        if _has(self._record.shared_reads, name):
            raise _AllStaleError
        self.stale_tools.update(tool for tool, footing in self._record.footings.items() if _has(footing.reads, name))

    def _add_stale(self, source: Source, key: Key) -> None:
        """A variable's functions go with it. A class's methods are judged one by one."""
        path, definition = source.text.path, source.definitions[key]
        lines = source.own_lines[key] if definition.kind == CLASS else definition.lines
        self.changes_a_class |= definition.kind == CLASS
        self.changes_start_up |= _has_any(self._record.start_up, path, lines)
        if _has_any(self._record.shared, path, lines):
            if not source.is_in_a_declaration(key):
                raise _AllStaleError
            self.may_declare = True  # such as the handler that lists the tools, which is run in every analysis
        stale = self._callers(path, lines)
        if definition.kind == DECLARATION:
            self.may_declare = True
            stale |= self._declared_in(path, lines)
            if not stale and "RequestHandler(List" not in definition.name:
                self._add_start_of(path)  # it went to a registry of the repository's own
        self.stale_tools |= stale

    def _callers(self, path: str, lines: Container[int]) -> set[str]:
        return {tool for tool, calls in self._record.tools.items() if _has_any(calls, path, lines)}

    def _declared_in(self, path: str, lines: Sequence[int]) -> set[str]:
        items = (item for server in self._record.servers for item in server.items)
        return {item.name for item in items if item.at.path == path and item.at.line in lines}

    def _recorded(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(self._text(path, self._record.inputs.get(path, "")))
        return self._sources[path]

    def _text(self, path: str, version: str) -> Text:
        return Text(path, self._bytes(path, version))

    def _bytes(self, path: str, version: str) -> bytes:
        is_blob = version and not path.endswith(dependencies.MANIFEST)
        return self._files.blobs.read(version, path, limits.SOURCE_BYTES) if is_blob else b""


def impact_of(files: StoredSnapshot, record: Record, edited: Mapping[str, str]) -> Impact | None:
    """`edited` has the new version of each file that differs from the record. None means that nothing can be kept."""
    if len(edited) > _MOST_EDITED or any(path.endswith(dependencies.MANIFEST) for path in edited):
        return None
    impact = Impact(files, record)
    try:
        for path, version in edited.items():
            impact.add_edit(path, version)
        impact.follow_names()
    except (_AllStaleError, UnreadableError):  # the latter for a syntax error, or a blob that has been pruned
        return None
    return None if impact.changes_start_up and impact.changes_a_class else impact


def _has_any(calls: Calls, path: str, lines: Container[int]) -> bool:
    return any(line in lines for line in calls.get(path, ()))


def _has(reads: Reads, name: str) -> bool:
    return any(name in names for names in reads.values())


def _own_decorators(source: Source, key: Key) -> set[str]:
    """Those that are neither an SDK's nor Python's."""
    written = {line.strip() for line in source.head(key) or () if line.lstrip().startswith("@")}
    return {line for line in written if not re.search(_KNOWN_DECORATOR, f"{line}\n")}


def _own_modules(source: Source) -> set[str]:
    return source.modules - sys.stdlib_module_names


def _offers(source: Source, name: str) -> bool:
    """Whether other files may take an imported name from this one."""
    return paths.name_of(source.text.path).startswith(("__init__.", "index.")) or any(
        name == bound for bound, _, _ in source.bindings
    )
