"""Snapshots whose content git holds: the index, a commit, and the state before a change."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from agentguard import limits, paths
from agentguard.sources.blobs import Blobs
from agentguard.sources.git import Repository
from agentguard.sources.snapshot import SUBMODULE, Snapshot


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
    """The output of `ls-files -s -z` or `ls-tree -r -z`. A record is taken apart only when asked for."""

    def __init__(self, repository: Repository, listing: bytes, revision: str = "") -> None:
        super().__init__(repository)
        self.revision = revision
        self._records = paths.decode(listing).split("\0")[:-1]
        if not listing.isascii():  # git's byte order differs from Python's for names that are not UTF-8
            self._records.sort(key=_path_in)

    @cached_property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(map(_path_in, self._records)))  # a conflicted path has several records

    def entry(self, path: str) -> Entry | None:
        index = bisect_left(self._records, path, key=_path_in)
        if index == len(self._records) or _path_in(self._records[index]) != path:
            return None
        fields = self._records[index].partition("\t")[0].split(" ")
        return Entry(fields[0], fields[2 if self.revision else 1])


def _path_in(record: str) -> str:
    return record.partition("\t")[2]


class PatchedSnapshot(StoredSnapshot):
    """Another snapshot with some entries replaced. None removes a path."""

    def __init__(self, base: StoredSnapshot, entries: Mapping[str, Entry | None], revision: str = "") -> None:
        super().__init__(base.repository, base.blobs)
        self.revision = revision
        self.patched = entries
        self._base = base

    @cached_property
    def paths(self) -> list[str]:
        kept = [path for path in self._base.paths if path not in self.patched]
        return sorted(kept + [path for path, entry in self.patched.items() if entry])

    def entry(self, path: str) -> Entry | None:
        return self.patched[path] if path in self.patched else self._base.entry(path)


def commit_snapshot(repository: Repository, commit: str) -> StoredSnapshot:
    return ListedSnapshot(repository, repository.run("ls-tree", "-r", "-z", "--full-tree", commit), commit)
