"""Git's glob language, as used in .gitignore, matched on bytes and without runaway backtracking."""

import re
from collections.abc import Callable, Sequence

_Test = Callable[[bytes], object]
_SPECIAL = frozenset(b"*?[\\")
_CLASSES = {
    b"alnum": rb"0-9A-Za-z",
    b"alpha": rb"A-Za-z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"!-~",
    b"lower": rb"a-z",
    b"print": rb" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9A-Fa-f",
}


class _MalformedError(Exception):
    """Git lets such a pattern match nothing."""


class Glob:
    """A pattern over path segments. Most real ones are a name or a suffix, and never compile a regex."""

    __slots__ = ("_tests",)

    def __init__(self, pattern: bytes) -> None:
        # None stands for `**`, which spans folders.
        self._tests: list[_Test | None]
        try:
            self._tests = [_segment_test(segment) for segment in _segments(pattern)]
        except _MalformedError:
            self._tests = [lambda _name: False]
        if self._tests[-1] is None:
            self._tests.append(lambda _name: True)  # `a/**` is what lies in `a`, not `a` itself

    def matches(self, names: Sequence[bytes]) -> bool:
        tests = self._tests
        position = index = 0
        retry: tuple[int, int] | None = None
        while index < len(names):
            if position < len(tests):
                test = tests[position]
                if test is None:
                    position += 1
                    retry = (position, index + 1)
                    continue
                if test(names[index]):
                    position, index = position + 1, index + 1
                    continue
            if retry is None:
                return False
            position, index = retry
            retry = (position, index + 1)
        return position == len(tests)


def _segments(pattern: bytes) -> list[bytes]:
    """Split at slashes, escaped or not, that are outside brackets."""
    if b"[" not in pattern and b"\\" not in pattern:
        return pattern.split(b"/")
    segments, start, index = [], 0, 0
    while index < len(pattern):
        width = 2 if pattern.startswith(b"\\/", index) else int(pattern.startswith(b"/", index))
        if width:
            segments.append(pattern[start:index])
            start = index = index + width
        else:
            index = _token(pattern, index)[1]
    return [*segments, pattern[start:]]


def _segment_test(segment: bytes) -> _Test | None:
    if _SPECIAL.isdisjoint(segment):
        return segment.__eq__
    if len(segment) > 1 and not segment.strip(b"*"):
        return None
    head, star, tail = segment.partition(b"*")
    if star and _SPECIAL.isdisjoint(head + tail):
        return lambda name: name.endswith(tail) and name.startswith(head) and len(name) >= len(segment) - 1
    runs: list[list[bytes]] = [[]]
    index = 0
    while index < len(segment):
        if segment.startswith(b"*", index):
            runs.append([])
            index += 1
        else:
            piece, index = _token(segment, index)
            runs[-1].append(piece)
    first, *rest = (b"".join(run) for run in runs)
    # The earliest place for each middle run is always a right one, so atomic groups lose no match.
    middle = b"".join(b"(?>.*?%b)" % run for run in rest[:-1] if run)
    return re.compile(first + middle + (b".*" + rest[-1] if rest else b""), re.DOTALL).fullmatch


def _token(pattern: bytes, index: int) -> tuple[bytes, int]:
    """The regex for the one character that the pattern asks for at `index`, and the index after it."""
    if pattern.startswith(b"?", index):
        return b".", index + 1
    if pattern.startswith(b"[", index):
        return _bracket(pattern, index + 1)
    byte, index = _literal(pattern, index)
    return b"\\x%02x" % byte, index


def _literal(pattern: bytes, index: int) -> tuple[int, int]:
    index += pattern.startswith(b"\\", index)
    if index >= len(pattern):
        raise _MalformedError
    return pattern[index], index + 1


def _bracket(pattern: bytes, index: int) -> tuple[bytes, int]:
    negated = pattern.startswith((b"!", b"^"), index)
    index += negated
    members: list[bytes] = []
    range_start: int | None = None
    while not (members and pattern.startswith(b"]", index)):
        close = pattern.find(b"]", index + 2) if pattern.startswith(b"[:", index) else -1
        if close > index + 2 and pattern.startswith(b":", close - 1):
            if (name := pattern[index + 2 : close - 1]) not in _CLASSES:
                raise _MalformedError
            members.append(_CLASSES[name])
            range_start, index = None, close + 1
        elif range_start is not None and pattern.startswith(b"-", index) and not pattern.startswith(b"-]", index):
            range_end, index = _literal(pattern, index + 1)
            if range_start <= range_end:
                members.append(b"\\x%02x-\\x%02x" % (range_start, range_end))
            range_start = None
        else:
            range_start, index = _literal(pattern, index)
            members.append(b"\\x%02x" % range_start)
    return b"[%b%b]" % (b"^" * negated, b"".join(members)), index + 1
