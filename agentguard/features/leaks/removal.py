"""The git commands that take secrets out of commits that are not pushed yet.

They fold the commits from the first leak onwards into one. Unlike a rebase, that needs no editor, cannot conflict and
changes no file on disk.
"""

import shlex
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from agentguard.base.wording import counted, listed
from agentguard.git.caller import as_typed
from agentguard.git.repository import Repository
from agentguard.secrets.redaction import redact

_SHORT_ID = 12
_BRANCHES, _TAGS = "refs/heads/", "refs/tags/"
_PLAIN_MESSAGE = "Fold unpushed commits into one"

# From a commit, or "" for none, and a later one, to the files in which the later one has gained a secret.
LeakingPaths = Callable[[str, str], set[str]]


class _Ref(NamedTuple):
    name: str
    commit: str


class _Rewrite(NamedTuple):
    tip: str
    dropped: list[str]  # the commits that leak, and those that follow them
    bases: list[str]  # the parents of the commit that replaces them
    held: list[str]  # the files that still hold a secret at the tip


def steps(repository: Repository, leaking: set[str], pushed: Collection[str], paths: LeakingPaths) -> list[str]:
    """Lines to print, with each command indented. `leaking` are the commits that add a secret; `pushed` are tips."""
    current = repository.text("symbolic-ref", "-q", "HEAD", accept=(0, 1))
    refs = _containing(repository, leaking)
    tags = [ref.name.removeprefix(_TAGS) for ref in refs if ref.name.startswith(_TAGS) and ref.commit in pushed]
    branches = [ref for ref in refs if ref.name.startswith(_BRANCHES)]
    if not current and repository.head in pushed and _dropped(repository, repository.head, leaking)[0]:
        branches.insert(0, _Ref("", repository.head))
    branches.sort(key=lambda ref: (ref.commit not in pushed, ref.name != current))
    lines = list(_branch_steps(repository, branches[0], current, leaking, paths)) if branches else []
    if tags:
        lines += ["Delete the tags on those commits, and make them again afterwards:", _command("tag", "-d", *tags)]
    if others := [ref.name.removeprefix(_BRANCHES) for ref in branches[1:] if ref.commit in pushed and ref.name]:
        lines.append(f"Then push again for the commands that rewrite {listed(others)}.")
    return [redact(line) for line in lines]


def _containing(repository: Repository, commits: set[str]) -> list[_Ref]:
    filters = [f"--contains={commit}" for commit in sorted(commits)[:200]]  # more may not fit on a command line
    records = repository.text("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", *filters)
    return [_Ref(fields[0], fields[-1]) for fields in map(str.split, records.splitlines())]


def _branch_steps(
    repository: Repository, branch: _Ref, current: str, leaking: set[str], paths: LeakingPaths
) -> Iterator[str]:
    dropped, bases = _dropped(repository, branch.commit, leaking)
    held = set.intersection(*(paths(base, branch.commit) for base in bases or [""]))
    rewrite = _Rewrite(branch.commit, dropped, bases, sorted(held))
    if len(dropped) == 1:
        yield "To rewrite that commit, run:"
    else:
        yield f"To replace the last {counted(len(dropped), 'commit')} by one, run:"
    if repository.text("diff-index", "--cached", "--name-only", "--no-renames", "HEAD", "--"):
        yield _command("reset", "-q")  # or what is staged now would join the new commit
    rewind = _rewind(repository, rewrite)
    if branch.name == current:
        yield f"    {rewind}"
    else:
        yield f"{_command('switch', branch.name.removeprefix(_BRANCHES))} && {rewind}"
    if held:
        unstage = ("reset", "-q", _short(bases[0])) if bases else ("rm", "-q", "--cached")
        yield _command(*unstage, "--", *(_pathspec(repository, path) for path in rewrite.held))
    yield _commit(repository, rewrite)
    if held:
        files = listed(rewrite.held, most=3)
        yield f"Your changes to {files} stay on disk, uncommitted. Take the secret out before you commit them."


def _dropped(repository: Repository, tip: str, leaking: set[str]) -> tuple[list[str], list[str]]:
    """The commits up to `tip` that leak or follow one that does, and the newest of those that they stand on."""
    listing = repository.text("rev-list", "--parents", "--reverse", "--topo-order", tip, "--not", "--remotes", "--")
    dropped: dict[str, None] = {}
    bases: dict[str, None] = {}
    for commit, *parents in map(str.split, listing.splitlines()):
        if commit in leaking or any(parent in dropped for parent in parents):
            dropped[commit] = None
            bases.update(dict.fromkeys(parent for parent in parents if parent not in dropped))
    newest = repository.text("merge-base", "--independent", *bases).split() if len(bases) > 1 else list(bases)
    return list(dropped), [base for base in bases if base in newest]


def _rewind(repository: Repository, rewrite: _Rewrite) -> str:
    """Move the branch back, and keep the index."""
    if not rewrite.bases:
        return "git update-ref -d HEAD"
    if len(rewrite.bases) == 1:
        return f"git reset --soft {_short(rewrite.bases[0])}"
    # What was merged has to stay merged, so the commit that is then amended has every base as a parent.
    parents = " ".join(f"-p {_short(base)}" for base in rewrite.bases)
    tree = repository.text("rev-parse", f"{rewrite.bases[0]}^{{tree}}")
    return f"git reset --soft $(git commit-tree {parents} -m merge {_short(tree)})"


def _commit(repository: Repository, rewrite: _Rewrite) -> str:
    """The new commit keeps the old messages, unless one of them holds a secret."""
    commit = ["commit", *(["--amend"] if len(rewrite.bases) > 1 else []), "--allow-empty"]
    span = [_short(rewrite.tip), *(["--not", *map(_short, rewrite.bases)] if rewrite.bases else [])]
    log = ["log", "--reverse", "--format=%B", *span]
    messages = repository.text(*log, "--no-show-signature", "--")
    if redact(messages) != messages:
        return _command(*commit, "-m", _PLAIN_MESSAGE)
    author = repository.text("log", "-1", "--format=%an <%ae>", "--no-show-signature", rewrite.tip, "--")
    if len(rewrite.dropped) == 1 and redact(author) == author:  # -C keeps the author too
        return _command(*commit, "-C", _short(rewrite.tip))
    return f"{_command(*log)} | git {shlex.join([*commit, '-F', '-'])}"


def _pathspec(repository: Repository, path: str) -> str:
    typed = as_typed(repository.top, path)
    return f":(literal){typed}" if typed.startswith(":") or set(typed) & set("*?[\\") else typed


def _command(*words: str) -> str:
    return f"    git {shlex.join(words)}"


def _short(commit: str) -> str:
    return commit[:_SHORT_ID]
