"""Results that a commit keeps in the git folder for the next one. A damaged or missing entry is only a miss."""

import io
import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from types import ModuleType
from typing import Any, NamedTuple

from agentguard.base.errors import UsageError
from agentguard.edits import files

_MOST_FOR_A_SUBJECT = 4
_MOST_OF_A_KIND = 32
_LARGEST = 4_000_000  # bytes


class Kind(NamedTuple):
    folder: str
    makers: Sequence[ModuleType]  # the packages whose code decides what the results are
    classes: Sequence[type]  # all that the results hold, beside plain data


class Entry(pickle.Unpickler):
    """Each `load` gives the next value. It can make only the classes of its kind, so no file can run anything."""

    def __init__(self, content: bytes, kind: Kind) -> None:
        super().__init__(io.BytesIO(content))
        self._classes = {known.__name__: known for known in (str, *kind.classes)}

    def find_class(self, module: str, name: str) -> type:
        return self._classes[name]


class _Writer(pickle.Pickler):
    """Raises PicklingError for what an entry could not load."""

    def __init__(self, file: io.BytesIO, kind: Kind) -> None:
        super().__init__(file)
        self._classes = frozenset((str, *kind.classes))

    def reducer_override(self, value: object) -> Any:
        if type(value) in self._classes or (isinstance(value, type) and value in self._classes):
            return NotImplemented  # the usual way
        if isinstance(value, str):
            return str, (str(value),)  # only its text is kept
        raise pickle.PicklingError(type(value).__name__)


class Cache:
    """A file is named for its subject and its content. Both digests are keyed by this install and this git folder, so
    that an entry which came with a copy of a repository, or from another version, is never taken."""

    def __init__(self, git_dir: str, kind: Kind, subject: str) -> None:
        self._kind = kind
        self._folder = os.path.join(git_dir, "agentguard", kind.folder)
        versions = [_version_of(package) for package in kind.makers]
        self._key = f"{versions} {os.stat(git_dir).st_ino} {git_dir}\0".encode(errors="replace")
        self._prefix = self._digest(subject.encode(errors="replace")) + "-"

    def entries(self) -> Iterator[Entry]:
        """The newest first."""
        for name in self._names():
            if name.startswith(self._prefix):
                try:
                    with open(os.path.join(self._folder, name), "rb") as file:
                        content = file.read(_LARGEST)
                except OSError:
                    continue
                if name == self._name(content):
                    yield Entry(content, self._kind)

    def add(self, *values: object) -> None:
        """The caller sees to it that they hold no secret."""
        written = io.BytesIO()
        writer = _Writer(written, self._kind)
        with suppress(OSError, UsageError, pickle.PicklingError):
            for value in values:
                writer.dump(value)
            if len(content := written.getvalue()) > _LARGEST:
                return
            files.replace(os.path.join(self._folder, self._name(content)), content)
            names = self._names()
            own = [name for name in names if name.startswith(self._prefix)]
            for name in {*own[_MOST_FOR_A_SUBJECT:], *names[_MOST_OF_A_KIND:]}:
                os.unlink(os.path.join(self._folder, name))

    def _names(self) -> list[str]:
        try:
            with os.scandir(self._folder) as entries:
                return [entry.name for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns)]
        except OSError:
            return []

    def _name(self, content: bytes) -> str:
        return self._prefix + self._digest(content)

    def _digest(self, content: bytes) -> str:
        return blake2b(self._key + content, digest_size=12).hexdigest()


def strings_in(value: object) -> set[str]:
    """All the text in a result, to be searched for secrets."""
    found, pending = set(), [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.add(item)
        elif isinstance(item, (list, tuple, dict)):
            pending += item.items() if isinstance(item, dict) else item
    return found


@cache
def _version_of(package: ModuleType) -> list[tuple[int, int]]:
    """Taken from the package's own files, since two installs from git can have one version number."""
    walk = os.walk(package.__path__[0])
    sources = sorted(os.path.join(folder, name) for folder, _, names in walk for name in names if name.endswith(".py"))
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, sources)]
