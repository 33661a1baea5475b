"""Snapshots of files on disk: what `git add -A` would commit, whether or not the folder is a repository."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import Location
from agentguard.git.blobs import Blobs
from agentguard.git.conversion import Conversion
from agentguard.git.ignore import FILE_NAME, Ignores
from agentguard.git.repository import Repository
from agentguard.git.snapshot import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Snapshot, too_large
from agentguard.git.stored import Entry


class FolderSnapshot(Snapshot):
    def __init__(
        self,
        top: str,
        modes: Mapping[str, str],
        repository: Repository | None = None,
        only_in_index: Mapping[str, str] | None = None,
    ) -> None:
        self.top = top
        self.repository = repository
        self._modes = modes
        self._only_in_index = only_in_index or {}  # path to blob, for what a sparse checkout leaves out
        self._blobs = Blobs(repository) if repository else None

    @property
    def name(self) -> str:
        return os.path.basename(self.top)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self._modes)

    def mode(self, path: str) -> str | None:
        return self._modes.get(path)

    def is_checked_out(self, path: str) -> bool:
        """False for a file, or a place for one, that a sparse checkout leaves out."""
        return path not in self._only_in_index and os.path.isdir(os.path.join(self.top, paths.folder_of(path)))

    def raw(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if self._modes.get(path, SUBMODULE) == SUBMODULE:
            return b""
        if self._blobs and path in self._only_in_index:
            return self._blobs.read(self._only_in_index[path], path, limit)
        place = os.path.join(self.top, path)
        try:
            if self._modes[path] == SYMLINK and os.path.islink(place):
                return os.fsencode(os.readlink(place))
            with open(place, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > limit:
                    raise too_large(path, limit)
                return file.readall()
        except OSError as error:
            raise UnreadableError(Location(path), str(error.strerror).lower()) from None

    def close(self) -> None:
        if self._blobs:
            self._blobs.close()


class AsStoredSnapshot(FolderSnapshot):
    """A work tree whose files have the content that `git add` would store. It is for judging, never for editing."""

    def __init__(
        self,
        repository: Repository,
        modes: Mapping[str, str],
        only_in_index: Mapping[str, str],
        index: Mapping[str, str],
    ) -> None:
        super().__init__(repository.top, modes, repository, only_in_index)
        self._blobs = Blobs(repository)
        self._conversion = Conversion(repository, self.paths, index, self._blobs)

    def raw(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if self.mode(path) not in (REGULAR, EXECUTABLE) or path in self._only_in_index:
            return super().raw(path, limit)
        filtered = self._conversion.filtered(path, limit)
        return self._conversion.converted(path, super().raw(path, limit)) if filtered is None else filtered


def plain_folder(top: str, also: Iterable[str] = ()) -> FolderSnapshot:
    """A folder judged by its own .gitignore files. `also` names files to take even if they are ignored."""
    names = (*_walk(top, ignores_on_disk(top)), *also)
    return FolderSnapshot(top, {path: mode for path in names if (mode := _mode_on_disk(top, path))})


def whole_folder(top: str) -> FolderSnapshot:
    """Every file in a folder, ignored or not."""
    names = _walk(top, Ignores(lambda _path: None))
    return FolderSnapshot(top, {path: mode for path in names if (mode := _mode_on_disk(top, path))})


def work_tree(
    repository: Repository, part: str = "", untracked: bool = True, as_stored: bool = False
) -> FolderSnapshot:
    """Tracked files as they are on disk, and untracked ones that git would add, in `part` and the folders above it."""
    tracked = repository.start("ls-files", "--stage", "-t", "-z")
    trusts_modes = repository.text("config", "--bool", "core.fileMode", accept=(0, 1)) != "false"
    top, modes, only_in_index, index = repository.top, {}, {}, {}
    real_folders: dict[str, bool] = {"": True}
    for record in paths.decode(tracked.output()).split("\0")[:-1]:
        header, _, path = record.partition("\t")
        tag, *fields, _stage = header.split(" ")
        entry = Entry(*fields)
        index[path] = entry.object_id
        mode = _mode_on_disk(top, path) if _is_real_folder(top, paths.folder_of(path), real_folders) else None
        if entry.mode == SUBMODULE or (mode is None and tag == "S"):
            modes[path], only_in_index[path] = entry
        elif mode:
            modes[path] = mode if trusts_modes or mode == SYMLINK else entry.mode
    if untracked:
        above = [f":(glob){_escaped(folder)}{'/' * bool(folder)}*" for folder in paths.enclosing(part)]
        wanted = [f":(literal){part}", *above] if part else []
        # A .gitignore counts even if a line such as `.*` hides the file itself.
        query = ("ls-files", "--others", "--exclude-standard", f"--exclude=!{FILE_NAME}", "-z", "--", *wanted)
        others = paths.decode(repository.run(*query))
        names = [*others.split("\0")[:-1], part]  # a file that the user names is taken even if it is ignored
        modes.update({path: mode for path in names if path not in modes and (mode := _mode_on_disk(top, path))})
    if as_stored:
        return AsStoredSnapshot(repository, modes, only_in_index, index)
    return FolderSnapshot(top, modes, repository, only_in_index)


def ignores_on_disk(top: str, instead: Mapping[str, bytes] | None = None) -> Ignores:
    """The .gitignore files under `top`, with some replaced by `instead`."""

    def read(path: str) -> bytes | None:
        if instead and path in instead:
            return instead[path]
        if _mode_on_disk(top, path) not in (REGULAR, EXECUTABLE):
            return None
        try:
            return FolderSnapshot(top, {path: REGULAR}).raw(path, limits.TEXT_BYTES)
        except UnreadableError as error:
            raise UsageError(f"cannot read {path}: {error.cause}") from None

    return Ignores(read)


def _walk(top: str, ignores: Ignores) -> Iterator[str]:
    pending = [""]
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(os.path.join(top, folder)))
        except OSError as error:
            raise UsageError(f"cannot list {os.path.join(top, folder)}: {error.strerror}") from None
        for entry in entries:
            path, is_folder = paths.join(folder, entry.name), entry.is_dir(follow_symlinks=False)
            if entry.name == ".git" or (entry.name != FILE_NAME and ignores.hides(path, is_folder)):
                continue
            if is_folder:
                pending.append(path)
            else:
                yield path


def _mode_on_disk(top: str, path: str) -> str | None:
    """None for what git cannot add as a file: a folder, a pipe, a device or nothing."""
    try:
        mode = os.lstat(os.path.join(top, path)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return REGULAR  # reading it will name the cause
    if stat.S_ISREG(mode):
        return EXECUTABLE if mode & stat.S_IXUSR else REGULAR
    return SYMLINK if stat.S_ISLNK(mode) else None


def _is_real_folder(top: str, folder: str, known: dict[str, bool]) -> bool:
    """False if a tracked folder has become a symlink, which could lead out of the repository."""
    if folder not in known:
        for step in reversed([folder, *paths.enclosing(folder)]):
            if step not in known:
                known[step] = known[paths.folder_of(step)] and not os.path.islink(os.path.join(top, step))
    return known[folder]


def _escaped(path: str) -> str:
    return "".join(f"\\{character}" if character in "*?[\\" else character for character in path)
