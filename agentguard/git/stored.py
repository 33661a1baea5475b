"""Snapshots whose content git holds: a commit, and a commit with changes, which is how the index is read."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from agentguard.base import limits, paths
from agentguard.base.errors import GitError, UnreadableError
from agentguard.git.blobs import Blobs
from agentguard.git.repository import Repository
from agentguard.git.snapshot import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Snapshot

_FOLDER = "40000"
_MODES = {mode.encode(): mode for mode in (_FOLDER, EXECUTABLE, SYMLINK, SUBMODULE)}


class Entry(NamedTuple):
    mode: str
    object_id: str


class StoredSnapshot(Snapshot):
    repository: Repository

    def __init__(self, repository: Repository, blobs: Blobs | None = None) -> None:
        self.repository = repository
        self.blobs = blobs or Blobs(repository)

    @abstractmethod
    def entry(self, path: str) -> Entry | None: ...

    def mode(self, path: str) -> str | None:
        entry = self.entry(path)
        return entry.mode if entry else None

    def raw(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        entry = self.entry(path)
        return self.blobs.read(entry.object_id, path, limit) if entry and entry.mode != SUBMODULE else b""

    def read_ahead(self, wanted: Iterable[str]) -> None:
        self.blobs.read_ahead([entry.object_id for entry in map(self.entry, wanted) if entry])

    def close(self) -> None:
        self.blobs.close()


class CommitSnapshot(StoredSnapshot):
    """A commit, or nothing before the first one. Folders are read as they are asked for, so its size rarely matters."""

    def __init__(self, repository: Repository, commit: str) -> None:
        super().__init__(repository)
        self.revision = commit
        self._trees: dict[str, Mapping[str, Entry]] = {}
        self._listing: dict[str, str] = {}  # each path's mode, type and id, once all have been listed

    @cached_property
    def paths(self) -> list[str]:
        if self.revision:
            records = paths.decode(self.repository.run("ls-tree", "-r", "-z", "--full-tree", self.revision)).split("\0")
            self._listing = {path: header for header, _, path in (record.partition("\t") for record in records[:-1])}
        return sorted(self._listing)

    def entry(self, path: str) -> Entry | None:
        if self._listing:
            header = self._listing.get(path)
            return Entry(header[:6], header.rpartition(" ")[2]) if header else None
        entry = self._tree(paths.folder_of(path)).get(paths.name_of(path))
        return entry if entry and entry.mode != _FOLDER else None

    def under(self, folder: str) -> list[str]:
        if not folder or self._listing:
            return paths.sorted_under(self.paths, folder)
        found: list[str] = []
        pending = [folder]
        while pending:
            current = pending.pop()
            inside = {f"{current}/{name}": entry for name, entry in self._tree(current).items()}
            folders = {path: entry.object_id for path, entry in inside.items() if entry.mode == _FOLDER}
            self.blobs.read_ahead([object_id for path, object_id in folders.items() if path not in self._trees])
            pending += folders
            found += inside.keys() - folders.keys()
        return sorted(found)

    def _tree(self, folder: str) -> Mapping[str, Entry]:
        if folder not in self._trees:
            for step in reversed([folder, *paths.enclosing(folder)]):
                if step not in self._trees:
                    self._trees[step] = self._read_tree(step)
        return self._trees[folder]

    def _read_tree(self, folder: str) -> dict[str, Entry]:
        top = Entry(_FOLDER, f"{self.revision}^{{tree}}") if self.revision else None
        entry = self._trees[paths.folder_of(folder)].get(paths.name_of(folder)) if folder else top
        if not entry or entry.mode != _FOLDER:
            return {}
        try:
            content = self.blobs.read(entry.object_id, folder)
        except UnreadableError as error:
            raise GitError(f"cannot list {folder or 'the top folder'} of {self.revision[:10]}: {error.cause}") from None
        # A tree is a run of `mode name NUL id`, with the id in binary. Old trees may hold modes such as 100664.
        records = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(self.revision) // 2), content)
        return {paths.decode(name): Entry(_MODES.get(mode, REGULAR), raw_id.hex()) for mode, name, raw_id in records}


class PatchedSnapshot(StoredSnapshot):
    """Another snapshot with some entries replaced. None removes a path."""

    def __init__(self, base: StoredSnapshot, entries: Mapping[str, Entry | None], revision: str = "") -> None:
        super().__init__(base.repository, base.blobs)
        self.revision = revision
        self.patched = entries
        self._base = base
        self._named: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        return self.under("")

    def under(self, folder: str) -> list[str]:
        return self._amended(self._base.under(folder), paths.sorted_under(self._present, folder))

    def named(self, name: str) -> list[str]:
        if name not in self._named:
            present = [path for path in self._present if paths.name_of(path) == name]
            self._named[name] = self._amended(self._base.named(name), present)
        return self._named[name]

    def _amended(self, found: list[str], present: list[str]) -> list[str]:
        return sorted([path for path in found if path not in self.patched] + present)

    @cached_property
    def _present(self) -> list[str]:
        return sorted(path for path, entry in self.patched.items() if entry)

    def entry(self, path: str) -> Entry | None:
        return self.patched[path] if path in self.patched else self._base.entry(path)
