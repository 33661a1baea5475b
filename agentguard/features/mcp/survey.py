"""The MCP servers in a scope. The parsers load only when some file speaks of MCP."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agentguard.engine.inputs import Input
from agentguard.engine.project import Scope, once
from agentguard.features.mcp.analyser.discovery import packages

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
        from agentguard.features.mcp.analyser.analysis import analyse

        found, missed = analyse(scope.files, package)
        servers.extend(found)
        gaps.extend(missed)
    return servers, gaps


@once
def survey(scope: Scope) -> tuple[list[Server], list[Gap]]:
    """The same, with what a probe has settled."""
    if listing := scope.project.given(INQUIRY).listing:
        from agentguard.features.mcp.analyser.probed import settled

        return settled(scope, listing, from_source)
    return from_source(scope)
