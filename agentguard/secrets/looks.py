"""Tell what a generator drew from what a person typed."""

import re
from itertools import pairwise

# The letters that commonly follow each letter in English and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklmorstu d:adeilorstu e:abcdefgilmnopqrstvwxy f:aefilorstu "
    "g:aehilnorsu h:aeiortu i:abcdefglmnoprstvxz j:eou k:eis l:adefilopstuy m:abdeimopsuy n:acdefgiklnopstuv "
    "o:abcdfgiklmnoprstuvw p:aehiloprstuy q:u r:abcdefgiklmnoprstuvy s:acehiklopstuwy t:acdefhilmoprstuwy "
    "u:abcdefgilmnprst v:aeio w:aehinor x:ceipt y:enopst z:e"
)
_COMMON_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
_SHORT_WORDS = frozenset({"api", "key", "the", "and", "for", "not", "get", "set", "new", "foo", "bar", "pwd", "dev"})
_SAMPLE_WORDS = frozenset({"fake", "dummy", "mock", "example", "invalid", "placeholder", "insecure"})
_FILLER_WORDS = frozenset({"super", "very", "my", "some", "not", "real", "secret", "test", "token", "value", "key"})
_KEYBOARD = "qwertyuiopasdfghjklzxcvbnm"
PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"

# Fragments of the sample values in vendors' manuals and in standards, which people copy everywhere.
_DOCUMENTED = (
    *("wJalrXUtnFEMI", "4eC39HqLyjWD", "BQokikJOvBiI", "26PHem9AhJZv", "Eby8vdM02xNO", "C2y6yDjf5/R+", "16C7e42F292c"),
    *("2YotnFZFEjr1", "tGzv3JOkF0XG", "mF_9.B5f-4.1", "7Fjfp0ZBr1Kt", "gX1fBat3bV", "SlAV32hkKG", "8xLOxBtZp8"),
    *("123e4567-e89b", "550e8400-e29b", "f47ac10b-58cc", "f81d4fae-7dec", "3fa85f64-5717", "6ba7b810-9dad"),
    *("ABC-DEF1234gh", "AAHdqTcvCH1v", "4mTqjEPIRaR8", "dGhlIHNhbXBs", "09d25e094faa", "192b9bdd22ab", "Tr0ub4dor"),
    *("e3b0c44298fc", "d41d8cd98f00", "da39a3ee5e6b", "9944b09199c6", "kAcSOqF21Fu8", "ac0974bec39a", "_5#y2L"),
    *("DaGmWKa4JsXZ", "N7UND0UgjKTV", "JBSWY3DPEHPK3PXP", "GEZDGNBVGY3TQOJQ"),
    *("5f4dcc3b5aa7", "5e884898da28"),  # digests of "password"
    "frAQBc8Wsa1x",  # the PlayStation passcode in Unity's project templates
    # The funded accounts that Hardhat, Anvil and Ganache start with, and the one in web3's manuals.
    *("59c6995e998f", "5de4111afa1a", "7c852118294e", "47e179ec1974", "8b3a350cf5c3", "92db14e403b8", "4bbbf85ce337"),
    *("dbda1821b805", "2a871d0798f9", "4f3edf983ac6", "c87509a1c067", "4c0883a69102", "9aa3d95b3bc4"),
    *("candy maple cake", "myth like bonus", "legal winner thank", "letter advice cage", "bottom drive obey"),
)


def is_documented(value: str) -> bool:
    marked = value.rstrip("=").endswith(("EXAMPLE", "EXAMPLEKEY", "example")) or value.startswith(
        ("EXAMPLE", "AKIAEXAMPLE")
    )
    return marked or any(part in value for part in _DOCUMENTED)


def calls_itself_a_sample(value: str) -> bool:
    """Whether one part is a word such as `fake`, or three in a row are words such as `secret`."""
    parts = re.split(r"[-_.]", value.lower())
    phrases = zip(parts, parts[1:], parts[2:], strict=False)
    return (len(parts) > 1 and not _SAMPLE_WORDS.isdisjoint(parts)) or any(map(_FILLER_WORDS.issuperset, phrases))


def is_filler(value: str) -> bool:
    """Whether most of a value is words, runs or repeats. A word inside a random value is not enough."""
    return is_patterned(value) or word_share(value) > 0.62


def is_random(value: str) -> bool:
    chunks = re.findall(r"[A-Za-z0-9]+", value)
    text = "".join(chunks)
    if len(text) < 10 or text.isdigit() or max(map(len, re.split(r"[-_./:]", value))) < 5 or is_patterned(value):
        return False
    body = max(chunks, key=len)  # a real prefix may stand before a made-up body
    if body != value and len(body) > max(len(text) / 2, 10) and is_patterned(body):
        return False
    if _is_hex(text):
        return len(text) >= 16
    if word_share(value) > (0.6 if len(text) >= 16 and not text.isalpha() else 0.42):
        return False
    pieces = re.findall(rf"{PIECE}|\d+", value)
    if len(pieces) - len(chunks) >= len(text) / 8:
        return True
    # With few changes of case or digits, only letters that no language would put together show chance.
    pairs = [one + two for piece in pieces if piece.isalpha() for one, two in pairwise(piece.lower())]
    return len(pairs) >= 14 and sum(pair not in _COMMON_PAIRS for pair in pairs) > 0.42 * len(pairs)


def is_plainly_random(value: str) -> bool:
    """The stricter test, for a value that is only loosely tied to a credential's name."""
    return len(value) >= 20 and is_random(value) and word_share(value) < 0.35


def is_patterned(value: str) -> bool:
    """Masks, repeats and counting: xxxxxxxx, deadbeefdeadbeef, a1b2c3d4, qwertyuiop."""
    text = "".join(filter(str.isalnum, value[:200].lower()))
    if "x" * 10 in text or len(set(zip(text, text[1:], text[2:], strict=False))) < 0.6 * (len(text) - 2):
        return True
    steps = [*pairwise(filter(str.isalpha, text)), *pairwise(filter(str.isdigit, text))]
    counting = sum(ord(two) - ord(one) in (1, -9) for one, two in steps)
    falling = sum(ord(one) - ord(two) == 1 for one, two in steps)
    repeating = sum(one == two for one, two in steps)
    typing = sum(one + two in _KEYBOARD for one, two in steps)
    return max(counting, falling, repeating, typing) > 0.5 * len(steps) + 1


def word_share(value: str) -> float:
    """The part of a value's letters that lie in something like a word."""
    in_words = letters = 0
    chunks = re.findall(r"[A-Za-z0-9]+", value[:400])
    for chunk in chunks:
        pieces = re.findall(PIECE, chunk)
        if _is_hex(chunk) and not chunk.isalpha():
            letters += len(chunk) if pieces else 0
            continue
        letters += sum(map(len, pieces))
        in_words += sum(len(piece) for piece in pieces if _is_word(piece.lower(), alone=piece == chunk))
    return in_words / letters if letters else 0.0


def _is_word(piece: str, alone: bool) -> bool:
    if len(piece) < 4:
        return alone or piece in _SHORT_WORDS
    rare = sum(one + two not in _COMMON_PAIRS for one, two in pairwise(piece))
    return rare <= len(piece) // (5 if alone else 6) and not set("aeiouy").isdisjoint(piece)


def _is_hex(text: str) -> bool:
    return not text.removeprefix("0x").strip("0123456789abcdefABCDEF")
