"""MCP servers that a host never loads, or cannot start."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import SOFT, Finding, Location
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.configs import ConfigFile, config_files, looks_like_a_server
from agentguard.features.agent_files.declaration import Servers
from agentguard.features.agent_files.findings import RUN_FIX, config_findings, key_edit
from agentguard.features.agent_files.servers import Server, servers_of
from agentguard.features.agent_files.shapes import Topic
from agentguard.parse.nodes import Node, shown

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp")  # of one host or another
_COMMAND_WITH_ARGUMENTS = r"""
    [\w.-]+ \ + \S       # a program on PATH, whose name has no space
  | .* \ --? [a-z]       # or any program, and an option
"""


def mcp_files(scope: Scope) -> list[ConfigFile]:
    return [file for file in config_files(scope) if file.config.servers]


@rule("LD-010", "loading.mcp.place", SOFT, each=config_files)
def servers_are_where_they_load(file: ConfigFile) -> Iterator[Finding]:
    """MCP servers are in the file, and under the key, where their host looks.

    The key is `mcpServers` for most hosts, `servers` for VS Code, `mcp_servers` for Codex and `mcp` for OpenCode, and
    each passes over the others. Claude Code reads no servers from .claude/settings.json or .claude/.mcp.json. A plugin
    may leave the key out.

    Remedy: Put the servers in a mapping under the host's own key.
    """
    root, declared = file.root, file.config.servers
    remedy = f"Move them to {layout.MCP}, at the top of the project."
    if file.config.pattern == layout.SETTINGS and root["mcpServers"].fields:
        yield _lost(file, root["mcpServers"].at, "MCP servers in settings.json are never loaded", remedy)
    elif _is_inside_claudes_folder(file):
        yield _lost(file, Location(file.path), "an .mcp.json inside .claude/ is never loaded", remedy)
    elif declared and file.config.pattern != layout.PLUGIN_MANIFEST:
        reported = {fault.field.keys for fault in file.faults}
        for key, node in root.fields.items():
            if (key,) not in reported:
                yield from _misplaced(file, declared, key, node)


def _is_inside_claudes_folder(file: ConfigFile) -> bool:
    is_there = file.config.pattern == layout.MCP and paths.name_of(file.base) == layout.CLAUDE_HOME
    return is_there and not file.config.is_plugin


def _misplaced(file: ConfigFile, declared: Servers, key: str, node: Node) -> Iterator[Finding]:
    loaded = file.root[declared.key].fields
    holds_only_servers = "mcp" in paths.name_of(file.config.pattern)
    if key == declared.key:
        if not node.is_mapping:
            yield _lost(file, node.at, f"{key} is {node.kind}, not an object of servers by name")
    elif holds_only_servers and loaded:
        return  # a second key is for another host
    elif holds_only_servers and looks_like_a_server(node):
        # A .mcp.json further down may be that of a plugin without a manifest.
        if not declared.may_be_bare and (file.base == file.scope.root or "/" in file.config.pattern):
            yield _lost(file, node.at, f"the server {shown(key)} is never loaded: it is not under {declared.key}")
    elif key in _SERVER_KEYS or (holds_only_servers and key != "inputs"):
        named = {name: server for name, server in (node["servers"].fields or node.fields).items() if name not in loaded}
        if any(map(looks_like_a_server, [*named.values(), *node.items])):
            finding = _lost(
                file, node.at, f"servers under {shown(key)} are never loaded: the key must be {declared.key}"
            )
            fix = key_edit(file, node, declared.key) if _can_be_renamed(file, declared, node) else None
            remedy = (
                f"Write {declared.key}. {RUN_FIX}" if fix else f"Put them under {declared.key}, in this host's form."
            )
            yield finding._replace(fix=fix, remedy=remedy)


def _can_be_renamed(file: ConfigFile, declared: Servers, node: Node) -> bool:
    rivals = [key for key in file.root.fields if key in _SERVER_KEYS]
    are_servers = node.is_mapping and all(map(looks_like_a_server, node.fields.values()))
    return are_servers and [file.root[key] for key in rivals] == [node] and file.would_take(declared.key, node)


def _lost(file: ConfigFile, at: Location, what: str, remedy: str = "") -> Finding:
    return Finding(at, f"in {file.host.title}, {what}", remedy, identity=what)


@rule("LD-011", "loading.mcp.transport", SOFT, each=mcp_files)
def servers_can_start(file: ConfigFile) -> Iterator[Finding]:
    """Each MCP server is written in a form that its host loads and can start.

    A host skips a server with a number in `env`, another host's name for its type, or in Claude Code a url and no type.
    A `command` that holds its arguments names no program, and another host's way to write a variable stays text.

    Remedy: Write the server in the host's own form. `agentguard fix` adds quotes and corrects the type.
    """
    yield from config_findings(file, Topic.SERVER)
    for server in servers_of(file):
        if server.node["enabled"].value is not False:
            yield from _cannot_start(file, server)


def _cannot_start(file: ConfigFile, server: Server) -> Iterator[Finding]:
    declared, title, name = file.config.servers, file.host.title, shown(server.name)
    assert declared
    command = server.node["command"]
    if declared.needs_args and re.match(_COMMAND_WITH_ARGUMENTS, command.string or "", re.VERBOSE):
        message = f"{title} cannot start the server {name}: it takes the whole `command` for a program's name"
        yield Finding(command.at, message, "Move the arguments to the list `args`.")
    # A shell that the server starts with fills in its own arguments.
    words = [] if any(word.text in ("-c", "-lc", "/c") for word in server.words) else server.words[:1]
    headers = [*server.node["headers"].fields.values(), *server.node["http_headers"].fields.values()]
    for node in (*words, server.url, *server.environment.fields.values(), *headers):
        if declared.unexpanded and re.search(declared.unexpanded, node.string or "", re.VERBOSE):
            message = f"{title} does not fill in a variable of the server {name}, which gets it as text"
            yield Finding(node.at, message, declared.variable_remedy)
            return
