"""Search one window of bytes. Keywords and a few cheap tests decide which detectors are loaded at all."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial

from agentguard.secrets.hits import SHAPELESS, Candidate, Hit
from agentguard.secrets.keywords import Place, keywords

_DEEPEST_LAYER = 3
_BASE64_RUN = b"a" * 24
_COLUMN_WORDS = (b"key", b"token", b"secret", b"pass", b"pwd", b"credential", b"value")
_LOWER, _DIGITS = b"abcdefghijklmnopqrstuvwxyz", b"0123456789"
_LETTERS = _LOWER + _LOWER.upper()
_JOINERS = b"_-.+/:~$"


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


def search(data: bytes, is_code: bool = False, depth: int = 0) -> list[Hit]:
    """Hits in order. Where two overlap, the one that is known by its own shape stays, or else the surer one."""
    places, runs = keywords().places(data), data.translate(_RUNS)
    hits = [*_formats(data, runs, places["format"]), *_structures(data, places)]
    if depth < _DEEPEST_LAYER:
        hits += _layers(data, runs, places["escape"], is_code, depth + 1)
    hits += [*_weighed(data, _by_position(data, places)), *_by_name(data, places, is_code), *_in_tables(data, places)]
    return without_overlaps(sorted(hits, key=lambda hit: (1, -hit.tier) if hit.kind in SHAPELESS else (0, 0)))


def without_overlaps(hits: list[Hit]) -> list[Hit]:
    """The earlier in the list wins."""
    kept: list[Hit] = []
    for hit in hits:
        index = bisect_left(kept, (hit.end,))
        if not index or kept[index - 1].end <= hit.start:
            kept.insert(index, hit)
    return kept


def _weighed(data: bytes, found: Iterable[Hit | Candidate]) -> Iterator[Hit]:
    for lead in found:
        if isinstance(lead, Hit):
            yield lead
            continue
        from agentguard.secrets import values

        value = data[lead.start : lead.end].decode("latin-1")
        if tier := values.judge(value, lead.role):
            hit = values.hit(lead.start, lead.end, value, lead.role, tier)
            yield hit._replace(kind=lead.kind or hit.kind, name=lead.title or hit.name)


def _formats(data: bytes, runs: bytes, places: list[Place]) -> list[Hit]:
    shapes, found = keywords().shapes, []
    for number, start, end in places:
        if shapes[number][0][0].keyword:  # it lies inside the credential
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


def _layers(data: bytes, runs: bytes, escapes: list[Place], is_code: bool, depth: int) -> Iterator[Hit]:
    first_run, is_wide = runs.find(_BASE64_RUN), 0 in runs and runs.find(b"a\0" * 6) >= 0
    if first_run < 0 and not is_wide and not escapes:
        return
    from agentguard.secrets import layers

    inner = partial(search, depth=depth)
    if first_run >= 0:
        yield from layers.base64_runs(data, partial(runs.find, _BASE64_RUN), first_run, inner)
    if is_wide:
        yield from layers.wide_stretches(data, inner)
    yield from layers.escaped_stretches(data, [start for _, start, _ in escapes], partial(inner, is_code=is_code))


def _by_position(data: bytes, places: dict[str, list[Place]]) -> Iterator[Hit | Candidate]:
    for _, start, end in places["url"]:
        if (at_sign := data.find(b"@", end, end + 400)) > 0 and len(data[end:at_sign].split(None, 1)) == 1:
            from agentguard.secrets import urls

            yield from urls.find(data, start)
    for _, start, end in places["command"]:
        if _may_hold_password(data[max(start - 60, 0) : end + 220]):
            from agentguard.secrets import positions

            yield from positions.argument(data, start, end)
    for _, start, end in places["label"]:
        if _may_hold_password(data[end : end + 220]):
            from agentguard.secrets import positions

            yield from positions.labelled(data, start, end)


def _in_tables(data: bytes, places: dict[str, list[Place]]) -> Iterator[Hit]:
    for detector in ("markdown", "insert"):
        for _, start, _ in places[detector]:
            if detector == "markdown":
                heading = b"".join(data[max(start - 600, 0) : start].rsplit(b"\n", 2)[-2:])
            else:
                heading = data[start : start + 600].partition(b")")[0]
            if max(map(heading.lower().find, _COLUMN_WORDS)) >= 0:
                from agentguard.secrets import tables

                yield from getattr(tables, detector)(data, start)


def _by_name(data: bytes, places: dict[str, list[Place]], is_code: bool) -> Iterator[Hit]:
    for route, may_hold_value in (("password", _may_hold_password), ("key", _may_hold_key)):
        for _, start, end in places[route]:
            if data[end : end + 1].islower() and data[end] != ord("s") and data[end - 1 : end].isalpha():
                continue  # as in "keyword" and "author"
            if may_hold_value(data[max(start - 60, 0) : end + 220]):
                from agentguard.secrets import assignments

                if hit := assignments.find(data, start + 1, is_code):
                    yield hit
                if data[end : end + 1] in (b"s", b"S") and data[end + 1 : end + 3].strip(b"\"' ")[:1] in b":=]":
                    from agentguard.secrets import groups

                    yield from groups.find(data, end + 1)


def _may_hold_key(text: bytes) -> bool:
    kinds = text.translate(_KINDS)
    return (kinds.find(b"0a") >= 0 and kinds.find(b"a0") >= 0) or kinds.find(b"a" * 20) >= 0


def _may_hold_password(text: bytes) -> bool:
    kinds = text.translate(_KINDS)
    return max(map(kinds.find, (b"a0", b"0a", b"!0", b"a!a", b"a 00", b"a" * 16, b"aaaa " * 3 + b"aaaa"))) >= 0
