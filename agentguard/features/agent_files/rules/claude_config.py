"""Settings and MCP files that Claude Code cannot read, or reads past."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, Finding, Location
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.claude_config import ConfigFile, config_files
from agentguard.features.agent_files.layout import MCP, MCP_TEMPLATE, SETTINGS
from agentguard.parse.conflicts import CONFLICT, has_markers
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node, shown
from agentguard.parse.text import Text

_SERVERS = "mcpServers"


def mcp_files(scope: Scope) -> list[ConfigFile]:
    return [file for file in config_files(scope) if file.kind in (MCP, MCP_TEMPLATE)]


@rule("LD-001", "loading.config.json", HARD, each=config_files)
def json_is_valid(file: ConfigFile) -> Iterator[Finding]:
    """Settings and MCP files are valid JSON.

    One comment or trailing comma in .claude/settings.json, .mcp.json or .mcp.json.template loses the whole file,
    with its permission rules, hooks or servers. A plugin's JSON files, an empty settings file and a copy in a folder
    of examples or templates only get a warning.

    Remedy: Mend the JSON at this line. It allows no comments and no trailing commas.
    """
    error, content = file.parsed, file.text.content
    if not isinstance(error, UnreadableError) or _is_valid_once_filled_in(file):
        return
    harmless = layout.is_sample(file.scope, file.path) or (file.kind == SETTINGS and not content.strip())
    yield Finding(
        error.at,
        f"the file does not load: {error.cause}",
        "" if content.strip() else "Write `{}` in it, or delete it.",
        fault=CONFLICT if has_markers(content) else "",
        severity=HARD if file.kind in (SETTINGS, MCP, MCP_TEMPLATE) and not harmless else SOFT,
    )


def _is_valid_once_filled_in(file: ConfigFile) -> bool:
    """Trinity parses a template before it fills in variables. Elsewhere a script does it the other way round."""
    if file.kind != MCP_TEMPLATE or file.scope.is_agent:
        return False
    filled = re.sub(r"\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|\$\w+", "0", file.text.content)
    try:
        return read_json(Text(file.path, filled.encode())).is_mapping
    except UnreadableError:
        return False


@rule("LD-010", "loading.mcp.place", SOFT, each=config_files, claude_only=True)
def servers_are_where_they_load(file: ConfigFile) -> Iterator[Finding]:
    """MCP servers are under mcpServers in the project's .mcp.json.

    Other editors use other keys, and Claude Code passes over them. It also reads no servers from
    .claude/settings.json or .claude/.mcp.json. A plugin may leave the key out.

    Remedy: Put the servers in an object named mcpServers, in the .mcp.json at the top of the project.
    """
    servers = file.root[_SERVERS]
    if file.kind == SETTINGS and servers.fields:
        yield Finding(servers.at, "MCP servers in settings.json are never loaded")
    if file.kind not in (MCP, MCP_TEMPLATE):
        return
    if (
        file.kind == MCP
        and paths.name_of(file.base) == layout.CLAUDE_HOME
        and not layout.is_plugin(file.scope.files, file.base)
    ):
        yield Finding(Location(file.path), "an .mcp.json inside .claude/ is never loaded")
    elif servers.present and not servers.is_mapping:
        yield Finding(servers.at, f"{_SERVERS} is {servers.kind}, not an object of servers by name")
    elif not servers.fields:
        yield from _stray_servers(file)


def _stray_servers(file: ConfigFile) -> Iterator[Finding]:
    # A folder further down may be a plugin without a manifest.
    needs_key = file.base == file.scope.root and not layout.is_plugin(file.scope.files, file.base)
    for key, node in file.root.fields.items():
        if _is_server(node):
            if needs_key:
                yield Finding(node.at, f"the server {shown(key)} is never loaded: it is not under {_SERVERS}")
        elif any(map(_is_server, [*node.fields.values(), *node.items, *node["servers"].fields.values()])):
            yield Finding(node.at, f"servers under {shown(key)} are never loaded: the key must be {_SERVERS}")


def _is_server(node: Node) -> bool:
    return any(node[key].present and not node[key].is_mapping for key in ("command", "url"))


@rule("LD-011", "loading.mcp.transport", SOFT, each=mcp_files, claude_only=True)
def remote_servers_have_a_type(file: ConfigFile) -> Iterator[Finding]:
    """An MCP server with a url has a type.

    Without one Claude Code takes it for a local program, finds no command, and skips it.

    Remedy: Add `"type": "http"` to the server, or `"sse"` or `"ws"` if that is what it speaks.
    """
    is_plugin = layout.is_plugin(file.scope.files, file.base)
    servers = file.root if is_plugin and not file.root[_SERVERS].present else file.root[_SERVERS]
    for name, server in servers.fields.items():
        if server["url"].string and not server["type"].string and not server["command"].present:
            yield Finding(server.at, f"the server {shown(name)} is never loaded: it has a url but no type")


@rule("LD-012", "loading.settings.personal", SOFT, each=scopes)
def personal_settings_stay_out(scope: Scope) -> Iterator[Finding]:
    """.claude/settings.local.json is not committed.

    It overrides the shared settings in every clone, and records each command that one person approved, now and then
    with a credential in it.

    Remedy: Run `git rm --cached` on it, add it to .gitignore, and move what is meant for everyone to settings.json.
    """
    for path in scope.judged:
        if layout.is_at(path, layout.PERSONAL_SETTINGS) and not layout.is_sample(scope, path):
            yield Finding(Location(path), "one person's settings would override the shared ones in every clone")
