"""The secrets in a project's files. Each file is read and scanned once, however many rules ask."""

from typing import NamedTuple

from agentguard.base import markers
from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Project, once
from agentguard.parse.text import marked_lines
from agentguard.secrets import files
from agentguard.secrets.scanner import Secret, scan

_WORTH_A_SECOND_PROCESS = 200  # files


class Contents(NamedTuple):
    secrets: list[Secret]
    credential: str = ""  # the kind of credential file that its content makes it
    container: str = ""  # the kind of archive that it is


def secrets_in(project: Project, path: str) -> list[Secret]:
    """The secrets in one file. May raise UnreadableError."""
    return contents_of(project, path).secrets


def contents_of(project: Project, path: str) -> Contents:
    scanned = _scanned(project)
    if path not in scanned:
        scanned[path] = _read(project, path)
    return scanned[path]


@once
def scan_ahead(project: Project) -> None:
    """Scan the files on two cores, if there are many. A file that cannot be read is left for a rule to report."""
    if len(project.judged) < _WORTH_A_SECOND_PROCESS:
        return
    from agentguard.secrets.parallel import on_two_cores

    def attempt(path: str) -> Contents | None:
        try:
            return _read(project, path)
        except UnreadableError:
            return None

    project.files.close()  # two processes cannot share one pipe to git
    results = on_two_cores(attempt, project.judged, project.files.close)
    _scanned(project).update({path: contents for path, contents in results.items() if contents})


def is_committed(project: Project, secret: Secret) -> bool:
    """Whether the commit only moves this secret, or edits around it."""
    return secret.value in _committed_values(project)


@once
def _scanned(_project: Project) -> dict[str, Contents]:
    return {}


def _read(project: Project, path: str) -> Contents:
    content = project.files.raw(path)
    secrets = scan(content, path, project.config.secrets_patterns)
    credential = files.credential_by_content(path, content)
    keys = [secret for secret in secrets if secret.kind == "private-key" and secret.confident]
    if keys and files.is_key_file(content) and not all(_is_marked(project, path, key) for key in keys):
        credential = "private key file"
    return Contents(secrets, credential, files.container(content))


def _is_marked(project: Project, path: str, secret: Secret) -> bool:
    lines = marked_lines(project.files, path) if project.honours_excuses else []
    return bool(markers.excusing(path, lines, secret.line, is_secret=True))


@once
def _committed_values(project: Project) -> set[str]:
    values: set[str] = set()
    for parent, path in project.change.replaced() if project.change else ():
        try:
            values.update(secret.value for secret in scan(parent.raw(path), path, project.config.secrets_patterns))
        except UnreadableError:
            continue  # then the secret counts as new, which is the safe side
    return values
