"""Accepted findings, in a file that holds no secret, line number or time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentguard.base.config import BASELINE_FILE
from agentguard.base.errors import UsageError

VERSION = 1
_CONFLICT = rb"""(?msx)
    ^<{7}[^\n]*\n (?P<ours>.*?)
    (?: ^\|{7}[^\n]*\n .*? )?    # the common ancestor, in the diff3 styles
    ^={7}\r?\n (?P<theirs>.*?)
    ^>{7}[^\n]*\n?
"""


class Allowance(NamedTuple):
    path: str
    code: str
    fingerprint: str
    reason: str
    commit: str = ""  # set for a finding that was accepted from history


def parse(content: bytes | None) -> list[Allowance]:
    if content is None:
        return []
    import json

    try:
        document = json.loads(content)
        if document["version"] != VERSION:
            raise UsageError(f"{BASELINE_FILE}: only version {VERSION} is known here; upgrade agentguard")
        return [Allowance(**{key: str(entry[key]) for key in entry}) for entry in document["allowed"]]
    except json.JSONDecodeError as error:
        if is_conflicted(content):
            advice = "`agentguard allow --prune` keeps the entries of both sides"
            raise UsageError(f"{BASELINE_FILE}:{error.lineno}: unresolved merge conflict; {advice}") from None
        raise UsageError(f"{BASELINE_FILE}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        shape = "`version` and a list `allowed` of path, code, fingerprint and reason"
        raise UsageError(f"{BASELINE_FILE}: not a baseline, which has {shape}") from None


def is_conflicted(content: bytes | None) -> bool:
    return b"\n<<<<<<< " in b"\n" + (content or b"")


def parse_both_sides(content: bytes | None) -> list[Allowance]:
    """Like `parse`, but a file with merge conflicts gives the entries of both branches."""
    if content is None or not is_conflicted(content):
        return parse(content)
    import re

    sides = [re.sub(_CONFLICT, side, content) for side in (rb"\g<ours>", rb"\g<theirs>")]
    if any(map(is_conflicted, sides)):
        raise UsageError(f"{BASELINE_FILE}: a merge conflict in it is partly resolved; finish that by hand")
    return updated(parse(sides[0]), parse(sides[1]))


def updated(entries: Sequence[Allowance], changes: Iterable[Allowance]) -> list[Allowance]:
    """The entries in their order, with each change in place of the entry with its fingerprint, or else added.

    Git cannot merge two additions at one place, and in sorted order similar paths would meet. So the new entries go
    to a place that is drawn from their fingerprints: among n entries, two branches meet once in n + 1 times.
    """
    from zlib import crc32

    pending = {change.fingerprint: change for change in changes}
    kept = [pending.pop(entry.fingerprint, entry) for entry in entries]
    place = crc32(ascii(sorted(pending)).encode()) % (len(kept) + 1)
    return [*kept[:place], *sorted(pending.values()), *kept[place:]]


def serialise(allowances: Iterable[Allowance]) -> bytes:
    import json

    allowed = [
        {key: value for key, value in allowance._asdict().items() if value or key != "commit"}
        for allowance in dict.fromkeys(allowances)
    ]
    return json.dumps({"version": VERSION, "allowed": allowed}, indent=2).encode() + b"\n"
