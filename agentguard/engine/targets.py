"""From what a user names to the project that is judged."""

import os

from agentguard.base.errors import UsageError
from agentguard.engine.project import Project
from agentguard.git.change import committed_change, staged_change
from agentguard.git.folder import FolderSnapshot, plain_folder, work_tree
from agentguard.git.repository import Repository, is_git_folder, nearest_work_tree
from agentguard.git.stored import CommitSnapshot


def on_disk(target: str, profile: str = "") -> Project:
    """What would be committed from a folder or file. Inside a repository, its config and .gitignore files apply."""
    files, focus = disk_snapshot(target, as_stored=True)
    return Project(files, focus=focus, profile=profile)


def disk_snapshot(target: str, as_stored: bool = False) -> tuple[FolderSnapshot, str]:
    """The snapshot around a target, and the target's path in it."""
    folder, file_name = _split(target)
    if is_git_folder(folder) and not file_name:
        raise UsageError(f"{folder} is not in a git work tree")
    if nearest_work_tree(folder) and (repository := _repository_around(folder)):
        focus = _focus(repository, target)
        files = work_tree(repository, focus, as_stored=as_stored)
        if not focus or files.mode(focus) or files.under(focus):  # otherwise the repository ignores the target
            return files, focus
    return plain_folder(folder, [file_name] if file_name else []), file_name


def in_index(target: str, profile: str = "") -> Project:
    repository = repository_of(target)
    return Project(staged_change(repository).snapshot, focus=_focus(repository, target), profile=profile)


def as_staged_change(target: str, profile: str = "") -> Project:
    """What the hook would judge."""
    repository = repository_of(target)
    change = staged_change(repository)
    return Project(change.snapshot, change, _focus(repository, target), profile)


def staged(target: str, profile: str = "") -> Project:
    """The staged change or, where there is none and no commit is being made, every file in the index."""
    project = as_staged_change(target, profile)
    if (project.change and project.change.paths) or "GIT_INDEX_FILE" in os.environ:
        return project
    return Project(project.files, focus=project.focus, profile=profile)


def at_revision(target: str, revision: str, profile: str = "") -> Project:
    """An empty `revision` means HEAD, or no files where HEAD has no commit yet."""
    repository = repository_of(target, or_bare=True)
    files = CommitSnapshot(repository, repository.commit(revision) if revision else repository.head)
    return Project(files, focus=_focus(repository, target), profile=profile)


def in_range(target: str, start: str, end: str, profile: str = "") -> Project:
    """The net change of a range, to be judged like one commit."""
    repository = repository_of(target, or_bare=True)
    change = committed_change(repository, start and repository.commit(start), repository.commit(end))
    return Project(change.snapshot, change, _focus(repository, target), profile)


def repository_of(target: str, or_bare: bool = False) -> Repository:
    """Inside a hook, git's variables describe the current repository and no other."""
    folder = _split(target)[0]
    is_current = nearest_work_tree(folder) == nearest_work_tree(os.path.realpath(".")) and not is_git_folder(folder)
    return Repository(folder, is_current, or_bare)


def _repository_around(folder: str) -> Repository | None:
    try:
        return repository_of(folder)
    except UsageError as error:
        if "is not in a git" in str(error):  # a stray .git, as in a copied submodule
            return None
        raise


def _split(target: str) -> tuple[str, str]:
    """The real folder, and the file's name if the target is a file."""
    if os.path.isdir(target):
        return os.path.realpath(target), ""
    if not os.path.lexists(target):
        raise UsageError(f"{target}: no such file or folder")
    folder, name = os.path.split(os.path.abspath(target))
    return os.path.realpath(folder), name


def _focus(repository: Repository, target: str) -> str:
    relative = os.path.relpath(os.path.join(*_split(target)), repository.top).replace(os.sep, "/")
    return "" if relative == "." else relative
