"""All the files of a folder, repository or archive. No .gitignore hides any, and none is written to disk."""

import os
import posixpath
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import Location
from agentguard.engine import targets
from agentguard.git import folder, remote
from agentguard.git.snapshot import EXECUTABLE, REGULAR, SYMLINK, Snapshot, too_large
from agentguard.parse import archives, containers

BUNDLE_ENDINGS = (".skill", ".mcpb", ".dxt", ".plugin")  # a host opens these, wherever they lie
_ARCHIVE_ENDINGS = (*BUNDLE_ENDINGS, ".zip", ".whl", ".tgz", ".tar", ".gz", ".bz2", ".xz")


class Download(Snapshot):
    """Some files, with each bundle among them opened as a folder of its own name."""

    def __init__(self, files: Snapshot) -> None:
        self.unread: dict[str, str] = {}  # why a member, or the rest of an archive, was not read
        self.refused: list[UnreadableError] = []  # members that would not be unpacked as they are listed
        self._files = files
        self._members: dict[str, archives.Member] = {}
        self._opened: set[str] = set()
        self._allowance = archives.Allowance()

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self._files.paths, *self._members} - self._opened)

    def mode(self, path: str) -> str | None:
        if path in self._opened:
            return None
        if not (member := self._members.get(path)):
            return self._files.mode(path)
        if stat.S_ISLNK(member.mode):
            return SYMLINK
        return EXECUTABLE if member.mode & stat.S_IXUSR else REGULAR

    def raw(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if not (member := self._members.get(path)):
            return self._files.raw(path, limit)
        if len(member.content) > limit:
            raise too_large(path, limit)
        return member.content

    def close(self) -> None:
        self._files.close()

    def unpack(self, archive: str, into: str, depth: int = 1) -> None:
        """Replace an archive by its members."""
        try:
            content = self.raw(archive)
        except UnreadableError as error:
            self.refused.append(error)
            return
        if depth > limits.ARCHIVE_DEPTH:
            self._refuse(archive, f"archives are nested more than {limits.ARCHIVE_DEPTH} deep")
        elif containers.kind_of(content) not in containers.ARCHIVES:
            self._refuse(archive, "it is not a zip or tar archive")
        else:
            self._opened.add(archive)
            added = [self._add(member, archive, into) for member in archives.members(content, self._allowance)]
            for path in added:
                if path.endswith(BUNDLE_ENDINGS) and containers.kind_of(self.raw(path)):
                    self.unpack(path, path, depth + 1)

    def _add(self, member: archives.Member | archives.Unread, archive: str, into: str) -> str:
        """The member's path, if it was added."""
        name = posixpath.normpath(member.name.replace("\\", "/") or paths.name_of(archive).rpartition(".")[0])
        path = paths.join(into, name)
        if isinstance(member, archives.Unread) and not member.name:
            self._refuse(into, f"not all of the archive was read: {member.reason}")
        elif name.startswith("/") or paths.within(name, "..") or re.match(r"[A-Za-z]:", name):
            self._refuse(into, f"the member {name} would be written outside the archive's folder")
        elif isinstance(member, archives.Unread):
            self.unread[path] = member.reason
        elif self._members.setdefault(path, member) != member:
            self._refuse(path, "the archive has two different members of this name")
        else:
            self._opened.discard(path)
            return path
        return ""

    def _refuse(self, path: str, cause: str) -> None:
        self.refused.append(UnreadableError(Location(path or "."), cause))


@contextmanager
def opened(target: str) -> Iterator[tuple[Download, str]]:
    """The target's files, and the folder in them that holds it all."""
    if remote.is_url(target):
        if remote.public_form(target).lower().endswith(_ARCHIVE_ENDINGS):
            raise UsageError("only a git repository is fetched; download the archive, and give its path")
        with remote.cloned(target, whole_history=False) as clone:
            yield from _with_bundles_opened(targets.at_revision(clone, "").files, target)
    elif os.path.isdir(target):
        yield from _with_bundles_opened(folder.whole_folder(os.path.realpath(target)), target)
    elif os.path.isfile(target):
        yield _single_file(target)
    else:
        raise UsageError(f"{target}: no such file or folder")


def _with_bundles_opened(files: Snapshot, target: str) -> Iterator[tuple[Download, str]]:
    download = Download(files)
    try:
        if not files.paths:
            raise UsageError(f"{remote.public_form(target)} holds no files")
        for path in files.paths:
            if path.endswith(BUNDLE_ENDINGS) and _is_archive(files, path):
                download.unpack(path, path)
        yield download, ""
    finally:
        download.close()


def _is_archive(files: Snapshot, path: str) -> bool:
    try:
        return containers.kind_of(files.raw(path)) != ""
    except UnreadableError:
        return True  # unpacking it says why it cannot be read


def _single_file(target: str) -> tuple[Download, str]:
    top, name = os.path.split(os.path.realpath(target))
    files = folder.FolderSnapshot(top, {name: REGULAR})
    download = Download(files)
    if not (name.lower().endswith(_ARCHIVE_ENDINGS) or _is_archive(files, name)):
        return download, ""
    download.unpack(name, "")
    tops = {path.partition("/")[0] for path in download.paths}
    only = tops.pop() if len(tops) == 1 else ""
    # Most archives wrap their files in one folder, whose name says nothing about them.
    return download, only if only and not only.startswith(".") and not download.mode(only) else ""
