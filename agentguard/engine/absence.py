"""Where a file is, when it is not where it should be."""

import os

from agentguard.base import paths
from agentguard.engine.project import Scope
from agentguard.git.snapshot import Snapshot

_SPELLINGS = ((".yaml", ".yml"), (".md", ".markdown", ".md.txt"), (".example", ".sample", ".template", ".dist"))


def on_disk_only(files: Snapshot, path: str) -> str:
    """Why a file that is in the work tree is not among those checked, or nothing if it is not there either."""
    repository = files.repository
    if not repository or files.revision or files.mode(path) or not _is_on_disk(repository.top, path):
        return ""
    pattern = files.ignores.hidden_by(path)
    return f"is on disk, but {pattern.at} ignores it" if pattern else "is on disk, but not added to git"


def misspelt(files: Snapshot, path: str) -> str:
    """A file in the same folder whose name differs only in case, or in how its ending is spelt."""
    folder, name = paths.folder_of(path), paths.name_of(path)
    stem, dot, ending = name.partition(".")
    names = [name.lower(), name.upper(), name.capitalize(), stem.upper() + dot + ending.lower()]
    for endings in _SPELLINGS:
        if used := next((ending for ending in endings if name.endswith(ending)), ""):
            names += [name.removesuffix(used) + other for other in endings]
    others = (paths.join(folder, other) for other in names if other != name)
    return next(filter(files.mode, others), "")


def namesakes(files: Snapshot, path: str) -> list[str]:
    """The files of the same name in other folders, the most similar path first."""
    wanted = set(path.lower().split("/"))
    found = (other for other in files.named(paths.name_of(path)) if other != path and "node_modules/" not in other)
    return sorted(found, key=lambda other: len(wanted.symmetric_difference(other.lower().split("/"))))


def whereabouts(scope: Scope, path: str) -> str:
    """What to add to a message that says that a file is missing.

    A namesake counts only one folder down and in the same agent. Further off, it is likely to have a job of its own.
    """
    files, folder = scope.files, paths.folder_of(path)
    if why := on_disk_only(files, path):
        return f" (it {why})"
    below = (other for other in scope.named(paths.name_of(path)) if paths.folder_of(paths.folder_of(other)) == folder)
    other = misspelt(files, path) or next(below, "")
    return f" (there is {paths.seen_from(scope.project.base, other)})" if other else ""


def _is_on_disk(top: str, path: str) -> bool:
    """By its exact name, which a file system that ignores case would not test."""
    try:
        return paths.name_of(path) in os.listdir(os.path.join(top, paths.folder_of(path)))
    except (OSError, ValueError):
        return False
