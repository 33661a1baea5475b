"""What a commit changes, against each of its parents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import GitError
from agentguard.git.links import aliases, links_in, may_list_a_link
from agentguard.git.repository import Repository
from agentguard.git.snapshot import SYMLINK
from agentguard.git.stored import CommitSnapshot, Entry, PatchedSnapshot, StoredSnapshot

RAW_DIFF = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=none")
RENAMES = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff", "--no-textconv")


class Difference(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class Change:
    """`touched` overrides which paths count as changed. `is_reversed` marks a change that leads back to a parent."""

    def __init__(
        self,
        snapshot: StoredSnapshot,
        parents: Sequence[PatchedSnapshot],
        links: Sequence[str] = (),
        touched: Iterable[str] | None = None,
        is_reversed: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self.parents = parents
        self.is_reversed = is_reversed
        self._links = links
        if touched is None:
            # What a merge takes whole from one side is already committed, so it is no part of the change.
            touched = set(parents[0].patched).intersection(*(parent.patched for parent in parents[1:]))
        self.paths = frozenset(touched)
        self.aliases = aliases(snapshot, links, self.paths)
        self.names = self.paths | self.aliases.names  # also those that symlinks give the changed files

    def reversed(self, parent: PatchedSnapshot, touched: Iterable[str]) -> "Change":
        """The change that would lead from this commit back to one of its parents."""
        entries = {path: self.snapshot.entry(path) for path in parent.patched}
        links = [path for path in {*self._links, *parent.patched} if parent.mode(path) == SYMLINK]
        newer = PatchedSnapshot(parent, entries, self.snapshot.revision)
        return Change(parent, [newer], links, touched, is_reversed=True)

    def adds(self, path: str) -> bool:
        return all(parent.entry(path) is None for parent in self.parents)

    def replaced(self) -> Iterator[tuple[StoredSnapshot, str]]:
        """The earlier version of every file that was edited, renamed or deleted."""
        for parent in self.parents:
            yield from ((parent, path) for path, entry in parent.patched.items() if entry)

    def renamed_from(self, path: str) -> list[str]:
        """Deleted paths that had exactly this file's content."""
        now = self.snapshot.entry(path)
        return self._deleted_by_content.get(now.object_id, []) if now else []

    @cached_property
    def _deleted_by_content(self) -> dict[str, list[str]]:
        deleted: dict[str, list[str]] = {}
        for parent in self.parents:
            for path, entry in parent.patched.items():
                if entry and not self.snapshot.entry(path):
                    deleted.setdefault(entry.object_id, []).append(path)
        return deleted

    def renames(self, parent: PatchedSnapshot) -> dict[str, str]:
        """From each new name to the name in a parent, as git detects renames."""
        if not parent.revision or not self._deleted_by_content:
            return {}
        if self.snapshot.revision:
            query = ["diff-tree", *RENAMES, parent.revision, self.snapshot.revision, "--"]
        else:
            query = ["diff-index", "--cached", *RENAMES, parent.revision, "--"]
        try:
            return {new: old for old, new in parse_renames(self.snapshot.repository.run(*query))}
        except GitError:  # a partial clone may lack the contents to compare
            return {path: names[0] for path in parent.patched if (names := self.renamed_from(path))}


def staged_change(repository: Repository, meanwhile: Callable[[], object] = lambda: None) -> Change:
    """The index against HEAD, and against the other parents of a merge. It is listed only if it may have symlinks."""
    heads = [repository.head, *repository.merge_heads()]
    # A path from `git add -N` is in the index, but will not be committed.
    query = ("diff-index", "--cached", "--ita-invisible-in-index", *RAW_DIFF)
    running = [repository.start(*query, head or empty_tree(repository), "--") for head in heads]
    listing = repository.start("ls-files", "--stage", "-z") if may_list_a_link(repository.index_file) else None
    committed = CommitSnapshot(repository, repository.head)
    committed.blobs.start()  # while the comparison runs
    meanwhile()
    diffs = [parse_diff(process.output()) for process in running]
    snapshot = PatchedSnapshot(committed, {item.path: item.new for item in diffs[0]})
    parents = [_parent(snapshot, diff, head) for diff, head in zip(diffs, heads, strict=True)]
    return Change(snapshot, parents, links_in(listing.output()) if listing else ())


def committed_change(repository: Repository, start: str, end: str) -> Change:
    """The commits that `end` has and `start` lacks, as one change. An empty `start` means all of them."""
    base = repository.text("merge-base", start, end, accept=(0, 1)) if start else ""
    snapshot = CommitSnapshot(repository, end)
    diff = repository.run("diff-tree", "-r", *RAW_DIFF, base or empty_tree(repository), end, "--")
    links = links_in(repository.run("ls-tree", "-r", "-z", "--full-tree", end))
    return Change(snapshot, [_parent(snapshot, parse_diff(diff), base)], links)


def empty_tree(repository: Repository) -> str:
    return repository.text("hash-object", "-t", "tree", "--stdin")


def parse_renames(output: bytes) -> list[tuple[str, str]]:
    """The old and the new names in a diff that was made with RENAMES."""
    fields = paths.decode(output).split("\0")  # status, old name, new name
    return list(zip(fields[1::3], fields[2::3], strict=True))


def parse_diff(output: bytes) -> list[Difference]:
    fields = paths.decode(output).split("\0")
    differences = []
    for header, path in zip(fields[0::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _status = header.removeprefix(":").split(" ")
        differences.append(Difference(path, entry_of(old_mode, old_id), entry_of(new_mode, new_id)))
    return differences


def entry_of(mode: str, object_id: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, object_id)


def _parent(snapshot: StoredSnapshot, diff: list[Difference], revision: str) -> PatchedSnapshot:
    return PatchedSnapshot(snapshot, {item.path: item.old for item in diff}, revision)
