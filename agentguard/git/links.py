"""The other names of changed files. To edit a file is to edit what every symlink to it shows."""

from collections.abc import Collection
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.git.snapshot import SYMLINK, Snapshot

_LINK_RECORD = f"\0{SYMLINK} ".encode()
# Every version of the index stores a mode in four bytes. A split or sparse one, which keeps entries elsewhere, has one
# of the two extensions, each followed by its size.
_INDEX_MARKS = (int(SYMLINK, 8).to_bytes(4), b"link\0", b"sdir\0")


class Aliases(NamedTuple):
    links: frozenset[str] = frozenset()  # the symlinks that lead to a changed file, or to a folder that holds one
    names: frozenset[str] = frozenset()  # the changed files, as they are named through those
    complete: bool = True  # False if there may be further names


def may_list_a_link(index_file: str) -> bool:
    """False only for an index that surely has no symlink. Most have none, and this look spares them a git call."""
    try:
        with open(index_file, "rb") as file:
            index = file.read()
    except OSError:
        return True
    return not index.startswith(b"DIRC") or any(mark in index for mark in _INDEX_MARKS)


def links_in(listing: bytes) -> list[str]:
    """The symlinks in the output of `git ls-files --stage -z` or `git ls-tree -r -z`."""
    records = (b"\0" + listing).split(_LINK_RECORD)[1:]
    return [paths.decode(record.partition(b"\0")[0].partition(b"\t")[2]) for record in records]


def aliases(files: Snapshot, links: Collection[str], changed: Collection[str]) -> Aliases:
    files.read_ahead(links)
    by_target: dict[str, list[str]] = {}
    try:
        for link in links:
            target = files.resolve(link)
            if target is not None and target != link:
                by_target.setdefault(target, []).append(link)
    except UnreadableError:
        return Aliases(complete=False)

    def leading_to(path: str) -> dict[str, str]:
        return {
            link: paths.join(link, paths.below(path, target))
            for target in (path, *paths.enclosing(path))
            for link in by_target.get(target, ())
        }

    found = [pair for path in changed for pair in leading_to(path).items()] if by_target else []
    reached = frozenset(link for link, _ in found)
    # A link inside a linked folder has yet more names, and with a loop there is no end to them.
    return Aliases(reached, frozenset(name for _, name in found), complete=not any(map(leading_to, reached)))
