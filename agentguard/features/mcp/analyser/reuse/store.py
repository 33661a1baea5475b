"""The last few records of each package, in the git folder. A damaged or missing one is only a miss."""

import io
import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import blake2b

from agentguard.base.errors import UsageError
from agentguard.edits import files
from agentguard.features.mcp import analyser
from agentguard.features.mcp.analyser import model
from agentguard.features.mcp.analyser.reuse.record import Footing, Record

_MOST_FOR_A_PACKAGE = 4
_MOST_IN_ALL = 32
_LARGEST = 4_000_000  # bytes
_TUPLES = {kind.__name__: kind for kind in (*vars(model).values(), Record, Footing) if hasattr(kind, "_fields")}


class _Unpickler(pickle.Unpickler):
    """It can make only plain data and a record's named tuples, so that no file can run anything."""

    def find_class(self, module: str, name: str) -> type:
        return _TUPLES[name]


class Saved:
    """A record's sources and inputs tell whether it is of use, so the rest is read only on request."""

    def __init__(self, content: bytes) -> None:
        self._rest = io.BytesIO(content)
        head: tuple[Sequence[str], Mapping[str, str]] = _Unpickler(self._rest).load()
        self.sources, self.inputs = head

    def load(self) -> Record:
        record: Record = _Unpickler(self._rest).load()
        return record._replace(sources=self.sources, inputs=self.inputs)


class Store:
    """A file is named for its package and its content. Both digests are keyed by this analyser and this git folder, so
    that a record which came with a copy of a repository, or from another version, is never taken."""

    def __init__(self, git_dir: str, root: str) -> None:
        self._folder = os.path.join(git_dir, "agentguard", "mcp")
        self._key = f"{_analyser_version()} {os.stat(git_dir).st_ino} {git_dir}\0".encode(errors="replace")
        self._prefix = self._digest(root.encode(errors="replace")) + "-"

    def saved(self) -> Iterator[Saved]:
        """The newest first."""
        for name in self._names():
            if name.startswith(self._prefix):
                try:
                    with open(os.path.join(self._folder, name), "rb") as file:
                        content = file.read(_LARGEST)
                except OSError:
                    continue
                if name == self._name(content):
                    yield Saved(content)

    def add(self, record: Record) -> None:
        content = pickle.dumps((record.sources, record.inputs)) + pickle.dumps(record._replace(sources=(), inputs={}))
        if len(content) > _LARGEST:
            return
        with suppress(OSError, UsageError):
            files.replace(os.path.join(self._folder, self._name(content)), content)
            names = self._names()
            own = [name for name in names if name.startswith(self._prefix)]
            for name in {*own[_MOST_FOR_A_PACKAGE:], *names[_MOST_IN_ALL:]}:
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


@cache
def _analyser_version() -> str:
    """Taken from the analyser's own files, since two installs from git can have one version number."""
    walk = os.walk(os.path.dirname(analyser.__file__))
    sources = sorted(os.path.join(folder, name) for folder, _, names in walk for name in names if name.endswith(".py"))
    return repr([(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, sources)])
