"""Secrets in files, and files that are credentials."""

from collections.abc import Iterator
from typing import NamedTuple

from agentguard import paths
from agentguard.model import HARD, SOFT, Finding, Location
from agentguard.project import Scope
from agentguard.readers.secrets import is_committed, secrets_in
from agentguard.rules.declare import rule

_CREDENTIAL_NAMES = frozenset({".env", ".env.local", ".git-credentials", ".pgpass", ".credentials.json"})
_KEY_NAMES = frozenset({"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"})


class File(NamedTuple):
    scope: Scope
    path: str


def files(scope: Scope) -> list[File]:
    return [File(scope, path) for path in scope.judged]


def mcp_templates(scope: Scope) -> list[File]:
    return [file for file in files(scope) if file.path == scope.path(".mcp.json.template")]


@rule("S-003", "security.secrets.hardcoded", HARD, each=files)
def no_secret_is_hardcoded(file: File) -> Iterator[Finding]:
    """No file holds a secret.

    Anyone who can read the repository, now or from its history, can use the credential. A secret that a commit only
    moves or edits around gets a warning instead.

    Remedy: Move the value to .env or a secret store, and stage the file again. Rotate it if it was ever pushed.
    """
    yield from _secret_findings(file)


@rule("S-009", "security.secrets.mcp-template", HARD, each=mcp_templates)
def mcp_template_has_only_placeholders(file: File) -> Iterator[Finding]:
    """.mcp.json.template holds placeholders, not secrets.

    The template is committed so that others can fill it in. A literal value reaches everyone who clones it.

    Remedy: Write ${NAME} in place of the value, and list NAME in .env.example.
    """
    yield from _secret_findings(file)


def _secret_findings(file: File) -> Iterator[Finding]:
    project = file.scope.project
    for secret in secrets_in(project, file.path):
        at = Location(file.path, secret.line)
        finding = Finding(at, secret.name, identity=secret.value, fault=f"secret {at.line}", redaction=secret.kind)
        if is_committed(project, secret):
            remedy = "Rotate it: it is in the history already. Then take it out of the file."
            finding = finding._replace(message=f"{secret.name}, committed earlier", remedy=remedy, severity=SOFT)
        yield finding


@rule("SEC-001", "security.files.credential", HARD, each=files)
def no_credential_file_is_committed(file: File) -> Iterator[Finding]:
    """No credential file is committed.

    Files such as .env, private keys and a Trinity agent's .mcp.json exist to hold credentials, whatever they hold
    today. Ignoring a file does not unstage it. One that is already in the history gets a warning instead.

    Remedy: Run `git rm --cached` on the file, which keeps it on disk, and add it to .gitignore.
    """
    if not _is_credential_file(file.scope, file.path):
        return
    change = file.scope.project.change
    old = change and (
        not change.adds(file.path)
        or any(_is_credential_file(file.scope, was) for was in change.renamed_from(file.path))
    )
    yield Finding(Location(file.path), "credential file", severity=SOFT if old else None)


def _is_credential_file(scope: Scope, path: str) -> bool:
    name = paths.name_of(path)
    return name in _CREDENTIAL_NAMES or name in _KEY_NAMES or (scope.is_agent and path == scope.path(".mcp.json"))
