"""Accepted findings, in a sorted file that holds no secret, line number or time."""

from collections.abc import Iterable
from typing import NamedTuple

from agentguard.config import BASELINE_FILE
from agentguard.errors import UsageError

VERSION = 1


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
        raise UsageError(f"{BASELINE_FILE}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        shape = "`version` and a list `allowed` of path, code, fingerprint and reason"
        raise UsageError(f"{BASELINE_FILE}: not a baseline, which has {shape}") from None


def serialise(allowances: Iterable[Allowance]) -> bytes:
    import json

    allowed = [
        {key: value for key, value in allowance._asdict().items() if value or key != "commit"}
        for allowance in sorted(set(allowances))
    ]
    return json.dumps({"version": VERSION, "allowed": allowed}, indent=2).encode() + b"\n"
