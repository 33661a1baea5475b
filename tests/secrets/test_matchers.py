import sys
from random import Random

import pytest

from agentguard.secrets import matchers
from agentguard.secrets.keywords import keywords

WORDS = [b"key", b"keys", b"ey", b" -u ", b"| sudo -S", b"aaaa", b"--|\n", "密码".encode(), b"key", b" "]


def slowly(words, data):
    ends = range(len(data) + 1)
    found = [(n, end - len(word), end) for n, word in enumerate(words) for end in ends if data.endswith(word, 0, end)]
    return sorted(found, key=lambda place: place[::-1])


@pytest.mark.parametrize("make", [matchers.PlainMatcher, matchers.for_bulk])
def test_every_place_is_found_in_order_overlaps_included(make):
    rng, matcher = Random(1), make(WORDS)
    for length in [*range(12)] * 30:
        data = b"".join(rng.choices([*WORDS, b"a", b"\n", b"\0", b"k"], k=length))
        assert matcher.find(data) == slowly(WORDS, data)


def test_both_matchers_find_each_real_keyword():
    words = keywords()._words
    data = b"x".join(Random(2).sample(words, len(words)))
    places = matchers.PlainMatcher(words).find(data)
    assert {number for number, _, _ in places} == set(range(len(words)))
    assert matchers.for_bulk(words).find(data) == places


def test_without_a_wheel_the_standard_library_reads_in_bulk(monkeypatch):
    monkeypatch.setitem(sys.modules, "hyperscan", None)
    assert matchers.for_bulk([b"key"]).find(b"a key") == [(0, 2, 5)]
