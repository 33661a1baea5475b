"""Text inside text: base64, URL encoding and stretches of UTF-16. Each is decoded and scanned in its turn."""

import re
from binascii import a2b_base64
from bisect import bisect_right
from collections.abc import Callable, Iterator

from agentguard.secrets.escapes import WEB, Unescaped, from_base64, is_text
from agentguard.secrets.hits import Hit

Search = Callable[[bytes], list[Hit]]
_ESCAPE_REACH = 2000
_WRAPPED = rb"[\w+/-]++(?:(?<=[\w+/-]{60})\r?\n[ \t]{0,40}[\w+/-]++(?![:.]))*+={0,2}"


def base64_runs(data: bytes, next_run: Callable[[int], int], start: int, search: Search) -> Iterator[Hit]:
    """`next_run` finds the next 24 letters and digits in a row, of which the first are at `start`."""
    wrapped, plain = re.compile(_WRAPPED), re.compile(rb"[A-Za-z0-9+]+")
    while start >= 0:
        skip = _aligned(data, start)
        blob = (wrapped if skip >= 0 else plain).match(data, start + max(skip, 0))
        assert blob
        if skip >= 0 and (hits := search(from_base64(blob[0]))):
            yield from _placed(hits, blob[0], blob.start())
        start = next_run(blob.end())


def _aligned(data: bytes, start: int) -> int:
    """How many characters to skip so that text comes out, or -1. A window or a + can cut into a group of four."""
    for skip in range(4 if start == 0 or data[start - 1] == ord("+") else 1):
        if is_text(a2b_base64(data[start + skip : start + skip + 20])):
            return skip
    return -1


def _placed(hits: list[Hit], blob: bytes, start: int) -> Iterator[Hit]:
    digits, skipped = [], [0]  # at each line break: the base64 digits before it, and the white space up to its end
    for gap in re.finditer(rb"\s+", blob):
        digits.append(gap.start() - skipped[-1])
        skipped.append(skipped[-1] + len(gap[0]))
    for hit in hits:
        first, last = hit.start // 3 * 4, (hit.end + 2) // 3 * 4
        first, last = first + skipped[bisect_right(digits, first)], last + skipped[bisect_right(digits, last - 1)]
        yield hit._replace(start=start + first, end=start + min(last, len(blob)))


def escaped_stretches(data: bytes, places: list[int], search: Search) -> Iterator[Hit]:
    """`places` are those of escapes that can lie inside a credential, such as %2F."""
    end = 0
    for index, at in enumerate(places):
        if at < end:
            continue
        start = max(at - _ESCAPE_REACH, data.rfind(b"\n", max(at - _ESCAPE_REACH, 0), at) + 1)
        while index + 1 < len(places) and places[index + 1] - places[index] < _ESCAPE_REACH:
            index += 1
        end = places[index] + len(data[places[index] : places[index] + _ESCAPE_REACH].partition(b"\n")[0])
        plain = Unescaped(data[start:end], WEB)
        if len(plain.text) < end - start:
            for hit in search(plain.text.encode("latin-1")):
                yield hit._replace(start=start + plain.raw_offset(hit.start), end=start + plain.raw_offset(hit.end))


def wide_stretches(data: bytes, search: Search) -> Iterator[Hit]:
    """UTF-16 in a file that is something else, as when PowerShell appends to it."""
    for stretch in re.finditer(rb"\0(?:[\t\r\n -~]\0){16,}+[ -~]?", data):
        start = stretch.start() + 1
        start -= 2 * (start > 1 and is_text(data[start - 2 : start - 1]))
        for hit in search(data[start : stretch.end() : 2]):
            yield hit._replace(start=start + 2 * hit.start, end=start + 2 * hit.end)
