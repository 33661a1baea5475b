"""The text that commits and tags carry beside their files: messages, and who made them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentguard.base import paths
from agentguard.git.repository import Repository

_BATCH = 1000  # objects for each git process
_PEOPLE = (b"author", b"committer", b"tagger")


class Described(NamedTuple):
    """A commit or an annotated tag."""

    id: str
    kind: str  # commit or tag
    headers: dict[bytes, bytes]
    message: bytes

    @property
    def people(self) -> dict[str, bytes]:
        """The name and address of each of the author, the committer and the tagger, without the date."""
        return {role.decode(): self.headers[role].rpartition(b">")[0] for role in _PEOPLE if role in self.headers}


def described(repository: Repository, revisions: Sequence[str]) -> Iterator[Described]:
    """Other kinds of object, and those that this clone lacks, are left out."""
    for first in range(0, len(revisions), _BATCH):
        query = paths.encode("".join(f"{revision}\n" for revision in revisions[first : first + _BATCH]))
        output, at = repository.run("cat-file", "--batch", stdin=query), 0
        while at < len(output):
            start = output.index(b"\n", at) + 1
            object_id, kind, *size = paths.decode(output[at:start]).split()
            at = start + int(size[0]) + 1 if size and size[0].isdigit() else start
            if kind in ("commit", "tag"):
                head, _, message = output[start : at - 1].partition(b"\n\n")
                headers = dict(line.partition(b" ")[::2] for line in head.split(b"\n"))
                yield Described(object_id, kind, headers, message)


def tags_among(repository: Repository, revisions: Iterable[str]) -> Iterator[Described]:
    """The annotated tags that these revisions name, and the tags that those are tags of."""
    pending = list(revisions)
    seen: set[str] = set()
    while pending:
        tags = {tag.id: tag for tag in described(repository, pending) if tag.kind == "tag" and tag.id not in seen}
        seen |= tags.keys()
        yield from tags.values()
        pending = [paths.decode(tag.headers[b"object"]) for tag in tags.values() if tag.headers.get(b"type") == b"tag"]


def tag_targets(repository: Repository) -> dict[str, str]:
    """From the id of each annotated tag that a ref names to the id of what it marks."""
    records = map(str.split, repository.text("for-each-ref", "--format=%(objectname) %(*objectname)").splitlines())
    return {record[0]: record[1] for record in records if len(record) == 2}
