"""The MCP servers in a scope. The parsers load only when some file speaks of MCP."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agentguard.engine.inputs import Input
from agentguard.engine.project import Scope, once
from agentguard.features.mcp.analyser.discovery import Package, packages, speaks_of_mcp

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Gap, Listing, Server


class Inquiry(NamedTuple):
    """What `agentguard mcp` adds to a run."""

    expects_a_server: bool = False
    listing: Listing | None = None
    left_out: Sequence[str] = ()  # the codes and prefixes given to --ignore


INQUIRY = Input(Inquiry())


@once
def from_source(scope: Scope) -> tuple[list[Server], list[Gap]]:
    """The servers that were read, and those that could not be."""
    servers: list[Server] = []
    gaps: list[Gap] = []
    for package in packages(scope):
        if speaks_of_mcp(scope.files, package):
            found, missed = _servers_in(scope, package)
            servers.extend(found)
            gaps.extend(missed)
    return servers, gaps


def _servers_in(scope: Scope, package: Package) -> tuple[Sequence[Server], Sequence[Gap]]:
    """Only a commit uses records. A check of a folder, which may be a stranger's, neither reads nor writes one."""
    if change := scope.project.change:
        from agentguard.features.mcp.analyser.lookup import record_of

        record = record_of(change, package, scope.project.config.secrets_patterns)
        return record.servers, record.gaps
    from agentguard.features.mcp.analyser.analysis import analyse

    analysis = analyse(scope.files, package)
    return analysis.servers, analysis.gaps


@once
def survey(scope: Scope) -> tuple[list[Server], list[Gap]]:
    """The same, with what a probe has settled."""
    if listing := scope.project.given(INQUIRY).listing:
        from agentguard.features.mcp.analyser.probed import settled

        return settled(scope, listing, from_source)
    return from_source(scope)
