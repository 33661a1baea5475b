"""Find many words in bytes at once, with the standard library or with Hyperscan. Both give the same places."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

Place = tuple[int, int, int]  # the word's number, its start and its end
_GRAM = 4  # bytes, the size of memoryview's format "I"
_IN_ORDER = itemgetter(2, 1, 0)


class PlainMatcher:
    """Starts at once, and reads about 10 MB a second.

    One pass for each word would be too slow, so it first learns which words the text can hold at all.
    """

    def __init__(self, words: Sequence[bytes]) -> None:
        self._words = words
        self._short: list[tuple[bytes, int]] = []
        self._by_ending: dict[int, list[tuple[bytes, int]]] = defaultdict(list)
        for number, word in enumerate(words):
            parts = word.split()  # what survives when the text is split at spaces
            core = parts[0] if len(parts) == 1 else max(parts, key=len, default=b"")
            if len(core) < _GRAM:
                self._short.append((core, number))
            else:
                self._by_ending[int.from_bytes(core[-_GRAM:], sys.byteorder)].append((core, number))
        self._endings = frozenset(self._by_ending)

    def find(self, data: bytes) -> list[Place]:
        vocabulary = b" ".join(set(data.split()))
        possible = [entry for ending in self._endings_in(vocabulary) for entry in self._by_ending[ending]]
        present = [number for core, number in (*self._short, *possible) if core in vocabulary]
        return sorted((place for number in present for place in self._places(number, data)), key=_IN_ORDER)

    def _endings_in(self, text: bytes) -> set[int]:
        """Reads the text as numbers, once for each alignment, so that a set can do the loop."""
        padded, found = memoryview(text + bytes(_GRAM)), set[int]()
        size = len(text) // _GRAM * _GRAM
        for shift in range(_GRAM):
            found |= self._endings.intersection(padded[shift : shift + size].cast("I"))
        return found

    def _places(self, number: int, data: bytes) -> Iterator[Place]:
        word = self._words[number]
        start = data.find(word)
        while start >= 0:
            yield number, start, start + len(word)
            start = data.find(word, start + 1)


class NativeMatcher:
    """Needs about 40 ms to start, and reads about 300 MB a second. Raises ImportError where there is no wheel."""

    def __init__(self, words: Sequence[bytes]) -> None:
        import hyperscan

        self._lengths = [len(word) for word in words]
        self._database = hyperscan.Database()
        # As patterns they compile and run faster than as literals.
        patterns = [b"\\x" + word.hex(" ").replace(" ", "\\x").encode() for word in words]
        self._database.compile(expressions=patterns, ids=list(range(len(words))))

    def find(self, data: bytes) -> list[Place]:
        places: list[Place] = []
        lengths = self._lengths

        def keep(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
            places.append((number, end - lengths[number], end))

        self._database.scan(data, match_event_handler=keep)
        return sorted(places, key=_IN_ORDER)


def for_bulk(words: Sequence[bytes]) -> PlainMatcher | NativeMatcher:
    try:
        return NativeMatcher(words)
    except ImportError:
        return PlainMatcher(words)
