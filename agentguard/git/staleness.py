"""The commits that came after the last change to one file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentguard.base.errors import GitError, Skip
from agentguard.git.change import Change
from agentguard.git.repository import Repository
from agentguard.git.snapshot import Snapshot
from agentguard.git.stored import CommitSnapshot, StoredSnapshot


@contextmanager
def parents_of(files: Snapshot, change: Change | None) -> Iterator[Sequence[StoredSnapshot]]:
    """The commits that a snapshot comes after: a commit's parents, or what the index or work tree would follow."""
    if change or not (repository := files.repository):
        yield change.parents if change else ()
        return
    if files.revision:
        commits = repository.text("rev-parse", f"{files.revision}^@").split()
    else:
        commits = [repository.head, *repository.merge_heads()] if repository.head else []
    parents = [CommitSnapshot(repository, commit) for commit in commits]
    try:
        yield parents
    finally:
        for parent in parents:
            parent.close()


def commits_behind(files: Snapshot, change: Change | None, path: str) -> int:
    """How many commits follow the last one that changed `path`. A commit in the making gets the count it will have."""
    if not (repository := files.repository):
        raise Skip("not a git repository, so there are no commits to count")
    if files.revision:
        return _count(repository, path, files.revision, [files.revision])
    with parents_of(files, change) as parents:
        # In a merge git follows the first parent that has the same file, and so does this.
        source = next((parent for parent in parents if _is_same(files, parent, path)), None)
    if not source:
        return 0
    heads = [parent.revision for parent in parents]
    return _count(repository, path, source.revision, heads) + _is_commit_in_the_making(files, change)


def subjects_since(repository: Repository, path: str, most: int) -> tuple[list[str], int]:
    """The short id and subject of the newest commits since `path` last changed, and how many there are in all."""
    if not repository.head:
        return [], 0
    if not (last := _last_change(repository, path, repository.head)):
        return [], 0
    listing = repository.text("rev-list", "--oneline", f"--max-count={most}", repository.head, f"^{last}", "--")
    total = repository.text("rev-list", "--count", repository.head, f"^{last}", "--")
    return listing.split("\n") if listing else [], int(total)


def _count(repository: Repository, path: str, source: str, heads: Sequence[str]) -> int:
    last = _last_change(repository, path, source)
    return int(repository.text("rev-list", "--count", *heads, f"^{last}", "--"))


def _last_change(repository: Repository, path: str, start: str) -> str:
    shallow = repository.start("rev-parse", "--is-shallow-repository")
    search = repository.start("rev-list", "--max-count=1", start, "--", f":(literal){path}")
    if shallow.output().strip() == b"true":
        search.stop()
        raise Skip("a shallow clone lacks the history to count; `git fetch --unshallow` gets it")
    try:
        return search.output().decode().strip()
    except GitError:
        if repository.text("config", "--get-regexp", r"^remote\..*\.promisor$", accept=(0, 1)):
            raise Skip("a partial clone lacks the history to count") from None
        raise


def _is_same(files: Snapshot, parent: StoredSnapshot, path: str) -> bool:
    if isinstance(files, StoredSnapshot):
        return files.entry(path) == parent.entry(path)
    # On disk the file may have the line ends that git gave it at checkout.
    return bool(parent.mode(path)) and files.raw(path).replace(b"\r", b"") == parent.raw(path).replace(b"\r", b"")


def _is_commit_in_the_making(files: Snapshot, change: Change | None) -> bool:
    """Files on disk are no commit yet, so a stray file cannot fail a commit that the hook let through."""
    if change or not isinstance(files, StoredSnapshot):
        return bool(change)
    return bool(files.repository.run("diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "HEAD", "--"))
