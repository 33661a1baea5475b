"""An accepted finding stays accepted when its file is renamed. Git's rename detection says which files those are."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from agentguard.base import paths
from agentguard.base.errors import GitError
from agentguard.engine.baseline import Allowance
from agentguard.git.change import RENAMES, parse_renames
from agentguard.git.history import is_shallow
from agentguard.git.repository import Repository
from agentguard.git.snapshot import Snapshot


class Renames:
    """The other names of the files in a baseline.

    `in_history` is for old commits, where a file may not yet have the name under which it was accepted.
    """

    def __init__(self, files: Snapshot, entries: Sequence[Allowance], in_history: bool = False) -> None:
        self._files = files
        self._entries = entries
        self._in_history = in_history
        self._by_code: dict[str, dict[str, set[str]]] = {}

    def for_history(self) -> "Renames":
        return Renames(self._files, self._entries, in_history=True)

    def listed_as(self, path: str, code: str, is_secret: bool) -> set[str]:
        """The other paths under which the baseline may list this file's findings of one rule."""
        if not (repository := self._files.repository):
            return set()
        if code not in self._by_code:
            listed = {entry.path for entry in self._entries if entry.code == code}
            followed = listed if self._in_history else {name for name in listed if not self._files.mode(name)}
            self._by_code[code] = _other_names(repository, self._files.revision, followed)
        others = self._by_code[code]
        found = {listed for listed, names in others.items() if path in names}
        if others and self._is_shallow:
            # The clone may lack the commit with the rename. The same secret, or the same file name, then counts.
            lost = (name for name in self._lost if not others.get(name, True))
            found.update(name for name in lost if is_secret or paths.name_of(name) == paths.name_of(path))
        return found - {path}

    @cached_property
    def _is_shallow(self) -> bool:
        return bool(self._files.repository and is_shallow(self._files.repository))

    @cached_property
    def _lost(self) -> set[str]:
        return {entry.path for entry in self._entries if not entry.commit and not self._files.mode(entry.path)}


def _other_names(repository: Repository, revision: str, followed: set[str]) -> dict[str, set[str]]:
    """For each path, the other names that its file had, up to a commit or, if `revision` is empty, up to the index."""
    tips = [revision] if revision else [head for head in (repository.head, *repository.merge_heads()) if head]
    if not tips or not followed:
        return {}
    links: dict[str, set[str]] = {}
    asked: set[str] = set()
    with suppress(GitError):  # a partial clone may lack the contents to compare; the finding is then reported
        if not revision:
            _link(links, repository.run("diff-index", "--cached", *RENAMES, tips[0], "--"))
        while pending := _reached(links, followed) - asked:
            asked |= pending
            commits = _adding_or_deleting(repository, tips, pending)
            _link(links, repository.run("diff-tree", "--stdin", "--no-commit-id", *RENAMES, stdin=commits))
    return {path: _reached(links, [path]) - {path} for path in followed}


def _adding_or_deleting(repository: Repository, tips: Iterable[str], names: Iterable[str]) -> bytes:
    """The ids of the only commits that can have renamed these files."""
    query = "\n".join([*tips, "--", *(f":(literal){name}" for name in names if "\n" not in name), ""])
    options = ("--format=%H", "-s", "--full-history", "--diff-filter=AD", "--no-renames", "--no-follow")
    return repository.run("log", "--stdin", "--no-show-signature", *options, stdin=paths.encode(query))


def _link(links: dict[str, set[str]], diff: bytes) -> None:
    for old, new in parse_renames(diff):
        links.setdefault(old, set()).add(new)
        links.setdefault(new, set()).add(old)


def _reached(links: dict[str, set[str]], starts: Iterable[str]) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = links.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
