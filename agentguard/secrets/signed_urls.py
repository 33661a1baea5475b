"""Links whose signature is the whole credential: Azure's SAS and flow triggers, S3, Cloud Storage and CloudFront."""

import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote

from agentguard.secrets import looks
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Hit

_REACH = 3000
_PART = rb"""[^\s"'`<>()]"""
_WRITES = frozenset("wdacu")  # a SAS's permissions to write, delete, add, create and update


def signature(data: bytes, start: int, end: int) -> Iterator[Hit]:
    """`start` is on `sig=` or `Signature=`."""
    value = re.compile(rb"[\w%+/=~-]{27,2000}").match(data, end)
    if not value or not looks.is_random(text := unquote(value[0].decode())) or looks.is_documented(text):
        return
    before = re.match(_PART + b"*", data[max(start - _REACH, 0) : start][::-1])
    after = re.compile(_PART + b"*").match(data, start, start + _REACH)
    url = ((before[0][::-1] if before else b"") + (after[0] if after else b"")).decode("latin-1")
    query = re.sub(r"&amp;|\\+u0026|\\&|[?;]|SharedAccessSignature=", "&", url)
    parameters = {name.lower(): given for name, given in parse_qsl(query)}
    if (tier := _tier(parameters)) is not None:
        yield Hit(*value.span(), "signed-url", "signed URL", value[0].decode(), tier, in_tests=DOUBTFUL)


def _tier(parameters: dict[str, str]) -> int | None:
    """A link that only reads may be meant for sharing. None, if it is no signed link that is known."""
    try:
        expiry = _expiry(parameters)
    except ValueError:
        return None
    if expiry is None:
        return None
    if expiry < time.time():
        return HARMLESS
    permissions = parameters.get("sp", "")
    is_trigger = permissions.startswith("/triggers/")
    return CONFIDENT if is_trigger or "skn" in parameters or not _WRITES.isdisjoint(permissions) else DOUBTFUL


def _expiry(parameters: dict[str, str]) -> float | None:
    if "sig" in parameters and not parameters.keys().isdisjoint(("sv", "skn")):
        return _seconds(parameters["se"]) if "se" in parameters else float("inf")
    for vendor in ("x-amz-", "x-goog-"):
        if f"{vendor}date" in parameters:
            return _seconds(parameters[f"{vendor}date"]) + int(parameters.get(f"{vendor}expires", 0))
    if "signature" in parameters and "expires" in parameters:
        return _seconds(parameters["expires"])
    return None


def _seconds(moment: str) -> float:
    return int(moment) if moment.isdigit() else datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
