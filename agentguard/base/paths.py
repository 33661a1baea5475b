"""Snapshot paths: relative, with forward slashes. The top folder is the empty string."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator

_TEST_FOLDERS = frozenset(
    {"test", "tests", "e2e", "mocks", "fixture", "fixtures", "test-fixtures", "testdata", "test-data", "test_data"}
)


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def below(path: str, folder: str) -> str:
    """The part of `path` after `folder`, which holds it."""
    return path[len(folder) + 1 :] if folder else path


def seen_from(folder: str, path: str) -> str:
    """The way from a folder to a path, which may lead up."""
    return posixpath.relpath(f"/{path}", f"/{folder}") if folder else path


def enclosing(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first, ending with the top."""
    while path:
        path = folder_of(path)
        yield path


def is_test_folder(name: str) -> bool:
    """Whether a folder holds tests or their input, also when it is spelt `Tests` or `__tests__`."""
    return name.lower().strip("_") in _TEST_FOLDERS


def sorted_under(ordered: list[str], folder: str) -> list[str]:
    """The paths of a sorted list that lie below a folder."""
    if not folder:
        return ordered
    start, end = (bisect_left(ordered, folder + after) for after in "/0")  # "0" sorts right after "/"
    return ordered[start:end]


def encode(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def decode(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")
