"""The secrets in a project's files. Each file is read and scanned once, however many rules ask."""

from typing import TYPE_CHECKING

from agentguard.base import markers
from agentguard.base.errors import UnreadableError
from agentguard.engine.inputs import Input
from agentguard.engine.project import Project, once
from agentguard.parse import containers
from agentguard.parse.text import marked_lines
from agentguard.secrets import files
from agentguard.secrets.keywords import BULK_BYTES, keywords
from agentguard.secrets.scanner import Secret, scan

if TYPE_CHECKING:
    from agentguard.features.leaks.packed import Inside

LISTS_EVERY_FILE = Input(False)  # that could not be scanned, even when commits are judged
_WORTH_A_SECOND_PROCESS = 200  # files


class Contents:
    """Not a NamedTuple, which would compile the quoted annotation on every commit."""

    def __init__(
        self, secrets: list[Secret], credential: str = "", container: str = "", inside: "Inside | None" = None
    ) -> None:
        self.secrets = secrets  # on the file's own lines, so none for a container
        self.credential = credential  # the kind of credential file that its content makes it
        self.container = container  # the kind of archive that it is
        self.inside = inside  # what a container holds

    @property
    def all_secrets(self) -> list[tuple[str | None, Secret]]:
        """Each secret, after the name of the member that holds it, or None in a plain file."""
        return list(self.inside.secrets) if self.inside else [(None, secret) for secret in self.secrets]


def secrets_in(project: Project, path: str) -> list[Secret]:
    """The secrets on one file's lines. May raise UnreadableError."""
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

    keywords().expect(BULK_BYTES + 1)  # once, for both processes
    project.files.close()  # two processes cannot share one pipe to git
    results = on_two_cores(attempt, project.judged, project.files.close)
    _scanned(project).update({path: contents for path, contents in results.items() if contents})


def is_committed(project: Project, secret: Secret) -> bool:
    """Whether the commit only moves this secret, or edits around it."""
    return secret.value in _committed_values(project)


def was_packed(project: Project, member: str) -> bool:
    """Whether an archive that the commit edits or moves already had a credential file of this name."""
    insides = (contents.inside for contents in _replaced(project) if contents.inside)
    return any(credential.member == member for inside in insides for credential in inside.credentials)


@once
def _scanned(_project: Project) -> dict[str, Contents]:
    return {}


def _read(project: Project, path: str) -> Contents:
    content = project.files.raw(path)
    if container := containers.kind_of(content):
        return _read_container(project, path, content, container)
    secrets = scan(content, path, project.config.secrets_patterns)
    credential = files.credential_by_content(path, content)
    keys = [secret for secret in secrets if secret.kind == "private-key" and secret.confident]
    if keys and files.is_key_file(content) and not all(_is_marked(project, path, key) for key in keys):
        credential = "private key file"
    return Contents(secrets, credential)


def _read_container(project: Project, path: str, content: bytes, container: str) -> Contents:
    from agentguard.features.leaks.packed import look_inside

    return Contents([], container=container, inside=look_inside(content, path, project.config.secrets_patterns))


def _is_marked(project: Project, path: str, secret: Secret) -> bool:
    lines = marked_lines(project.files, path) if project.honours_excuses else []
    return bool(markers.excusing(path, lines, secret.line, is_secret=True))


@once
def _committed_values(project: Project) -> set[str]:
    return {secret.value for contents in _replaced(project) for _, secret in contents.all_secrets}


@once
def _replaced(project: Project) -> list[Contents]:
    """The earlier version of each file that the commit edits, moves or deletes."""
    versions = []
    for parent, path in project.change.replaced() if project.change else ():
        try:
            content = parent.raw(path)
        except UnreadableError:
            continue  # then its secrets count as new, which is the safe side
        if container := containers.kind_of(content):
            versions.append(_read_container(project, path, content, container))
        else:
            versions.append(Contents(scan(content, path, project.config.secrets_patterns)))
    return versions
