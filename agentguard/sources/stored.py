"""Snapshots whose content git holds: the index, a commit, and the state before a change."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from agentguard import limits, paths
from agentguard.sources.blobs import Blobs
from agentguard.sources.git import Repository
from agentguard.sources.snapshot import FOLDER_BOUNDS, SUBMODULE, Snapshot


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

    def close(self) -> None:
        self.blobs.close()


class ListedSnapshot(StoredSnapshot):
    """The output of `ls-files -s -z` or `ls-tree -r -z`: records of `fields<TAB>path<NUL>`, sorted by path.

    It is searched where it lies. Splitting 100,000 records would take longer than all the rest of a small commit.
    """

    def __init__(self, repository: Repository, listing: bytes, revision: str = "") -> None:
        super().__init__(repository)
        self.revision = revision
        self._records = listing
        self._entries: dict[str, Entry | None] = {}

    @cached_property
    def paths(self) -> list[str]:
        return _paths_in(self._records)

    def entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            wanted = paths.encode(path)
            fields, found = self._record_around(self._first_from(wanted))
            mode, *rest = fields.decode().split(" ")
            self._entries[path] = Entry(mode, rest[1 if self.revision else 0]) if path and found == wanted else None
        return self._entries[path]

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self.paths
        start, end = (self._first_from(paths.encode(folder + after)) for after in FOLDER_BOUNDS)
        return _paths_in(self._records[start:end])

    def named(self, name: str) -> list[str]:
        ending, found = paths.encode(name) + b"\0", set()
        offset = -1
        while (offset := self._records.find(ending, offset + 1)) >= 0:
            found.add(paths.decode(self._record_around(offset)[1]))
        return sorted(path for path in found if paths.name_of(path) == name)

    def _first_from(self, path: bytes) -> int:
        """The offset of the first record whose path does not sort before this one."""
        return bisect_left(range(len(self._records)), path, key=lambda offset: self._record_around(offset)[1])

    def _record_around(self, offset: int) -> tuple[bytes, bytes]:
        records = self._records
        fields, _, path = records[records.rfind(b"\0", 0, offset) + 1 : records.find(b"\0", offset)].partition(b"\t")
        return fields, path


def _paths_in(records: bytes) -> list[str]:
    """A conflicted path has several records, and git sorts names that are not UTF-8 differently from Python."""
    return sorted(dict.fromkeys(record.partition("\t")[2] for record in paths.decode(records).split("\0")[:-1]))


class PatchedSnapshot(StoredSnapshot):
    """Another snapshot with some entries replaced. None removes a path."""

    def __init__(self, base: StoredSnapshot, entries: Mapping[str, Entry | None], revision: str = "") -> None:
        super().__init__(base.repository, base.blobs)
        self.revision = revision
        self.patched = entries
        self._base = base

    @cached_property
    def paths(self) -> list[str]:
        return self.under("")

    def under(self, folder: str) -> list[str]:
        return self._amended(self._base.under(folder), lambda path: path != folder and paths.within(path, folder))

    def named(self, name: str) -> list[str]:
        return self._amended(self._base.named(name), lambda path: paths.name_of(path) == name)

    def _amended(self, found: list[str], belongs: Callable[[str], bool]) -> list[str]:
        kept = [path for path in found if path not in self.patched]
        return sorted(kept + [path for path, entry in self.patched.items() if entry and belongs(path)])

    def entry(self, path: str) -> Entry | None:
        return self.patched[path] if path in self.patched else self._base.entry(path)


def commit_snapshot(repository: Repository, commit: str) -> StoredSnapshot:
    return ListedSnapshot(repository, repository.run("ls-tree", "-r", "-z", "--full-tree", commit), commit)
