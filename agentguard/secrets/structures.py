"""Credentials that are told by what is inside them: private keys and JSON Web Tokens."""

import re
import time
from collections.abc import Iterator
from typing import Any

from agentguard.secrets import looks
from agentguard.secrets.escapes import from_base64
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Hit

_LONGEST_KEY = 30_000
_BODY_LINE = rb"(?<!\\)[A-Za-z0-9+/]{16,}={0,2}|(?<=\\[nr])[A-Za-z0-9+/]{16,}={0,2}"
_ARMOUR_HEADER = rb"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}"
_HOLDER_CLAIMS = ("sub", "iss", "aud", "exp", "iat", "jti", "role", "sco", "user", "email", "id", "uid", "acc", "http")
_SAMPLE_CLAIMS = ("1234567890", "John Doe", "supabase-demo", "joe")


def private_key(data: bytes, at: int) -> Iterator[Hit]:
    """`at` is on the words that end a PEM header. The body may be indented, quoted, escaped or commented out."""
    start = data.rfind(b"BEGIN ", max(at - 30, 0), at)
    if start < 0:
        return
    opening = data.index(b"--", at)
    next_key = data.find(b"BEGIN ", opening, opening + _LONGEST_KEY)
    stop = next_key if next_key >= 0 else opening + _LONGEST_KEY
    footer = re.compile(rb"---- ?END [A-Z0-9 ]{0,30}-{0,5}").search(data, opening, stop)
    lines, end = _body(data[opening : footer.start() if footer else stop])
    body = b"".join(lines).decode()
    if len(body) < 60 or not looks.is_random(body[-200:] if b"OPENSSH" not in data[start:at] else body[80:220]):
        return
    end += opening
    cut = (b"..." in data[end : end + 12] or data.startswith(b".", end)) and len(body) < 300
    if footer and footer.start() - end < 200:
        end = footer.end()
    tier = (
        HARMLESS if cut or "EXAMPLE" in body else DOUBTFUL if b"ENCRYPTED" in data[start : opening + 60] else CONFIDENT
    )
    start -= len(data[max(start - 5, 0) : start]) - len(data[max(start - 5, 0) : start].rstrip(b"-"))
    yield Hit(start, end, "private-key", "private key", body, tier, in_tests=DOUBTFUL)


def _body(text: bytes) -> tuple[list[bytes], int]:
    """The lines of base64 that follow one another from the start of `text`, and where they end."""
    text = re.sub(_ARMOUR_HEADER, lambda header: b" " * len(header[0]), text)
    lines: list[bytes] = []
    end = 0
    for line in re.finditer(_BODY_LINE, text.replace(b"\\/", b"//")):
        if line.start() - end > (80 if lines else 240):
            break
        lines.append(line[0])
        end = line.end()
    last = re.compile(rb"(?:\s|\\+[nr]){1,20}[A-Za-z0-9+/]{1,15}={1,2}").match(text, end)
    return lines, last.end() if last else end


def putty_key(data: bytes, at: int) -> Iterator[Hit]:
    match = re.compile(rb"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{4,80}\s{1,4}){1,100})").match(data, at)
    if match and looks.is_random(body := "".join(match[1].decode().split())):
        yield Hit(*match.span(1), "private-key", "private key", body, in_tests=DOUBTFUL)


def web_key(data: bytes, at: int) -> Iterator[Hit]:
    """A JSON Web Key is private if it has the member `d`, or `k` when it is symmetric."""
    start, end = data.rfind(b"{", max(at - 3000, 0), at), data.find(b"}", at, at + 6000)
    member = re.compile(rb'"[dk]\\?": ?\\?"([\w-]{32,1400})')
    match = member.search(data, start, end) if min(start, end) >= 0 else None
    if match and looks.is_random(match[1].decode()):
        yield Hit(*match.span(1), "private-key", "private key", match[1].decode(), in_tests=DOUBTFUL)


def web_token(data: bytes, at: int) -> Iterator[Hit]:
    match = re.compile(rb"([\w-]{10,2000}+)\.([\w-]{3,16000}+)={0,2}\.([\w-]{0,1400})").match(data, at)
    if not match or "alg" not in _claims(match[1]):
        return
    claims, signature = _claims(match[2]), match[3].decode()
    expiry = claims.get("exp")
    public = claims.get("role") == "anon" or any(claims.get(name) in _SAMPLE_CLAIMS for name in ("sub", "name", "iss"))
    if public or not claims or len(signature) < 32 or looks.is_filler(signature):
        tier = HARMLESS
    else:
        tier = DOUBTFUL if isinstance(expiry, int | float) and expiry < time.time() else CONFIDENT
    if not any(name.lower().startswith(_HOLDER_CLAIMS) for name in claims):  # it speaks for nobody
        tier = min(tier, DOUBTFUL)
    if claims.get("role") == "service_role":
        yield Hit(*match.span(), "supabase-secret-key", "Supabase service role key", match[0].decode(), tier)
    else:
        yield Hit(*match.span(), "jwt", "JSON Web Token", match[0].decode(), tier)


def _claims(part: bytes) -> dict[str, Any]:
    import json

    try:
        claims = json.loads(from_base64(part))
    except (ValueError, RecursionError):
        return {}
    return claims if isinstance(claims, dict) else {}
