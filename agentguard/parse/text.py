"""Text as people really save it: any BOM, any line ends, and now and then not UTF-8."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from operator import eq
from typing import AnyStr

from agentguard.base import decoding, limits, markers
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.git.snapshot import Snapshot

ALLOW_MARKER = markers.MARKER


class Text:
    """A decoded file. `content` has no BOM and only LF line ends. `bad_line` is the first that did not decode, or 0."""

    def __init__(self, path: str, raw: bytes) -> None:
        self.path = path
        self.encoding = decoding.encoding_of(raw)
        self.has_bom = raw.startswith("\ufeff".encode())
        self.bad_line = 0
        try:
            content = decoding.decode(raw)
        except UnicodeDecodeError as error:
            self.bad_line = decoding.decode(error.object[: error.start], "replace").count("\n") + 1
            content = decoding.decode(raw, "replace")
        self.content = content.replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        """Line 1 is at index 0. Only LF ends a line, as in git and editors."""
        return self.content.removesuffix("\n").split("\n") if self.content else []

    def at(self, line: int = 0) -> Location:
        return Location(self.path, line)

    def at_offset(self, offset: int) -> Location:
        return self.at(self.content.count("\n", 0, offset) + 1)

    def position(self, offset: int) -> tuple[int, int]:
        """The line of an offset into `content`, and the offset in that line."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def shared_ends(one: Sequence[AnyStr], other: Sequence[AnyStr]) -> tuple[int, int]:
    """How many lines two versions start with in common, and how many of the rest they end with."""
    start = sum(takewhile(bool, map(eq, one, other)))
    return start, sum(takewhile(bool, map(eq, reversed(one[start:]), reversed(other[start:]))))


def read_text(files: Snapshot, path: str, limit: int = limits.TEXT_BYTES) -> Text | None:
    raw = files.read(path, limit)
    return None if raw is None else Text(path, raw)


def marked_lines(files: Snapshot, path: str) -> list[str]:
    """The lines of a file that may hold an allow marker; of any other file, none."""
    try:
        text = read_text(files, path, limits.FILE_BYTES)
    except UnreadableError:
        return []
    content = text.content.replace("\0", "") if text else ""  # PowerShell appends UTF-16 to any file
    return content.split("\n") if markers.may_be_in(content) else []
