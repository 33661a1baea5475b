"""A host's records of its sessions. Its credential stores are credential files, which SEC-001 blocks."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import SOFT, Finding, IgnoreEdit, IgnoreEntry, Location
from agentguard.base.wording import counted
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files import hosts, layout
from agentguard.features.agent_files.places import base_of


def files_in_hidden_folders(scope: Scope) -> list[tuple[Scope, list[str]]]:
    found = [path for path in scope.judged if "/." in f"/{paths.folder_of(path)}"]
    return [(scope, found)] if found else []


@rule("RK-013", "risks.files.transcript", SOFT, each=files_in_hidden_folders)
def no_transcript_is_committed(subject: tuple[Scope, list[str]]) -> Iterator[Finding]:
    """No transcript or session database of a coding agent is committed.

    It holds all that was typed, and every file and command output that the agent saw, secrets and customers' data
    included. Such files reach a repository with dotfiles, or when a container's home is the project's folder.

    Remedy: Run `agentguard fix` to ignore them, and `git rm --cached` on those that are staged or committed.
    """
    scope, candidates = subject
    for host in hosts.every():
        for pattern in host.transcripts:
            by_base: dict[str, list[str]] = {}
            for path in candidates:
                if (base := base_of(path, pattern)) is not None and not layout.is_fixture(scope, path):
                    by_base.setdefault(base, []).append(path)
            yield from (
                _finding(scope, host.title, paths.join(base, pattern), found) for base, found in by_base.items()
            )


def _finding(scope: Scope, title: str, pattern: str, found: list[str]) -> Finding:
    """One for all the files of a kind, since there can be thousands."""
    from shlex import quote

    folder, many, _ = pattern.partition("**/")
    place = folder if many else pattern
    others = f", as do {counted(len(found) - 1, 'more file')} like it" if len(found) > 1 else ""
    unstage = f"git rm -r --cached -- {quote(place + '*' * ('*' in place and place.endswith('/')))}"
    finding = Finding(Location(found[0]), f"this file records sessions of {title}{others}", identity=pattern)
    if scope.files.ignores.hides(found[0]):
        return finding._replace(remedy=f"Run `{unstage}`, which keeps the files on disk.")
    line = "/" + paths.below(place, scope.root) + ("*" if place.endswith((".db", ".sqlite")) else "")  # with its log
    entry = IgnoreEntry(line, paths.below(found[0], scope.root))
    remedy = f"Run `agentguard fix` to ignore {line}, then `{unstage}`, which keeps the files on disk."
    return finding._replace(remedy=remedy, fix=IgnoreEdit(scope.path(".gitignore"), hide=(entry,)))
