"""What every adapter is handed: the files on disk, and what the command line allows."""

import os
from typing import NamedTuple

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.engine.inputs import Input
from agentguard.engine.project import Scope
from agentguard.git.folder import FolderSnapshot
from agentguard.git.snapshot import REGULAR
from agentguard.parse.text import Text


class Options(NamedTuple):
    run: bool = False
    live: bool = False
    strict: bool = False
    timeout_ms: int | None = None

    @property
    def probe_seconds(self) -> float:
        return (self.timeout_ms or 3_500) / 1000

    @property
    def command_seconds(self) -> float:
        return (self.timeout_ms or 120_000) / 1000


class Clone(NamedTuple):
    """Unlike a snapshot, it also sees ignored files, such as .env and saved reports."""

    top: str
    scope: Scope
    options: Options

    def place(self, path: str) -> str | None:
        """Where a path from the top really is, or None if a symlink leads out of the repository."""
        real = os.path.realpath(os.path.join(self.top, path))
        return real if os.path.join(real, "").startswith(os.path.join(self.top, "")) else None

    def read(self, path: str, limit: int = limits.TEXT_BYTES) -> bytes | None:
        if (real := self.place(path)) is None:
            raise UnreadableError(Location(path), "a symlink leads out of the repository")
        return FolderSnapshot(self.top, {path: REGULAR}).raw(path, limit) if os.path.isfile(real) else None

    def text(self, path: str, limit: int = limits.TEXT_BYTES) -> Text | None:
        raw = self.read(path, limit)
        return None if raw is None else Text(path, raw)


CLONE = Input[Clone | None](None)


def clones(scope: Scope) -> list[Clone]:
    """The subject of a check about the clone as a whole."""
    clone = scope.project.given(CLONE)
    return [clone] if clone else []
