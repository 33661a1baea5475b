"""Findings about .gitignore, each with the edit that settles it."""

from collections.abc import Iterable, Iterator

from agentguard.base import paths
from agentguard.base.model import Finding, IgnoreEdit, IgnoreEntry
from agentguard.base.wording import listed
from agentguard.engine.project import Scope
from agentguard.features.gitignore import entries as gitignore
from agentguard.git.ignore import Pattern

NO_GITIGNORE = "no .gitignore"


def not_ignored(scope: Scope, wanted: Iterable[IgnoreEntry]) -> Iterator[Finding]:
    ignores, own = scope.files.ignores, gitignore.own_file(scope)
    if not (missing := gitignore.lacking(ignores, scope.root, wanted)):
        return
    lines = list(dict.fromkeys(entry.line for entry in missing))
    message = f"{listed(lines)} {'is' if len(lines) == 1 else 'are'} not ignored"
    finding = Finding(own, message, identity=" ".join(lines), fix=IgnoreEdit(own.path, hide=missing))
    negation = ignores.shown_by(scope.path(missing[0].probe), scope.root)
    if why := gitignore.why_unread(scope):
        remedy = "Make .gitignore a regular file in UTF-8, then stage it."
        yield finding._replace(message=f"{message}: {why}", remedy=remedy, fault=why, fix=None)
    elif negation and _lies_deeper(negation, scope):
        yield finding._replace(
            at=negation.at, remedy="Remove this `!` line, which overrides the files above.", fix=None
        )
    elif negation:
        yield finding._replace(at=negation.at, message=f"{message}: this `!` line lets it back in")
    elif scope.is_agent and not gitignore.has_gitignore(scope):
        yield finding._replace(message=f"{message}: there is no .gitignore", fault=NO_GITIGNORE, fix=new_file(scope))
    else:
        yield finding


def wrongly_ignored(scope: Scope, wanted: Iterable[IgnoreEntry]) -> Iterator[Finding]:
    """One finding for each line that hides any of the `!` entries."""
    ignores, own = scope.files.ignores, gitignore.own_file(scope)
    by_line: dict[Pattern, list[IgnoreEntry]] = {}
    for entry in wanted:
        if pattern := ignores.hidden_by(scope.path(entry.probe)):
            by_line.setdefault(pattern, []).append(entry)
    for pattern, hidden in by_line.items():
        names = listed((entry.line.removeprefix("!") for entry in hidden), most=3)
        finding = Finding(pattern.at, f"`{paths.decode(pattern.text)}` keeps {names} from being committed")
        if _lies_deeper(pattern, scope) or (scope.root and ignores.hides(scope.root, is_folder=True)):
            yield finding._replace(remedy="Remove or narrow this line.")
        else:
            yield finding._replace(fix=IgnoreEdit(own.path, show=tuple(hidden)))


def new_file(agent: Scope) -> IgnoreEdit:
    return IgnoreEdit(gitignore.own_file(agent).path, hide=gitignore.STANDARD)


def _lies_deeper(pattern: Pattern, scope: Scope) -> bool:
    """A line in a nested file wins over anything that the scope's own file could say."""
    return len(paths.folder_of(pattern.at.path)) > len(scope.root)
