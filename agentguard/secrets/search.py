"""Search one window of bytes. A native keyword search and a few cheap tests decide which detector is loaded at all."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, partial

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from agentguard.secrets.formats import FORMATS, Format, keyword_of
from agentguard.secrets.hits import SHAPELESS, Hit

_KEY_WORDS = ("key", "token", "auth", "authorization", "bearer", "credential", "creds")
_PASSWORD_WORDS = ("secret", "password", "passwd", "passphrase", "passcode", "passwort", "senha", "pwd", "psk")
_KEY_ENDINGS = ("_PAT", "_pat")
_PASSWORD_ENDINGS = (
    "PASS",
    "Pass",
    "_pass",
    "-pass",
    ".pass",
    "epass",
    "keypass",
    "pass:",
    'pass"',
    "pass=",
    "_PW",
    "_pw",
)
_COMMANDS = (
    *(" -u ", "--user", "mysql", "sshpass", "redis-cli", "mongosh", "sqlcmd", " login -", "SecureString "),
    *("IDENTIFIED ", "identified by", "login(", "Auth(", "auth=(", "Credential(", "Credentials(", "getConnection("),
    *("@tcp(", "| docker login", "| gh secret set"),
)
_KEYWORDS = {
    "key": (*(case(word) for word in _KEY_WORDS for case in (str.lower, str.title, str.upper)), *_KEY_ENDINGS),
    "password": (
        *(case(word) for word in _PASSWORD_WORDS for case in (str.lower, str.title, str.upper)),
        *_PASSWORD_ENDINGS,
    ),
    "command": _COMMANDS,
    "url": ("://",),
    "escape": ("%2F", "%2f", "%3A", "%3a", "%3D", "%3d", "%22", "%253", "\\/", "\\u002", "\\u003", "&quot;", "&#34;"),
    "table": tuple(f"{end}|{line_end}" for end in ("--", "-- ", "-:", "-: ") for line_end in "\r\n"),
    "insert": ("INSERT INTO", "insert into"),
    "private_key": ("PRIVATE KEY--", "PRIVATE KEY BLOCK--"),
    "putty_key": ("Private-Lines: ",),
    "web_key": ('"kty"',),
    "web_token": ("eyJ",),
}
_DEEPEST_LAYER = 3
_NAME_REACH = 220
_BASE64_RUN = b"a" * 24


def _table(classes: dict[bytes, bytes]) -> bytes:
    table = bytearray(b" " * 256)
    for members, shape in classes.items():
        for member in members:
            table[member] = shape[0]
    return bytes(table)


_LOWER, _DIGITS = b"abcdefghijklmnopqrstuvwxyz", b"0123456789"
_LETTERS = _LOWER + _LOWER.upper()
_RUNS = _table({_LETTERS + _DIGITS: b"a", b"\0": b"\0"})
_KINDS = _table({_LETTERS: b"a", _DIGITS: b"0", b"!@#$%^&*?": b"!"})
_CASES = _table({_LOWER: b"a", _LOWER.upper() + _DIGITS: b"A", b"_-.+/:~$": b"-"})


@cache
def _routes() -> tuple[list[bytes], list[str], dict[bytes, list[tuple[Format, str]]]]:
    """Every keyword with the detector that it calls for, and the shapes that each format's keyword stands for."""
    shapes: dict[bytes, list[tuple[Format, str]]] = {}
    for form in FORMATS:
        for shape in form.shapes.split():
            shapes.setdefault(keyword_of(form, shape).encode(), []).append((form, shape))
    keywords = [*shapes, *(word.encode() for words in _KEYWORDS.values() for word in words)]
    return keywords, ["format"] * len(shapes) + [route for route, words in _KEYWORDS.items() for _ in words], shapes


@cache
def _matcher(for_bulk: bool) -> BytesAhoCorasick:
    """The kind that searches fastest takes longest to build."""
    kind = Implementation.DFA if for_bulk else Implementation.NoncontiguousNFA
    return BytesAhoCorasick(_routes()[0], MatchKind.Standard, kind)


class Searcher:
    """Remembers how much it has been given, since the faster matcher only pays for itself on bulk."""

    def __init__(self) -> None:
        self._searched = 0

    def places(self, data: bytes) -> dict[str, list[tuple[int, int, int]]]:
        self._searched += len(data)
        routes = _routes()[1]
        by_route: dict[str, list[tuple[int, int, int]]] = {}
        for place in _matcher(self._searched > 300_000).find_matches_as_indexes(data, overlapping=True):
            by_route.setdefault(routes[place[0]], []).append(place)
        return by_route


_SEARCHER = Searcher()


