"""The secret values anywhere in a project. One that is recognised in one file may stand unmarked in another."""

from collections.abc import Iterator
from contextlib import suppress

from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Project
from agentguard.features.trinity.local_files import local_files
from agentguard.git.snapshot import Snapshot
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
    scopes = (project.scope(""), *project.scopes)
    on_disk = local_files(files, {scope.path(name) for scope in scopes for name in _LOCAL_FILES})
    yield from ((on_disk, path) for path in on_disk.paths)
