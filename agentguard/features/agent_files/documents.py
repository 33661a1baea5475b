"""Every host's instructions, rules, skills, commands and subagents."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentguard.engine.project import Scope
from agentguard.features.agent_files import hosts, layout
from agentguard.features.agent_files.declaration import Document, Host
from agentguard.features.agent_files.places import base_of


class HostDocument(NamedTuple):
    path: str
    host: Host
    declared: Document
    base: str  # the project that it belongs to


def documents_at(scope: Scope, candidates: Iterable[str]) -> Iterator[HostDocument]:
    """One for each host that would load the path, whether or not the repository uses it. Fixtures are left out."""
    for path in candidates:
        if (found := list(readers_of(path))) and not layout.is_fixture(scope, path) and scope.files.is_file(path):
            yield from found


def readers_of(path: str) -> Iterator[HostDocument]:
    for host in hosts.every():
        for document in host.documents:
            if (base := base_of(path, document.pattern)) is not None:
                yield HostDocument(path, host, document, base)
                break
