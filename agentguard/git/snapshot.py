"""The one interface through which rules see files, wherever the bytes are."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.git.ignore import Ignores
from agentguard.git.repository import Repository

REGULAR, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"


def too_large(path: str, limit: int) -> UnreadableError:
    return UnreadableError(Location(path), f"it is larger than the limit of {limit / limits.MEGABYTE:g} MB")


class Snapshot(ABC):
    repository: Repository | None = None
    revision: str = ""  # the commit that this is, if it is one

    @property
    def name(self) -> str:
        """What the top folder is called."""
        return os.path.basename(self.repository.top) if self.repository else ""

    @property
    @abstractmethod
    def paths(self) -> list[str]:
        """Every file, symlink and submodule, sorted."""

    @abstractmethod
    def mode(self, path: str) -> str | None:
        """The mode that git records for exactly this path, or None if it is not in the snapshot."""

    @abstractmethod
    def raw(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """What git stores for a path in the snapshot: for a symlink its target, for a submodule nothing."""

    def read_ahead(self, wanted: Iterable[str]) -> None:  # noqa: B027
        """Say which small files are about to be read, where that makes reading them quicker."""

    def close(self) -> None:  # noqa: B027
        """Stop any process that the snapshot started. A later read starts it again."""

    def read(self, path: str, limit: int = limits.TEXT_BYTES) -> bytes | None:
        """A file's content, following symlinks inside the snapshot; None if there is no such file."""
        real = self.resolve(path)
        return self.raw(real, limit) if real and self.mode(real) in (REGULAR, EXECUTABLE) else None

    def is_file(self, path: str) -> bool:
        real = self.resolve(path)
        return bool(real and self.mode(real) in (REGULAR, EXECUTABLE))

    def is_folder(self, path: str) -> bool:
        real = self.resolve(path)
        return real is not None and (self.mode(real) == SUBMODULE or bool(self.under(real)))

    def resolve(self, path: str) -> str | None:
        """The path with its symlinks followed, or None if they loop or leave the snapshot."""
        for _ in range(limits.SYMLINK_HOPS):
            link = self._link_in(path)
            if link is None:
                return path
            target = paths.decode(self.raw(link))
            path = posixpath.normpath(posixpath.join(paths.folder_of(link), target, paths.below(path, link)))
            if path.startswith("/") or paths.within(path, ".."):
                return None
            path = "" if path == "." else path
        return None

    def _link_in(self, path: str) -> str | None:
        """The symlink that a path is, or passes through."""
        if path not in self._links:
            for step in reversed([path, *paths.enclosing(path)]):
                if step not in self._links:
                    self._links[step] = step if self.mode(step) == SYMLINK else self._links[paths.folder_of(step)]
        return self._links[path]

    @cached_property
    def _links(self) -> dict[str, str | None]:
        return {"": None}

    def under(self, folder: str) -> list[str]:
        return paths.sorted_under(self.paths, folder)

    def named(self, name: str) -> list[str]:
        """The paths whose last part is `name`, sorted."""
        return self._by_name.get(name, [])

    @cached_property
    def ignores(self) -> Ignores:
        # Git does not follow a .gitignore that is a symlink.
        return Ignores(
            lambda path: self.raw(path, limits.TEXT_BYTES) if self.mode(path) in (REGULAR, EXECUTABLE) else None
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in self.paths:
            groups.setdefault(paths.name_of(path), []).append(path)
        return groups
