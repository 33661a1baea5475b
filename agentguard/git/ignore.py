"""Decide what git would ignore, from .gitignore files alone. Path lists in config use the same language."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.globs import Glob
from agentguard.base.model import Location

FILE_NAME = ".gitignore"
BOM = b"\xef\xbb\xbf"
_SPECIAL_TO_SLASH = bytes.maketrans(b"*?\\", b"///")


class Pattern(NamedTuple):
    at: Location
    text: bytes
    negated: bool
    folders_only: bool
    anchored: bool
    glob: bytes
    literal: bytes  # part of any path that it matches, and far cheaper to look for

    def matches(self, names: Sequence[bytes], is_folder: bool) -> bool:
        """`names` is the path from the folder of the file that holds this pattern."""
        return (is_folder or not self.folders_only) and _glob(self.glob).matches(names if self.anchored else names[-1:])


_glob = cache(Glob)


_Chain = tuple[tuple[int, list[Pattern]], ...]  # the files that apply in a folder, nearest first, with their depth


def parse(path: str, content: bytes) -> list[Pattern]:
    patterns = []
    for number, line in enumerate(content.removeprefix(BOM).split(b"\n"), 1):
        text = _without_trailing_spaces(line.removesuffix(b"\r").partition(b"\0")[0])
        if text and not text.startswith(b"#"):
            body = text.removeprefix(b"!").removesuffix(b"/")
            flags = text.startswith(b"!"), text.endswith(b"/"), b"/" in body
            literal = body.partition(b"[")[0].translate(_SPECIAL_TO_SLASH).rstrip(b"/").rpartition(b"/")[2]
            patterns.append(Pattern(Location(path, number), text, *flags, body.removeprefix(b"/"), literal))
    return patterns


def _without_trailing_spaces(line: bytes) -> bytes:
    bare = line.rstrip(b" ")
    escapes_a_space = (len(bare) - len(bare.rstrip(b"\\"))) % 2
    return line[: len(bare) + escapes_a_space]


class Ignores:
    """All the .gitignore files of a tree, read on demand. `read` gives a file's bytes, or None if git reads none."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._patterns: dict[str, list[Pattern]] = {}
        self._chains: dict[str, _Chain] = {}
        self._folder_verdicts: dict[str, Pattern | None] = {"": None}

    def patterns_in(self, folder: str) -> list[Pattern]:
        if folder not in self._patterns:
            path = paths.join(folder, FILE_NAME)
            self._patterns[folder] = parse(path, self._read(path) or b"")
        return self._patterns[folder]

    def hides(self, path: str, is_folder: bool = False) -> bool:
        return self.hidden_by(path, is_folder) is not None

    def hidden_by(self, path: str, is_folder: bool = False) -> Pattern | None:
        """The line that hides the path or a folder around it. Git never looks inside a hidden folder."""
        verdicts = self._folder_verdicts
        if paths.folder_of(path) not in verdicts:
            for folder in reversed(list(paths.enclosing(path))):
                if folder not in verdicts:
                    verdicts[folder] = self.hidden_by(folder, is_folder=True)
        pattern = verdicts[paths.folder_of(path)] or self.last_match(path, is_folder)
        return pattern if pattern and not pattern.negated else None

    def shown_by(self, path: str, top: str = "") -> Pattern | None:
        """The `!` line that speaks for a visible path, or for a folder between it and `top`."""
        folders = (folder for folder in paths.enclosing(path) if len(folder) > len(top))
        matches = (self.last_match(path), *(self.last_match(folder, is_folder=True) for folder in folders))
        return next((pattern for pattern in matches if pattern and pattern.negated), None)

    def last_match(self, path: str, is_folder: bool = False) -> Pattern | None:
        raw = paths.encode(path)
        names = raw.split(b"/")
        for depth, patterns in self._chain(paths.folder_of(path)):
            tail = names[depth:]
            for pattern in reversed(patterns):
                if raw.find(pattern.literal) >= 0 and pattern.matches(tail, is_folder):
                    return pattern
        return None

    def _chain(self, folder: str) -> _Chain:
        if folder not in self._chains:
            for depth, step in enumerate(reversed([folder, *paths.enclosing(folder)])):
                if step not in self._chains:
                    outer = self._chains[paths.folder_of(step)] if step else ()
                    self._chains[step] = ((depth, patterns), *outer) if (patterns := self.patterns_in(step)) else outer
        return self._chains[folder]


class PathSet:
    """Paths named by lines in .gitignore syntax."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = tuple(lines)
        content = paths.encode("\n".join(self.lines))
        self._ignores = Ignores({FILE_NAME: content}.get) if content else None

    def __bool__(self) -> bool:
        return self._ignores is not None

    def __contains__(self, path: str) -> bool:
        return self._ignores is not None and self._ignores.hides(path)
