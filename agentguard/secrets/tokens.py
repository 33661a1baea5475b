"""Match a format's shape where its keyword was seen."""

import re
from functools import cache

from agentguard.secrets import looks
from agentguard.secrets.formats import ALPHABETS, Format, keyword_of
from agentguard.secrets.hits import CONFIDENT, CUT_MARKS, DOUBTFUL, HARMLESS, Hit

_SLOT = r"\{(\w)(\d+)([=+]?)\}"
_DISTINCT = 6  # a keyword this long does not turn up by chance, so what follows it may have any length
_LONGEST = 4000
_CUT_MARKS = tuple(mark.encode("latin-1") for mark in CUT_MARKS)
_NAMED_IN_A_SIGNED_URL = (b"Credential=", b"AWSAccessKeyId=")
_CHECKSUMMED = ("ghp_", "gho_", "ghu_", "ghs_", "npm_")
_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_BROWSER_CONFIG = (b"firebaseapp.com", b"authdomain", b"auth_domain", b"mobilesdk_app_id", b"gcm_sender_id")
_BROWSER_USE = (
    b"maps.googleapis.com/maps/api/js",
    b"next_public_",
    b"vite_",
    b"react_app_",
    b"firebase",
    b"current_key",
)


def find(form: Format, shape: str, data: bytes, at: int) -> Hit | None:
    pattern, lead, full_length = _compiled(form, shape)
    match = pattern.search(data, max(at - lead, 0), at + 200) if lead else pattern.match(data, at)
    if not match or match.start() > at:
        return None
    start, end = match.span()
    distinct = len(keyword_of(form, shape)) >= _DISTINCT
    if not distinct and (not _starts_word(data, start) or _lies_in_blob(data, start, end)):
        return None
    if _continues_a_token(data, start):
        return None
    value = match[0].decode().rstrip(".")
    body = b"-".join(match.groups()).decode()
    if not _has_checksum(value) and (
        looks.is_filler(body) or not (distinct or body.isupper() or looks.is_random(body))
    ):
        return None
    tier = CONFIDENT if len(value) > 0.4 * full_length else DOUBTFUL
    if looks.is_documented(value) or (len(value) < full_length and data.startswith(_CUT_MARKS, start + len(value))):
        tier = HARMLESS
    elif looks.calls_itself_a_sample(body) or data.endswith(_NAMED_IN_A_SIGNED_URL, 0, start):
        tier = DOUBTFUL
    elif form.kind == "google-api-key":
        tier = _google_tier(data, start)
    return Hit(start, start + len(value), form.kind, form.name, value, tier)


@cache
def _compiled(form: Format, shape: str) -> tuple[re.Pattern[bytes], int, int]:
    """The pattern, how far before the keyword it can start, and the length of a whole credential."""
    keyword = keyword_of(form, shape)
    literal, *rest = re.split(_SLOT, shape)
    pattern, full_length = re.escape(literal), len(literal)
    lead = len(literal) if form.keyword else 0
    before_keyword = bool(form.keyword)
    while rest:
        alphabet, count, mark, literal, *rest = rest
        least, most = _bounds(int(count), mark, open_ended=len(keyword) >= _DISTINCT and not (rest or literal))
        pattern += f"([{ALPHABETS[alphabet]}]{{{least},{most}}}){re.escape(literal)}"
        full_length += int(count) + len(literal)
        lead += most * before_keyword
        before_keyword = before_keyword and keyword not in literal
        lead += len(literal) * before_keyword
    return re.compile(pattern.encode() + rb"(?![A-Za-z0-9])"), lead, full_length


def _bounds(count: int, mark: str, open_ended: bool) -> tuple[int, int]:
    """Vendors change lengths without notice, so a slot is only exact where its shape says so."""
    if mark == "=":
        return count, count
    least = max(count - max(count // 6, 2), 1)
    if open_ended:
        return min(least, 24), _LONGEST
    return least, _LONGEST if mark == "+" else count + max(count // 3, 3)


def _starts_word(data: bytes, start: int) -> bool:
    before = data[max(start - 8, 0) : start]
    if not before[-1:].isalnum():
        return True
    # An escape, a terminal colour, a short option or the start of a Telegram address also ends a word.
    return bool(re.search(rb"(?:\\[nrtbf]|\\u\w{4}|\\x\w\w|%\w\w|=3D|[\[;]\d{1,3}m|\s-\w|/bot)\Z", before))


def _continues_a_token(data: bytes, start: int) -> bool:
    """Whether the prefix is the middle of something else, as in `pi_RANDOM_secret_RANDOM`."""
    if not data.endswith(b"_", 0, start):
        return False
    before = re.search(rb"[A-Za-z0-9]{12,}_\Z", data[max(start - 60, 0) : start])
    return before is not None and looks.is_random(before[0].decode())


def _lies_in_blob(data: bytes, start: int, end: int) -> bool:
    """Long encoded data holds every short prefix sooner or later."""
    before = re.match(rb"[+/_-][\w+/-]{12,40}", data[max(start - 41, 0) : start][::-1])
    after = re.match(rb"[+/_-][\w+/-]{12,40}", data[end : end + 41])
    sides = [side[0].decode() for side in (before, after) if side]
    return any(side != side.lower() and looks.is_random(side) for side in sides) or data[end : end + 1] == b"+"


def _has_checksum(value: str) -> bool:
    if not value.startswith(_CHECKSUMMED):
        return False
    from zlib import crc32

    checksum = crc32(value[4:-6].encode())
    return value[-6:] == "".join(_BASE62[checksum // 62**place % 62] for place in reversed(range(6)))


def _google_tier(data: bytes, start: int) -> int:
    """One shape serves Gemini keys, which are secret, and Firebase and Maps keys, which every browser is sent."""
    line = data[max(start - 80, 0) : start].rpartition(b"\n")[2].lower()
    if b"gemini" in line:
        return CONFIDENT
    if any(mark in data[max(start - 400, 0) : start + 400].lower() for mark in _BROWSER_CONFIG):
        return HARMLESS
    return DOUBTFUL if any(mark in line for mark in _BROWSER_USE) else CONFIDENT
