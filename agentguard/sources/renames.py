"""Follow files that are gone to their later names, as git's rename detection sees it."""

from collections.abc import Collection, Iterable, Iterator

from agentguard import paths
from agentguard.sources.git import Repository

_RENAMES = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff", "--no-textconv")


def later_names(repository: Repository, revision: str, gone: Collection[str]) -> dict[str, set[str]]:
    """For each path, the names that it was given up to a commit or, if `revision` is empty, up to the index."""
    tips = [revision] if revision else [head for head in (repository.head, *repository.merge_heads()) if head]
    if not tips:
        return {}
    steps: dict[str, set[str]] = {}
    if not revision:
        for old, new in _pairs(repository.run("diff-index", "--cached", *_RENAMES, tips[0], "--")):
            steps[old] = {new}
    asked: set[str] = set()
    while pending := _reached(steps, gone) - asked:
        asked |= pending
        for old, new in _committed(repository, tips, pending):
            steps.setdefault(old, set()).add(new)
    return {path: _reached(steps, [path]) - {path} for path in gone}


def _committed(repository: Repository, tips: Iterable[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The renames in each commit that deletes one of these names."""
    query = paths.encode("\n".join([*tips, "--", *(f":(literal){name}" for name in names if "\n" not in name), ""]))
    deleting = ("log", "--stdin", "--format=%H", "-s", "--no-renames", "--diff-filter=D", "--no-show-signature")
    commits = repository.run(*deleting, "--full-history", "--no-follow", stdin=query)
    return _pairs(repository.run("diff-tree", "--stdin", "--no-commit-id", *_RENAMES, stdin=commits))


def _pairs(output: bytes) -> Iterator[tuple[str, str]]:
    fields = paths.decode(output).split("\0")  # status, old name, new name
    return zip(fields[1::3], fields[2::3], strict=True)


def _reached(steps: dict[str, set[str]], starts: Iterable[str]) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = steps.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
