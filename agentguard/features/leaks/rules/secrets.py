"""Secrets in files, and files that are credentials."""

from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import markers
from agentguard.base.decoding import decode
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, Finding, Former, Location
from agentguard.base.wording import counted
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.leaks.findings import secret_finding
from agentguard.features.leaks.scan import (
    LISTS_EVERY_FILE,
    contents_of,
    is_committed,
    scan_ahead,
    secrets_in,
    was_packed,
)
from agentguard.git.snapshot import SYMLINK, Snapshot
from agentguard.parse import containers
from agentguard.secrets.files import ENVIRONMENT_FILE, credential_by_name
from agentguard.secrets.formats import rotate_at
from agentguard.secrets.scanner import is_test

MCP, MCP_TEMPLATE = ".mcp.json", ".mcp.json.template"
_COMMITTED_EARLIER = {"committed_earlier": True}
_MOST_REMINDERS = 20  # in one file, since a password's fingerprint is slow to make on purpose
_WITHOUT_A_COMMENT = "If it is real, move it to .env or a secret store; if not, run `agentguard allow FINGERPRINT`."


class File(NamedTuple):
    scope: Scope
    path: str


def files(scope: Scope) -> list[File]:
    scan_ahead(scope.project)
    return [File(scope, path) for path in scope.judged]


def mcp_templates(scope: Scope) -> list[File]:
    return [File(scope, path) for path in [scope.path(MCP_TEMPLATE)] if path in scope.judged]


@rule("S-003", "security.secrets.hardcoded", HARD, each=files)
def no_secret_is_hardcoded(file: File) -> Iterator[Finding]:
    """No file holds a secret.

    Anyone who can read the repository, now or from its history, can use the credential. A secret that a commit only
    moves or edits around gets a warning instead.

    Remedy: Move the value to .env or a secret store, and stage the file again. Rotate it if it was ever pushed.
    """
    yield from _confident_findings(file, "Move the value to .env or a secret store")


@rule("S-009", "security.secrets.mcp-template", HARD, each=mcp_templates)
def mcp_template_has_only_placeholders(file: File) -> Iterator[Finding]:
    """.mcp.json.template holds placeholders, not secrets.

    The template is committed so that others can fill it in. A literal value reaches everyone who clones it.

    Remedy: Write ${NAME} in place of the value, and list NAME in .env.example.
    """
    yield from _confident_findings(file, "Write ${NAME} in place of the value")


@rule("SEC-001", "security.files.credential", HARD, each=files, knows_history=True)
def no_credential_file_is_committed(file: File) -> Iterator[Finding]:
    """No credential file is committed.

    Files such as .env, private keys, key stores and a Trinity agent's .mcp.json exist to hold credentials, whatever
    they hold today. Ignoring a file does not unstage it. One that is already in the history gets a warning instead, as
    does a key among tests, or a file in an archive that only its name marks. A symlink is none, and outside Trinity
    neither is a .env that holds only dotenvx or sops ciphertext.

    Remedy: Run `git rm --cached` on the file, which keeps it on disk, and add it to .gitignore.
    """
    scope, path = file
    try:
        by_name = _credential_by_name(scope, scope.files, path)
        kind = by_name or contents_of(scope.project, path).credential
    except UnreadableError:
        return  # S-003 names the file
    if not kind:
        yield from _packed_credential_files(file)
        return
    from shlex import quote

    end_of_options = "-- " if path.startswith("-") else ""
    command = f"git rm --cached {end_of_options}{quote(path)}"
    remedy = f"Run `{command}`, which keeps the file on disk, and add it to .gitignore."
    finding = Finding(Location(path), f"credential file ({kind})", remedy, identity="credential file")
    if line := _plain_among_ciphertext(scope, scope.files, path):
        message, remedy = f"{finding.message}: this value is not encrypted", "Encrypt it, and stage the file again."
        finding = finding._replace(at=Location(path, line), message=message, remedy=remedy)
    if _was_committed(file, bool(by_name)):
        remedy = f"Rotate what it holds, since it is in the history already, then run `{command}`."
        finding = finding._replace(remedy=remedy, severity=SOFT, facts=_COMMITTED_EARLIER)
    elif is_test(path) and kind in ("private key file", "key store"):
        finding = finding._replace(severity=SOFT)
    yield finding


@rule("SEC-002", "security.secrets.possible", SOFT, each=files)
def no_value_looks_like_a_secret(file: File) -> Iterator[Finding]:
    """No value looks as if it could be a secret.

    Weak passwords, expired tokens, keys among tests and random values under a vague name are often harmless, so they
    do not block a commit. Only their author can tell, so a commit hears of one only when it adds it.

    Remedy: If it is real, move it to .env or a secret store; if not, put agentguard:allow in a comment on its line.
    """
    for member, secret in contents_of(file.scope.project, file.path).all_secrets:
        if not secret.confident and not is_committed(file.scope.project, secret):
            remedy = "" if member is None and markers.fits_in(file.path) else _WITHOUT_A_COMMENT
            yield secret_finding(file.path, secret, f"possible {secret.title}", member)._replace(remedy=remedy)


