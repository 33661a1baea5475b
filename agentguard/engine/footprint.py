"""Which rules a commit can affect, so that the others need not be loaded.

A rule's findings change only if a file that it reads changes, under any of that file's names, or if a path that it
looks up comes, goes or changes its mode. A few changes alter how every file is read, and then every rule runs.
"""

from typing import NamedTuple

from agentguard.base import paths
from agentguard.engine.feature import Reads
from agentguard.engine.project import Project, Scope
from agentguard.git import ignore
from agentguard.git.change import Change
from agentguard.git.snapshot import EXECUTABLE, SUBMODULE, SYMLINK, Snapshot


class Footprint(NamedTuple):
    files: Snapshot
    names: frozenset[str]  # the changed paths, and their names through symlinks
    reshaped: frozenset[str]  # those that are added or deleted, or change their mode
    scopes: list[Scope]

    def affects(self, reads: Reads) -> bool:
        return (
            _any_match(reads.content, self.names)
            or _any_match(reads.presence, self.reshaped)
            or any(name in self.names or self.files.is_file(name) for name in reads.anything_beside)
            or (reads.executables and any(self.files.mode(name) == EXECUTABLE for name in self.names))
            or (reads.when is not None and any(map(reads.when, self.scopes)))
        )


def _any_match(patterns: tuple[str, ...], names: frozenset[str]) -> bool:
    for pattern in patterns:
        part, _, ending = pattern.rpartition("*")
        if any(name.endswith(ending) and part in name for name in names):
            return True
    return False


def footprint(project: Project) -> Footprint | None:
    """What the commit can affect, or None if that is anything."""
    change = project.change
    if not change or not change.aliases.complete:
        return None
    names = change.names
    # The manifest picks the profile and the runtime, and any rule may ask whether a path is ignored.
    if any(paths.name_of(name) in (project.profile.manifest, ignore.FILE_NAME) for name in names):
        return None
    modes = {path: _modes(change, path) for path in change.paths}
    reshaped = frozenset(path for path in change.paths if len(modes[path]) > 1)
    if any(SYMLINK in modes[path] for path in change.paths) or any(SUBMODULE in modes[path] for path in reshaped):
        return None  # any name may now lead elsewhere
    if reshaped and _changes_an_agent_status(project, names):
        return None
    reshaped = reshaped | change.aliases.names if reshaped else reshaped
    return Footprint(change.snapshot, names, reshaped, project.scopes)


def _modes(change: Change, path: str) -> set[str | None]:
    return {files.mode(path) for files in (change.snapshot, *change.parents)}


def _changes_an_agent_status(project: Project, names: frozenset[str]) -> bool:
    """A CLAUDE.md that comes or goes can decide whether the template.yaml beside it is an agent's."""
    folders = {folder for name in names for folder in paths.enclosing(name)}
    return any(project.is_agent(folder) != parent.is_agent(folder) for folder in folders for parent in project.parents)