def search(data: bytes, is_code: bool = False, depth: int = 0) -> list[Hit]:
    """Hits in order. Where two overlap, the one that is known by its own shape stays."""
    places = _SEARCHER.places(data)
    by_shape = [*_formats(data, places.pop("format", ())), *_structures(data, places)]
    layered = _layers(data, places, is_code, depth + 1) if depth < _DEEPEST_LAYER else ()
    others = [*layered, *_by_position(data, places), *_by_name(data, places, is_code)]
    return without_overlaps(by_shape + sorted(others, key=lambda hit: hit.kind in SHAPELESS and 3 - hit.tier))


def without_overlaps(hits: list[Hit]) -> list[Hit]:
    """The earlier in the list wins."""
    kept: list[Hit] = []
    for hit in hits:
        index = bisect_left(kept, (hit.end,))
        if not index or kept[index - 1].end <= hit.start:
            kept.insert(index, hit)
    return kept


def _formats(data: bytes, places: Iterable[tuple[int, int, int]]) -> Iterator[Hit]:
    keywords, _, shapes = _routes()
    found = []
    for index, start, end in places:
        is_inside = shapes[keywords[index]][0][0].keyword
        if not (_may_be_token(data[start : end + 24]) or (is_inside and _may_be_token(data[start - 24 : end]))):
            continue
        from agentguard.secrets import tokens

        for form, shape in shapes[keywords[index]]:
            if hit := tokens.find(form, shape, data, start):
                found.append((start, -end, hit))
                break
    return (hit for _, _, hit in sorted(found))


def _may_be_token(text: bytes) -> bool:
    """Random text has no space, and soon has a capital or a digit inside a word."""
    cases = text.translate(_CASES)
    return b" " not in cases[:16] and (b"aA" in cases or b"AAAA" in cases or b"a" * 14 in cases)


def _structures(data: bytes, places: dict[str, list[tuple[int, int, int]]]) -> Iterator[Hit]:
    for route in ("private_key", "putty_key", "web_key", "web_token"):
        for _, start, _ in places.get(route, ()):
            from agentguard.secrets import structures

            yield from getattr(structures, route)(data, start)


def _layers(data: bytes, places: dict[str, list[tuple[int, int, int]]], is_code: bool, depth: int) -> Iterator[Hit]:
    shapes = data.translate(_RUNS)
    has_run, is_wide = _BASE64_RUN in shapes, b"\0" in data and b"a\0" * 6 in shapes
    if not (has_run or is_wide or "escape" in places):
        return
    from agentguard.secrets import layers

    inner = partial(search, depth=depth)
    if has_run:
        yield from layers.base64_runs(data, shapes, _BASE64_RUN, inner)
    if is_wide:
        yield from layers.wide_stretches(data, inner)
    if "escape" in places:
        starts = [start for _, start, _ in places["escape"]]
        yield from layers.escaped_stretches(data, starts, partial(inner, is_code=is_code))


def _by_position(data: bytes, places: dict[str, list[tuple[int, int, int]]]) -> Iterator[Hit]:
    for _, start, end in places.get("url", ()):
        if b"@" in data[end : end + 400].partition(b"\n")[0].partition(b" ")[0]:
            from agentguard.secrets import positions

            yield from positions.url(data, start)
    for _, start, end in places.get("command", ()):
        if _may_hold_password(data[max(start - 40, 0) : end + _NAME_REACH]):
            from agentguard.secrets import positions

            yield from positions.argument(data, start, end)
    for route, detector in (("table", "markdown"), ("insert", "insert")):
        for _, start, _ in places.get(route, ()):
            if _names_a_column(data[max(start - 400, 0) : start + 400]):
                from agentguard.secrets import tables

                yield from getattr(tables, detector)(data, start)


def _names_a_column(text: bytes) -> bool:
    folded = text.lower()
    return any(word in folded for word in (b"key", b"token", b"secret", b"pass", b"pwd", b"credential"))


def _by_name(data: bytes, places: dict[str, list[tuple[int, int, int]]], is_code: bool) -> Iterator[Hit]:
    for route, may_hold_value in (("password", _may_hold_password), ("key", _may_hold_key)):
        for _, start, end in places.get(route, ()):
            ends_word = not data[end : end + 1].islower() or data[end] == ord("s") or not data[end - 1 : end].isalpha()
            if ends_word and may_hold_value(data[max(start - 60, 0) : end + _NAME_REACH]):
                from agentguard.secrets import assignments

                if hit := assignments.find(data, start + 1, is_code):
                    yield hit


def _may_hold_key(text: bytes) -> bool:
    kinds = text.translate(_KINDS)
    return (b"0a" in kinds and b"a0" in kinds) or b"a" * 20 in kinds


def _may_hold_password(text: bytes) -> bool:
    kinds = text.translate(_KINDS)
    return any(sign in kinds for sign in (b"a0", b"0a", b"!0", b"a!a", b"a 00", b"a" * 16))
