"""Every host's instructions, rules, skills, commands and subagents."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import hosts, layout
from agentguard.features.agent_files.declaration import Document, Host
from agentguard.features.agent_files.places import base_of, hosts_in_use
from agentguard.git.snapshot import SYMLINK, Snapshot


class HostDocument(NamedTuple):
    path: str
    host: Host
    declared: Document
    base: str  # the project that it belongs to


def documents_at(scope: Scope, candidates: Iterable[str]) -> Iterator[HostDocument]:
    """One for each host that would load the path, whether or not the repository uses it. Fixtures are left out."""
    for path in candidates:
        found = list(readers_of(scope.files, path))
        if found and not layout.is_fixture(scope, path) and scope.files.is_file(path):
            yield from found


def readers_of(files: Snapshot, path: str) -> Iterator[HostDocument]:
    for host in hosts.every():
        for document in host.documents:
            base = base_of(path, document.pattern)
            if base is not None and (not document.beside or files.mode(paths.join(base, document.beside))):
                yield HostDocument(path, host, document, base)
                break


@once
def in_use(scope: Scope) -> list[HostDocument]:
    """Those to check, for the hosts that the repository uses. A link gives way to the file that it leads to."""
    names = [path for path in scope.judged if layout.may_be_a_hosts(path) or "agents/" in path]
    names += [name for link in names for name in _through_link(scope, link)]
    found: dict[tuple[str, str], HostDocument] = {}
    for document in documents_at(scope, names):
        real = scope.files.resolve(document.path)
        if real and document.host in hosts_in_use(scope, document.base):
            found.setdefault((real, document.host.name), document._replace(path=real))
    return list(found.values())


def _through_link(scope: Scope, link: str) -> list[str]:
    """The names that a link to a folder gives to the files in it."""
    target = scope.files.resolve(link) if scope.files.mode(link) == SYMLINK else None
    change = scope.project.change
    inside = scope.files.under(target) if target else []
    if change and link not in change.paths:
        inside = [path for path in inside if path in change.paths]
    return [paths.join(link, paths.below(path, target or "")) for path in inside]
