"""The secret values anywhere in a project. One that is recognised in one file may stand unmarked in another."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Project
from agentguard.git.folder import FolderSnapshot
from agentguard.git.snapshot import REGULAR, Snapshot
from agentguard.secrets import typed_keys
from agentguard.secrets.scanner import scan

_LOCAL_FILES = (".env", ".env.local", ".mcp.json")  # ignored by git, and the likeliest source of a pasted value


def known_secrets(project: Project) -> dict[str, str]:
    """Each value with its kind, whether or not its file is staged or excluded, or its finding accepted."""
    kinds: dict[str, str] = {}
    for files, path in _every_file(project):
        with suppress(UnreadableError):  # the secret rules report it
            content = files.raw(path)
            kinds |= dict.fromkeys(typed_keys.in_placeholders(content), typed_keys.KIND)
            kinds |= {secret.value: secret.kind for secret in scan(content, path, project.config.secrets_patterns)}
    return kinds


def _every_file(project: Project) -> Iterator[tuple[Snapshot, str]]:
    files = project.files
    yield from ((files, path) for path in files.paths)
    if project.change:
        yield from project.change.replaced()
    if top := _folder_on_disk(files):
        local = {scope.path(name) for scope in (project.scope(""), *project.scopes) for name in _LOCAL_FILES}
        on_disk = FolderSnapshot(top, {path: REGULAR for path in local if _is_plain_file(top, path)})
        yield from ((on_disk, path) for path in on_disk.paths)


def _folder_on_disk(files: Snapshot) -> str:
    if isinstance(files, FolderSnapshot):
        return files.top
    return files.repository.top if files.repository else ""


def _is_plain_file(top: str, path: str) -> bool:
    """No symlink is followed, since it may lead out of the repository."""
    place = os.path.normpath(os.path.join(os.path.realpath(top), path))
    return os.path.isfile(place) and os.path.realpath(place) == place
