"""Walk commits, oldest first, with what each one changed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentguard.base import paths
from agentguard.git.change import RAW_DIFF, entry_of
from agentguard.git.repository import Repository
from agentguard.git.stored import Entry

_BATCH = 1000  # commits for each git process, which bounds the memory that its output takes


class Commit(NamedTuple):
    id: str
    new: dict[str, Entry | None]
    old: list[dict[str, Entry | None]]  # the same paths in each parent


def commit_ids(
    repository: Repository, tips: Iterable[str], without: Iterable[str] = (), options: Sequence[str] = ()
) -> list[str]:
    """What `tips` reach and `without` does not, oldest first. An id that this clone lacks counts for nothing."""
    # On stdin, since a push can have more refs than fit on a command line.
    revisions = "".join(f"{revision}\n" for revision in (*tips, *(f"^{commit}" for commit in without)))
    query = ("rev-list", "--reverse", "--topo-order", "--ignore-missing", "--stdin", *options, "--")
    return repository.run(*query, stdin=paths.encode(revisions)).decode().split()


def walk(repository: Repository, ids: Sequence[str]) -> Iterator[Commit]:
    """A merge holds only the paths that differ from every parent."""
    for start in range(0, len(ids), _BATCH):
        batch = "".join(f"{commit}\n" for commit in ids[start : start + _BATCH]).encode()
        output = repository.run("diff-tree", "--stdin", "--always", "--root", "-r", "-c", *RAW_DIFF, stdin=batch)
        yield from _commits(iter(paths.decode(output).split("\0")[:-1]))


def is_shallow(repository: Repository) -> bool:
    return repository.text("rev-parse", "--is-shallow-repository") == "true"


def _commits(fields: Iterator[str]) -> Iterator[Commit]:
    commit = None
    for field in fields:
        if not field.startswith(":"):
            if commit:
                yield commit
            commit = Commit(field, {}, [{}])
        elif commit:
            path, columns = next(fields), field.lstrip(":").split(" ")
            sides = len(columns) // 2  # a mode and an id for each parent and for the commit, then a status
            *olds, commit.new[path] = map(entry_of, columns[:sides], columns[sides:-1])
            commit.old.extend({} for _ in olds[len(commit.old) :])
            for parent, old in zip(commit.old, olds, strict=True):
                parent[path] = old
    if commit:
        yield commit
