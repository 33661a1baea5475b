"""The MCP servers of Claude Code, in .mcp.json or in a plugin."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import Servers
from agentguard.features.agent_files.hosts._common import OTHER_TRANSPORTS
from agentguard.features.agent_files.shapes import (
    MAPPING,
    NUMBER,
    TEXT,
    VARIABLES,
    WORDS,
    Fault,
    Field,
    Matching,
    Record,
    Shape,
    Tagged,
)

SERVERS = Servers(
    "mcpServers",
    variable_remedy="Write ${NAME}.",
    unexpanded=r"\$\{ (?: (?:env|input):\w | workspaceFolder ) | \{env:\w | (?: ^ | Bearer\ ) \$[A-Z_][A-Z0-9_]*$",
    needs_args=True,
)
_RESERVED_NAMES = ("workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser")

_LOCAL = Record(
    {"command": Matching(".+", "name a program"), "args": WORDS, "env": VARIABLES, "timeout": NUMBER},
    required="command",
    meant={"environment": "env"},
)
_REMOTE = Record(
    {"url": TEXT, "headers": VARIABLES, "oauth": MAPPING, "timeout": NUMBER},
    required="url",
    meant={"httpUrl": "url", "serverUrl": "url", "http_headers": "headers"},
)
_BY_TYPE = Tagged(
    {"stdio": _LOCAL, **dict.fromkeys(("http", "streamable-http", "sse", "ws"), _REMOTE)}, "stdio", OTHER_TRANSPORTS
)


class _Server(Shape):
    def faults(self, field: Field) -> Iterator[Fault]:
        server = field.node
        if server["url"].string and not server["type"].string and not server["command"].present:
            yield Fault(field, "has a url but no type", 'Add `"type": "http"`, or `"sse"` if that is what it speaks.')
        elif field.keys and field.keys[-1] in _RESERVED_NAMES:
            yield Fault(field, "has a name that is reserved", "Give the server another name.")
        elif not (server.string is not None and str(field.keys[-1]).startswith(("_", "/", "$"))):  # a comment
            yield from _BY_TYPE.faults(field)


SERVER = _Server()
