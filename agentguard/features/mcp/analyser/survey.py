"""The MCP servers in a scope. The parsers load only when some file speaks of MCP."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentguard.engine.project import Project, Scope, once
from agentguard.features.mcp.analyser.discovery import packages

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.picture import Gap, Listing, Server


class Inquiry:
    """What `agentguard mcp` adds to a run."""

    def __init__(self) -> None:
        self.expects_a_server = False
        self.listing: Listing | None = None
        self.left_out: list[str] = []  # the codes and prefixes given to --ignore


@once
def inquiry(_project: Project) -> Inquiry:
    return Inquiry()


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
    if listing := inquiry(scope.project).listing:
        from agentguard.features.mcp.analyser.probed import settled

        return settled(scope, listing, from_source)
    return from_source(scope)
