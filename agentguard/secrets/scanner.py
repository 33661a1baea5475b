"""Find credentials in bytes: a native keyword search, then a bounded pattern at each hit."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from agentguard.config import SecretPattern
from agentguard.secrets.formats import FORMATS

_KEYED = [(keyword.encode(), form) for form in FORMATS for keyword in form.keywords]
_MARKERS = (b"agentguard:allow", b"gitleaks:allow", b"pragma: allowlist secret")


class Secret(NamedTuple):
    """The value never leaves the readers and rules: findings get the kind and a digest."""

    kind: str
    name: str
    line: int
    value: str
    confident: bool = True
    allowed: bool = False  # its line has an allow marker


@cache
def _prefilter() -> BytesAhoCorasick:
    return BytesAhoCorasick([keyword for keyword, _ in _KEYED])


def scan(content: bytes, path: str = "", extra: Sequence[SecretPattern] = ()) -> list[Secret]:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.decode("utf-16", "replace").encode()
    found = []
    line, counted_to = 1, 0
    for index, start, _end in sorted(
        _prefilter().find_matches_as_indexes(content.lower(), overlapping=True), key=lambda hit: hit[1]
    ):
        form = _KEYED[index][1]
        match = re.compile(form.pattern.encode()).match(content, start)
        if not match or content[max(start - 1, 0) : start].isalnum() or _is_placeholder(match[0]):
            continue
        line, counted_to = line + content.count(b"\n", counted_to, start), start
        around = (
            content[max(start - 500, 0) : start].rpartition(b"\n")[2] + content[start : start + 999].split(b"\n")[0]
        )
        found.append(Secret(form.kind, form.name, line, match[0].decode(), True, any(m in around for m in _MARKERS)))
    return found


def _is_placeholder(value: bytes) -> bool:
    return len(set(value[-16:])) < 6 or value.endswith(b"EXAMPLE")
