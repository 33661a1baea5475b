"""What still holds of a recorded analysis once some files have been edited."""

from collections.abc import Mapping
from typing import NamedTuple

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser import dependencies
from agentguard.features.mcp.analyser.discovery import Package
from agentguard.features.mcp.analyser.imports import PACKAGE_FILE, Resolver
from agentguard.features.mcp.analyser.reuse import record as records
from agentguard.features.mcp.analyser.reuse import wording
from agentguard.features.mcp.analyser.reuse.edit import Edit
from agentguard.features.mcp.analyser.reuse.record import Record
from agentguard.features.mcp.analyser.uses import Uses, joined, overlap
from agentguard.git.stored import StoredSnapshot
from agentguard.parse.text import Text

_MOST_EDITED = 60  # files


class Impact(NamedTuple):
    kept: Record  # without the stale tools, and with its lines moved
    is_complete: bool  # nothing has to be run again


class _AllStaleError(Exception):
    pass


def impact_of(files: StoredSnapshot, package: Package, record: Record, edited: Mapping[str, str]) -> Impact | None:
    """`edited` has the new version of each file that differs from the record. None means that nothing can be kept."""
    if len(edited) > _MOST_EDITED or any(path.endswith(dependencies.MANIFEST) for path in edited):
        return None
    change = _Change(files, package, record)
    try:
        for path, version in edited.items():
            change.add(path, version)
    except (_AllStaleError, UnreadableError):  # the latter for a syntax error, or a blob that has been pruned
        return None
    kept = records.without(record, change.changed)
    is_whole = len(kept.tools) == len(record.tools) and kept.silent == record.silent
    consulted = change.resolver.consulted - record.reached
    kept = records.relocated(kept, change.moves)._replace(
        sources=package.sources,
        inputs={**record.inputs, **edited, **{path: records.version(files, path) for path in consulted}},
        reached=record.reached | consulted,
        sought=record.sought | change.resolver.sought,
        imports=change.imports,
        bodies={path: bodies for path, bodies in record.bodies.items() if path not in edited},
    )
    return Impact(kept, is_whole and not change.may_declare and not overlap(change.changed, record.set_up))


class _Change:
    def __init__(self, files: StoredSnapshot, package: Package, record: Record) -> None:
        self.changed: Uses = {}
        self.may_declare = False  # start-up could find something that it has not used so far
        self.moves: dict[str, dict[int, int]] = {}
        self.imports = dict(record.imports)
        self.resolver = Resolver(files, package.root)
        self._files = files
        self._record = record

    def add(self, path: str, version: str) -> None:
        record, recorded_version = self._record, self._record.inputs.get(path, "")
        before, after = self._text(path, recorded_version), self._text(path, version)
        if wording.is_a_release(before, after):
            return
        if wording.changes_every_tool(before, after) or (not recorded_version and self._was_sought(path)):
            raise _AllStaleError
        self.may_declare |= wording.may_declare(record, before, after)
        if path not in record.reached:
            return  # only its words count, unless an edited file comes to import it
        edit = Edit(record, self.resolver, before, after)
        if overlap(edit.outside_declarations, record.shared):
            raise _AllStaleError
        self.changed = joined(self.changed, edit.changed)
        self.may_declare |= edit.may_declare
        if any(old != new for old, new in edit.moves.items()):
            self.moves[path] = edit.moves
        if not version:
            self.imports = {importer: loaded for importer, loaded in self.imports.items() if path not in loaded}
            self.may_declare = True
        elif path in record.imports:
            self._add_imports(after)

    def _add_imports(self, text: Text) -> None:
        """Another set of modules may load with the server, and one of them may print."""
        record, path = self._record, text.path
        self.imports[path] = self.resolver.loaded_by(path, text.content)
        if self.imports[path] != record.imports[path]:
            is_simple = len(record.servers) == 1 and not record.servers[0].startup_output
            self.may_declare |= not (is_simple and self.imports[path] <= record.imports.keys())

    def _was_sought(self, path: str) -> bool:
        """Whether an import that led nowhere, or elsewhere, could lead to this new file."""
        reached, sought = self._record.reached, self._record.sought
        if paths.name_of(path) == PACKAGE_FILE and any(paths.within(other, paths.folder_of(path)) for other in reached):
            return True
        folders = paths.enclosing(path) if path.endswith(".py") else ()
        new_packages = (folder for folder in folders if paths.join(folder, PACKAGE_FILE) not in reached)
        return not sought.isdisjoint([path.rpartition(".")[0], *new_packages])

    def _text(self, path: str, version: str) -> Text:
        return Text(path, self._files.blobs.read(version, path, limits.SOURCE_BYTES) if version else b"")
