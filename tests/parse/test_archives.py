import bz2
import gzip
import lzma
import random
import struct
import tracemalloc
import zipfile

import pytest

from agentguard.base import limits
from agentguard.parse import archives, containers
from agentguard.parse.archives import DAMAGED, TOO_LARGE, TOO_MANY, TOO_SLOW, Member, Unread
from tests.archives import tarred, zipped

FILES = {"notes.md": b"Read me.\n" * 50, "src/日本.py": b"print()\n"}
PACKED = {
    "zip": zipped(FILES),
    "stored zip": zipped(FILES, zipfile.ZIP_STORED),
    "zip after a launcher": b"#!/usr/bin/env python3\n" + zipped(FILES),
    **{f"tar {compression}": tarred(FILES, compression) for compression in ("", "gz", "bz2", "xz")},
}


def read(content):
    """Each member's name, with its content or the reason that it was not read."""
    return [(item.name, item[1]) for item in archives.members(content)]


@pytest.mark.parametrize("kind", PACKED)
def test_every_member_is_read(kind):
    assert containers.kind_of(PACKED[kind]) in containers.ARCHIVES
    assert dict(read(PACKED[kind])) == FILES


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_compressed_file_is_one_member_even_if_it_was_appended_to(module):
    assert read(module.compress(b"one\n") + module.compress(b"two\n")) == [("", b"one\ntwo\n")]


def test_what_comes_before_the_damage_is_read():
    assert read(gzip.compress(b"one\n")[:-4]) == [("", b"one\n"), ("", DAMAGED)]
    content = bytearray(tarred(FILES))
    content[content.rindex(b"ustar") - 110] ^= 0xFF
    assert read(bytes(content)) == [("notes.md", FILES["notes.md"]), ("", DAMAGED)]


def test_a_member_that_cannot_be_opened_is_named():
    content = bytearray(zipped({"a.txt": "a", "b.txt": "b"}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    assert read(bytes(content)) == [("a.txt", "it is encrypted"), ("b.txt", b"b")]
    assert "another method" in read(zipped({"a.txt": "a"}, zipfile.ZIP_BZIP2))[0][1]


@pytest.mark.parametrize("kind", PACKED)
def test_no_damage_raises(kind):
    rng = random.Random(1)
    for _ in range(100):
        content = bytearray(PACKED[kind])
        for _ in range(3):
            content[rng.randrange(min(len(content), 2500))] = rng.randrange(256)
        items = list(archives.members(bytes(content[: rng.choice([None, len(content) // 2])])))
        assert all(isinstance(item, Member | Unread) for item in items)


def test_a_member_past_the_size_limit_is_skipped_and_the_others_are_read(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    files = {"large": bytes(1001), "small": b"a"}
    assert read(zipped(files)) == read(tarred(files)) == [("large", TOO_LARGE), ("small", b"a")]
    assert read(gzip.compress(bytes(1001))) == [("", TOO_LARGE)]


def test_a_false_size_unpacks_no_more_than_it_says():
    content = bytearray(zipped({"a": bytes(20 * limits.MEGABYTE)}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 10)
    tracemalloc.start()
    try:
        assert read(bytes(content)) == [("a", DAMAGED)]
        assert tracemalloc.get_traced_memory()[1] < limits.MEGABYTE
    finally:
        tracemalloc.stop()


def test_past_the_member_limit_the_top_files_are_read(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 2)
    files = {"deep/down/a": "a", "deep/b": "b", ".env": "c"}
    assert read(zipped(files)) == [(".env", b"c"), ("deep/b", b"b"), ("", TOO_MANY)]


@pytest.mark.parametrize("kind", PACKED)
def test_reading_stops_when_time_is_up(kind, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKING_SECONDS", -1)
    assert read(PACKED[kind]) == [("", TOO_SLOW)]
