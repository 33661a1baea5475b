"""Text inside text: base64, URL encoding and stretches of UTF-16. Each is decoded and scanned in its turn."""

import re
from collections.abc import Callable, Iterator

from agentguard.secrets.escapes import WEB, Unescaped, from_base64, is_text
from agentguard.secrets.hits import Hit

Search = Callable[[bytes], list[Hit]]
_ESCAPE_REACH = 2000


def base64_runs(data: bytes, shapes: bytes, run: bytes, search: Search) -> Iterator[Hit]:
    """`shapes` shows `run` wherever `data` has that many letters and digits in a row."""
    end = 0
    while (start := shapes.find(run, end)) >= 0:
        head = data[start : start + len(run)]
        # A window or a + can cut into a run, which then starts anywhere in a group of four.
        skips = range(4) if start == 0 or data[start - 1] == ord("+") else range(1)
        skip = next((skip for skip in skips if is_text(from_base64(head[skip:])[:12])), None)
        if skip is None:
            end = shapes.find(b" ", start) % (len(shapes) + 1)
            continue
        start += skip
        blob = re.compile(rb"[\w+/-]++(?:(?<=[\w+/-]{60})\r?\n[ \t]{0,40}[\w+/-]++(?![:.]))*+={0,2}").match(data, start)
        assert blob
        end = blob.end()
        if hits := search(from_base64(blob[0])):
            yield from _placed(hits, blob[0], start)


def _placed(hits: list[Hit], blob: bytes, start: int) -> Iterator[Hit]:
    from bisect import bisect_right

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
