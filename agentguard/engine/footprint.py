"""Which rules a commit can affect, so that the others need not be loaded.

A rule's findings change only if a file that it reads changes, under any of that file's names, or if a path that it
looks up comes, goes or changes its mode. A few changes alter how every file is read, and then every rule runs.
"""

from typing import NamedTuple

from agentguard.base import paths
from agentguard.engine.project import Project
from agentguard.git import ignore
from agentguard.git.change import Change
from agentguard.git.snapshot import SUBMODULE, SYMLINK, Snapshot


class Reads(NamedTuple):
    """What a module of rules reads, as the endings of paths, separated by spaces. One `*` stands for any text."""

    files: str = ""  # their content matters
    looks_up: str = ""  # only their presence and mode matter; `*` if a file can name any path, as a hook does
    anything_beside: str = ""  # in a repository that has one of these files, it may read any other


class Footprint(NamedTuple):
    files: Snapshot
    names: frozenset[str]  # the changed paths, and their names through symlinks
    reshaped: frozenset[str]  # those that are added or deleted, or change their mode

    def affects(self, reads: Reads) -> bool:
        return (
            _any_match(reads.files, self.names)
            or _any_match(reads.looks_up, self.reshaped)
            or any(name in self.names or self.files.is_file(name) for name in reads.anything_beside.split())
        )


def _any_match(patterns: str, names: frozenset[str]) -> bool:
    split = (pattern.rpartition("*") for pattern in patterns.split())
    return any(name.endswith(end) and part in name for part, _, end in split for name in names)


def footprint(project: Project) -> Footprint | None:
    """What the commit can affect, or None if that is anything."""
    change = project.change
    if not change or not change.aliases.complete:
        return None
    names = change.paths | change.aliases.names
    # The manifest picks the profile and the runtime, and any rule may ask whether a path is ignored.
    if any(paths.name_of(name) in (project.profile.manifest, ignore.FILE_NAME) for name in names):
        return None
    modes = {path: _modes(change, path) for path in change.paths}
    reshaped = frozenset(path for path in change.paths if len(modes[path]) > 1)
    if any(SYMLINK in modes[path] for path in change.paths) or any(SUBMODULE in modes[path] for path in reshaped):
        return None  # any name may now lead elsewhere
    if reshaped and _changes_an_agent_status(project, names):
        return None
    return Footprint(change.snapshot, names, reshaped | change.aliases.names if reshaped else reshaped)


def _modes(change: Change, path: str) -> set[str | None]:
    return {files.mode(path) for files in (change.snapshot, *change.parents)}


def _changes_an_agent_status(project: Project, names: frozenset[str]) -> bool:
    """A CLAUDE.md that comes or goes can decide whether the template.yaml beside it is an agent's."""
    folders = {folder for name in names for folder in paths.enclosing(name)}
    return any(project.is_agent(folder) != parent.is_agent(folder) for folder in folders for parent in project.parents)
