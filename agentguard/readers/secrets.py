"""The secrets in a project's files. Each file is scanned once, however many rules ask."""

from agentguard.errors import UnreadableError
from agentguard.project import Project, once
from agentguard.secrets.scanner import Secret, scan


@once
def _scanned(_project: Project) -> dict[str, list[Secret]]:
    return {}


def secrets_in(project: Project, path: str) -> list[Secret]:
    """The secrets in one file, less those on a line with an allow marker. May raise UnreadableError."""
    scanned = _scanned(project)
    if path not in scanned:
        found = scan(project.files.raw(path), path, project.config.secrets_patterns)
        scanned[path] = [secret for secret in found if not secret.allowed]
    return scanned[path]


def is_committed(project: Project, secret: Secret) -> bool:
    """Whether the commit under judgement only moves this secret, or edits around it."""
    return secret.value in _committed_values(project)


@once
def _committed_values(project: Project) -> set[str]:
    values: set[str] = set()
    for parent, path in project.change.replaced() if project.change else ():
        try:
            values.update(secret.value for secret in scan(parent.raw(path), path, project.config.secrets_patterns))
        except UnreadableError:
            continue  # then the secret counts as new, which is the safe side
    return values
