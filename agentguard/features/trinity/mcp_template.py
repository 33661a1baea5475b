"""A Trinity agent's .mcp.json.template: its servers, and the variables that they ask for."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentguard.base.errors import DoesNotLoad, Skip, UnreadableError
from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.layout import MCP_TEMPLATE
from agentguard.features.trinity.manifest import agents
from agentguard.parse.json_file import read_json_object
from agentguard.parse.nodes import Node
from agentguard.parse.text import read_text

PLATFORM_SERVER = "trinity"  # Trinity adds it to every agent
REFERENCE = r"\$\{([A-Za-z_][A-Za-z0-9_]*+)(:-(?:(?!\$\{)[^}])*+)?\}"


class Reference(NamedTuple):
    name: str
    at: Location
    has_default: bool
    server: str


@once
def template_servers(scope: Scope) -> Mapping[str, Node]:
    """Skips when the file is absent or broken, so that a broken one fails only once."""
    agents(scope)
    try:
        if (text := read_text(scope.files, scope.path(MCP_TEMPLATE))) is None:
            raise Skip(f"no {MCP_TEMPLATE}")
        return read_json_object(text)["mcpServers"].fields
    except UnreadableError:
        raise DoesNotLoad(scope.path(MCP_TEMPLATE), f"{MCP_TEMPLATE} is not valid JSON (LD-001)") from None


@once
def references(scope: Scope) -> list[Reference]:
    """Each `${NAME}` and `${NAME:-default}` in a server, in the order of the file."""
    return [
        Reference(found[1], node.at, bool(found[2]), name)
        for name, server in template_servers(scope).items()
        for node in _scalars(server)
        for found in re.finditer(REFERENCE, node.text)
    ]


def _scalars(node: Node) -> Iterator[Node]:
    if node.text:
        yield node
    for child in (*node.items, *node.fields.values()):
        yield from _scalars(child)