@rule("SEC-003", "security.files.unscanned", SOFT, each=files, knows_history=True)
def no_file_goes_unscanned(file: File) -> Iterator[Finding]:
    """No file hides its content from the secret scan.

    Zip, tar, gzip, bzip2, xz and SQLite files are opened. One that is damaged, encrypted or past a limit, or of another
    kind, could hold a credential unseen. A commit is not told of a PDF, or of a file that it only moves.

    Remedy: Unpack it and run `agentguard check` on the result, or list it under `exclude` in .agentguard.toml.
    """
    project = file.scope.project
    contents = contents_of(project, file.path)
    unread = contents.inside.unread if contents.inside else []
    if project.change and not project.given(LISTS_EVERY_FILE):
        unread = [part for part in unread if part.reason != f"it is {containers.PDF}"]
    if not unread or _is_only_moved(file):
        return
    member, reason = unread[0]
    message = f"{member} not scanned for secrets: {reason}" if member else f"not scanned for secrets: {reason}"
    if len(unread) > 1:
        message += f" (and {counted(len(unread) - 1, 'more part')})"
    identity = f"not scanned for secrets: it is {contents.container}"
    formerly = (Former(f"{identity} or an office document"),) if contents.container == containers.ZIP else ()
    yield Finding(Location(file.path), message, identity=identity, formerly=formerly)


def _is_only_moved(file: File) -> bool:
    """Whether a parent has the same bytes, under a name that the commit removes or with another mode."""
    if not (change := file.scope.project.change):
        return False
    now, before = change.snapshot.entry(file.path), (parent.entry(file.path) for parent in change.parents)
    return bool(change.renamed_from(file.path)) or any(old and now and old.object_id == now.object_id for old in before)


def _packed_credential_files(file: File) -> Iterator[Finding]:
    project = file.scope.project
    inside = contents_of(project, file.path).inside
    for member, kind, is_certain in inside.credentials if inside else ():
        finding = Finding(
            Location(file.path),
            f"credential file ({kind})" + (f" in {member}" if member else ""),
            "Pack the archive again without that file.",
            identity=f"credential file {member}",
            severity=None if is_certain else SOFT,
            facts={"member": member},
        )
        if not was_packed(project, member):
            yield finding
        elif is_certain:
            remedy = "Rotate what it holds, since it is in the history already, then pack the archive again without it."
            yield finding._replace(remedy=remedy, severity=SOFT, facts={**finding.facts, **_COMMITTED_EARLIER})


def _confident_findings(file: File, first_step: str) -> Iterator[Finding]:
    project = file.scope.project
    reminders = []
    for member, secret in contents_of(project, file.path).all_secrets:
        if not secret.confident:
            continue
        finding = secret_finding(file.path, secret, secret.title, member)
        where = f" in {place}" if (place := rotate_at(secret.kind)) else ""
        if is_committed(project, secret):
            remedy = f"Rotate it{where}: it is in the history already. Then take it out of the file."
            message, facts = f"{finding.message}, committed earlier", {**finding.facts, **_COMMITTED_EARLIER}
            reminders.append(finding._replace(message=message, remedy=remedy, severity=SOFT, facts=facts))
        elif project.change:
            yield finding
        else:
            yield finding._replace(remedy=f"{first_step} and, if it was ever pushed, rotate it{where}.")
    if len(reminders) > _MOST_REMINDERS:
        message = (
            f"{reminders[0].message}; the file has {len(reminders):,} such secrets, which `agentguard check` lists"
        )
        reminders = [reminders[0]._replace(message=message)]
    yield from reminders


def _credential_by_name(scope: Scope, files: Snapshot, path: str) -> str:
    kind = "MCP configuration" if scope.is_agent and path == scope.path(MCP) else credential_by_name(path)
    if not kind or files.mode(path) in (None, SYMLINK) or _plain_among_ciphertext(scope, files, path) == 0:
        return ""
    return kind


def _plain_among_ciphertext(scope: Scope, files: Snapshot, path: str) -> int | None:
    """For an encrypted environment file, its first line in the clear, or 0. Trinity cannot decrypt such a file."""
    if scope.is_agent or credential_by_name(path) != ENVIRONMENT_FILE:
        return None
    from agentguard.secrets import encrypted_env

    text = decode(files.raw(path), "replace")
    return encrypted_env.first_plain_line(text) if encrypted_env.has_ciphertext(text) else None


def _was_committed(file: File, by_name: bool) -> bool:
    """A file that becomes a credential by a new name, or by new content, counts as added."""
    scope, path = file
    if not (change := scope.project.change):
        return False
    earlier_names = change.renamed_from(path)
    if by_name:
        return any(_credential_by_name(scope, old, name) for old in change.parents for name in (path, *earlier_names))
    secrets = secrets_in(scope.project, path)
    if secrets:
        return all(is_committed(scope.project, secret) for secret in secrets)
    return bool(earlier_names) or not change.adds(path)
