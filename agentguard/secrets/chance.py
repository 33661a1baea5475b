"""Tell a generated password from a typed one, even when it is short or has only letters.

A value is priced in bits twice: as characters drawn from an alphabet, and as words, numbers and separators that a
person typed. The cheaper account is the likelier one.
"""

import re
from functools import lru_cache
from itertools import pairwise
from math import log2

from agentguard.secrets.looks import PIECE

# Row a, column b: the bits that b costs after a, counted over the words in the source of Python's standard library.
_NEXT_LETTER = """
    55446758596344759343667769 35563777458366459445488858 38563774594466279453578969 46652668298576468545578879
    47435568698453657334766579 48654478299466369355488969 47662754499464569345577988 27662788398566379554588969
    56454658698452459543869695 39562789496686369556297979 46552657398475568535675969 37652778398476369654578949
    25662778397656339645588969 47433537496675469643568979 66446658596442549344465789 37663676497476359354587959
    69765787689575679545177999 37552668396555369544677969 57463664396566548642487969 37562684398566469345577858
    54564668598443549343799999 27671778399666579556787889 36553674298574469445786799 46453576398566539552777558
    55554667499443539533766786 48661688399676479655797977
""".split()  # noqa: SIM905
_NEW_WORD, _NEW_NUMBER, _DIGIT = 7.5, 5.0, 3.5
_SEPARATOR, _SYMBOL = 3.5, 9.0
_SEPARATORS = "_-./:"
_IDENTIFIER = r"""(?x)
    (?: x- )? [a-z]{2,}\d* (?: [_.-] (?: [a-z]+\d* | [a-z]\d{1,2}[a-z] ) )+     # a part may be a numeronym, as e2e is
    | [A-Z]{2,}\d* (?: _ [A-Z]+\d* )+
    | [a-z]* (?: [A-Z][a-z]{3,} )+
"""
_IDENTIFIER_MARGIN = 20
_STUB = 2.0  # for one or two letters that stand alone
_CLUSTER = 2.0  # for each consonant that follows two others


@lru_cache(maxsize=1024)
def odds(value: str) -> float:
    """By how many bits a generator explains the value better than a person does. Below zero, it looks typed."""
    value = value[:200]
    return _typed_bits(value) - len(value) * log2(_alphabet_size(value))


def is_generated(value: str, margin: float = 1) -> bool:
    """`margin` is the odds that are asked for, in bits. What is spelt like an identifier needs far higher ones."""
    if len(value) < 12 or not value.isascii() or _repeats_itself(value):
        return False
    return value.isdigit() or odds(value) > (_IDENTIFIER_MARGIN if re.fullmatch(_IDENTIFIER, value) else margin)


def _repeats_itself(value: str) -> bool:
    """Lists, templates and code say the same few characters again, which a generator seldom does."""
    triples = [value[start : start + 3] for start in range(min(len(value), 200) - 2)]
    return len(triples) - len(set(triples)) > 2 + len(triples) / 8


def _typed_bits(value: str) -> float:
    bits = 0.0
    for piece in re.findall(rf"{PIECE}|[0-9]+|.", value):
        if not piece.isascii() or not piece.isalnum():
            bits += _SEPARATOR if piece in _SEPARATORS else _SYMBOL
        elif piece.isdigit():
            bits += _NEW_NUMBER + _DIGIT * len(piece)
        else:
            bits += _word_bits(piece.lower())
    return bits


def _word_bits(word: str) -> float:
    letters = [ord(letter) - ord("a") for letter in word]
    pairs = sum(int(_NEXT_LETTER[one][two]) for one, two in pairwise(letters))
    clusters = sum(len(run) - 2 for run in re.findall(r"[^aeiouy]{3,}", word))
    return _NEW_WORD + pairs + _CLUSTER * clusters + _STUB * (len(word) < 3)


def _alphabet_size(value: str) -> int:
    """Of the smallest usual alphabet that holds the value."""
    if re.fullmatch(r"[0-9a-f]+|[0-9A-F]+", value):
        return 10 if value.isdigit() else 16
    symbols = {character for character in value if not character.isalnum()}
    size = 26 * (value != value.upper()) + 26 * (value != value.lower()) + 10 * any(map(str.isdigit, value))
    return size + (len(symbols) if symbols <= set("_-+/=") else 12)


def counts_bytes(value: str) -> bool:
    """Whether hex digits spell bytes that go up or down in equal steps, as 00 01 02 and 00 11 22 do."""
    digits = value.removeprefix("0x").replace("-", "").replace(":", "")
    if not re.fullmatch(r"(?:[0-9a-fA-F]{2}){6,}", digits):
        return False
    return is_counting(bytes.fromhex(digits))


def is_counting(data: bytes) -> bool:
    steps = [(two - one) % 256 for one, two in pairwise(data[:64])]
    return len(steps) > 4 and max(map(steps.count, steps)) > 0.7 * len(steps)
