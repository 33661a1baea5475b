"""Search one window of bytes. Keywords and a few cheap tests decide which detectors are loaded at all."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType

from agentguard.secrets.hits import SHAPELESS, Candidate, Hit, Source
from agentguard.secrets.keywords import keywords
from agentguard.secrets.matchers import Place

_DEEPEST_LAYER = 3
_BASE64_RUN = b"a" * 24
_COLUMN_WORDS = (b"key", b"token", b"secret", b"pass", b"pwd", b"credential", b"value")
_LOWER, _DIGITS = b"abcdefghijklmnopqrstuvwxyz", b"0123456789"
_LETTERS = _LOWER + _LOWER.upper()
_JOINERS = b"_-.+/:~$|!"


def _outline(classes: dict[bytes, bytes]) -> bytes:
    """A table that turns each byte into the mark of its class, so that `find` does the work of a pattern."""
    table = bytearray(b" " * 256)
    for members, mark in classes.items():
        for member in members:
            table[member] = mark[0]
    return bytes(table)


_RUNS = _outline({_LETTERS + _DIGITS: b"a", _JOINERS: b"-", b"\0": b"\0"})
_KINDS = _outline({_LETTERS: b"a", _DIGITS: b"0", b"!@#$%^&*?": b"!"})
_CASES = _outline({_LOWER: b"a", _LOWER.upper() + _DIGITS: b"A", _JOINERS: b"-"})

# Signs, in the outline by _KINDS, of which a value must have one. Prose has none, so it loads no detector.
_KEY_SIGNS = (b"0a", b"a" * 16)
_PASSWORD_SIGNS = (b"0a", b"a0", b"!0", b"a!a", b"a" * 12, b"0" * 12, b"aaaa " * 3 + b"aaaa")
_SIGN_BEFORE, _SIGN_AFTER = 100, 240  # how far from the name's keyword the sign may be
_GIVEN = (b":", b"=", b"is'", b'is"', b"is`")  # a password that follows one of these needs no sign
_MIXED = (b"a0a", b"0a0", b"a" * 20)
# The module, the detector and route, the signs of a value, and how far before and after the keyword one may be.
_SETTINGS = (
    ("cookies", "cookie_header", _MIXED, 0, 4000),
    ("cookies", "cookie_record", _MIXED, 2000, 2000),
    ("cookies", "cookie_jar", _MIXED, 0, 400),
    ("urls", "server_path", _MIXED, 100, 200),
    ("signed_urls", "signature", _MIXED, 0, 40),
    ("stores", "stored", (*_MIXED, b"a!", b"0!"), 200, 200),
    ("wallets", "wallet_key", _MIXED, 0, 100),
    ("wallets", "recovery_phrase", (b"aaa a",), 0, 40),
    ("positions", "login_pair", (b"a00", b"!0", b"0!", b"a!a", b"a0a"), 0, 140),
)
_PLAIN_DATA = rb"""(?x)
    [\w-]{0,40}+ \\?["']? [ ]?[:=][ ]?
    (?: \d{1,9} | true | false | null ) [}\]]* (?: ,[ "\\] | ,?\r?\n | [ ]\w+= )
"""


def search(data: bytes, source: Source, depth: int = 0) -> list[Hit]:
    """Hits in order. Where two overlap, the one that is known by its own shape stays, or else the surer one."""
    places, runs = keywords().places(data), data.translate(_RUNS)
    hits = [*_formats(data, runs, places["format"]), *_structures(data, places)] if places else []
    if depth < _DEEPEST_LAYER:
        hits += _layers(data, runs, places["escape"], source, depth + 1)
    for detector in (_by_position, _by_setting, _by_name, _in_tables) if places else ():
        hits += weighed(data, detector(data, places), source)
    return without_overlaps(sorted(hits, key=lambda hit: (1, -hit.tier) if hit.kind in SHAPELESS else (0, 0)))


def without_overlaps(hits: list[Hit]) -> list[Hit]:
    """The earlier in the list wins."""
    kept: list[Hit] = []
    for hit in hits:
        index = bisect_left(kept, (hit.end,))
        if not index or kept[index - 1].end <= hit.start:
            kept.insert(index, hit)
    return kept


def weighed(data: bytes, found: Iterable[Hit | Candidate], source: Source) -> Iterator[Hit]:
    for lead in found:
        if isinstance(lead, Hit):
            yield lead
            continue
        from agentguard.secrets.evidence.weighing import weigh

        if hit := weigh(lead, data, source):
            yield hit


def _formats(data: bytes, runs: bytes, places: list[Place]) -> list[Hit]:
    shapes, inner, found = keywords().shapes, keywords().inner, []
    for number, start, end in places:
        if number in inner:
            if not _may_be_token(data[start : end + 24]) and not _may_be_token(data[max(start - 24, 0) : end]):
                continue
        elif 32 in runs[start : start + 16] or not _may_be_token(data[start : end + 24]):
            continue
        from agentguard.secrets import tokens

        if hit := next(filter(None, (tokens.find(form, shape, data, start) for form, shape in shapes[number])), None):
            found.append((hit.start, start - end, hit))
    return [hit for _, _, hit in sorted(found)]  # the longer keyword tells more


def _may_be_token(text: bytes) -> bool:
    """Random text has no space, and soon has a capital or a digit inside a word."""
    cases = text.translate(_CASES)
    return 32 not in cases[:16] and (cases.find(b"aA") >= 0 or cases.find(b"AAAA") >= 0 or cases.find(b"a" * 14) >= 0)


def _structures(data: bytes, places: dict[str, list[Place]]) -> Iterator[Hit]:
    for detector in ("private_key", "putty_key", "web_key", "web_token"):
        for _, start, _ in places[detector]:
            from agentguard.secrets import structures

            yield from getattr(structures, detector)(data, start)


def _layers(data: bytes, runs: bytes, escapes: list[Place], source: Source, depth: int) -> Iterator[Hit]:
    first_run, is_wide = runs.find(_BASE64_RUN), 0 in runs and runs.find(b"a\0" * 6) >= 0
    if first_run < 0 and not is_wide and not escapes:
        return
    from agentguard.secrets import layers

    inner = partial(search, source=source._replace(is_code=False), depth=depth)
    if first_run >= 0:
        yield from layers.base64_runs(data, partial(runs.find, _BASE64_RUN), first_run, inner)
    if is_wide:
        yield from layers.wide_stretches(data, inner)
    yield from layers.escaped_stretches(data, [start for _, start, _ in escapes], partial(inner, source=source))


def _by_position(data: bytes, places: dict[str, list[Place]]) -> Iterator[Hit | Candidate]:
    for _, start, end in places["url"]:
        if (at_sign := data.find(b"@", end, end + 400)) > 0 and len(data[end:at_sign].split(None, 1)) == 1:
            from agentguard.secrets import urls

            yield from urls.find(data, start)
    for route, detector in (("command", "argument"), ("label", "labelled")):
        for _, start, end in places[route]:
            from agentguard.secrets import positions

            yield from getattr(positions, detector)(data, start, end)


def _by_setting(data: bytes, places: dict[str, list[Place]]) -> Iterator[Hit | Candidate]:
    """Credentials that one kind of text is known to hold. The detector loads only if a possible value is in reach."""
    for module, detector, signs, before, after in _SETTINGS:
        for _, start, end in places[detector]:
            if _has_a_sign(data[max(start - before, 0) : end + after], signs):
                yield from getattr(_detectors(module), detector)(data, start, end)


def _in_tables(data: bytes, places: dict[str, list[Place]]) -> Iterator[Candidate]:
    for detector in ("markdown", "insert"):
        for _, start, _ in places[detector]:
            if detector == "markdown":
                heading = b"".join(data[max(start - 600, 0) : start].rsplit(b"\n", 2)[-2:])
            else:
                heading = data[start : start + 600].partition(b")")[0]
            if max(map(heading.lower().find, _COLUMN_WORDS)) >= 0:
                from agentguard.secrets import tables

                yield from getattr(tables, detector)(data, start)


def _by_name(data: bytes, places: dict[str, list[Place]]) -> Iterator[Candidate]:
    """The sign that lets a place be examined must lie in the value itself, so other text never changes a verdict."""
    for route, signs in (("password", _PASSWORD_SIGNS), ("key", _KEY_SIGNS)):
        for _, start, end in places[route]:
            if _is_no_name(data, end):
                continue
            following = data[end : end + 24].translate(None, b" \t").lstrip(b"\"'")
            is_given = route == "password" and following.startswith(_GIVEN)
            near_start, near_end = max(start - _SIGN_BEFORE, 0), end + _SIGN_AFTER
            if not is_given and not _has_a_sign(data[near_start:near_end], signs):
                continue
            for found in _at_name(data, start, end):
                if is_given or _has_a_sign(data[max(found.start, near_start) : min(found.end, near_end)], signs):
                    yield found


def _has_a_sign(text: bytes, signs: tuple[bytes, ...]) -> bool:
    return any(map(text.translate(_KINDS).__contains__, signs))


def _is_no_name(data: bytes, end: int) -> bool:
    following = data[end : end + 1]
    if following.islower() and following != b"s" and data[end - 1 : end].isalpha():
        return True  # as in "keyword" and "author"
    return bool(_plain_data().match(data, end))  # as in a log that counts "input_tokens" on every line


def _at_name(data: bytes, start: int, end: int) -> Iterator[Candidate]:
    yield from _detectors("assignments").find(data, start + 1)
    if data[end : end + 1] in (b"s", b"S") and data[end + 1 : end + 3].strip(b"\"' ")[:1] in b":=]":
        yield from _detectors("groups").find(data, end + 1)


@cache
def _detectors(module: str) -> ModuleType:
    return import_module(f"agentguard.secrets.{module}")


@cache
def _plain_data() -> re.Pattern[bytes]:
    return re.compile(_PLAIN_DATA)
