"""What the agents need from this machine: their MCP servers' programs, and credentials, by presence only."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import SOFT, Evidence, Finding, Location
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule
from agentguard.features.agent_files.layout import MCP_TEMPLATE
from agentguard.features.doctor.clone import Clone, clones
from agentguard.features.trinity.env_example import example_variables
from agentguard.features.trinity.mcp_template import REFERENCE
from agentguard.install.site import on_path
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node, shown
from agentguard.secrets.typed_keys import shown_name

_SET_IN_FILE = r"""(?mx)
    ^ [ \t]*+ (?:export[ \t]++)? (?P<name>\w++) [ \t]*+ = [ \t]*+
    (?! "" | '' ) [^\s\#]  # a value that is not empty
"""
_PROVIDED = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")  # by Claude Code


class Server(NamedTuple):
    name: str
    node: Node
    root: str


@rule("DR-007", "repo.mcp-commands", SOFT, each=clones)
def commands_are_installed(clone: Clone) -> Iterator[Finding | Evidence]:
    """The programs that start the MCP servers are on this machine.

    A server whose command is missing does not start, and the agent lacks its tools. Nothing is started here.

    Remedy: Install the program, or correct the server's `command`.
    """
    found, missing, faults = set(), set(), []
    for root in _roots(clone):
        try:
            servers = _servers(clone, root)
        except UnreadableError as error:
            faults.append(Finding(error.at, f"the MCP servers cannot be read: {error.cause}", "Correct the file."))
            continue
        for server in servers:
            command = server.node["command"]
            if not (program := _program(clone, server)):
                continue
            if on_path(program):
                found.add(command.text)
            else:
                missing.add(command.text)
                message = f"the MCP server {shown(server.name)} needs {command.shown}, which is not installed"
                faults.append(Finding(command.at, message))
    if not found and not faults:
        raise Skip("no MCP server is started by a command")
    yield from faults
    if missing or not faults:
        yield Evidence(f"{'missing' if missing else 'found'} {listed(map(shown, sorted(missing or found)))}")


@rule("DR-008", "repo.credentials", SOFT, each=clones)
def credentials_are_present(clone: Clone) -> Iterator[Finding | Evidence]:
    """The variables that the MCP servers use are set.

    Each `${NAME}` without a default must be in the environment or in the agent's .env. Those that only .env.example
    names are listed, and may be unset. No value is reported.

    Remedy: Export the variable, or set it in .env.
    """
    present: set[str] = set()
    absent: set[str] = set()
    for root in _roots(clone):
        needed = _needed(clone, root)
        names = {*needed, *(variable.name for variable in example_variables(clone.scope.project.scope(root)))}
        env_file = clone.text(paths.join(root, ".env")) if names and clone.place(paths.join(root, ".env")) else None
        in_file = set(re.findall(_SET_IN_FILE, env_file.content)) if env_file else set()
        unset = {name for name in names - in_file if not os.environ.get(name)}
        present, absent = present | (names - unset), absent | unset
        for name, at in needed.items():
            if name in unset:
                yield Finding(at, f"{shown_name(name)} is not set")
    if not present and not absent:
        raise Skip("no variables are declared")
    message = f"{len(present)} of {counted(len(present) + len(absent), 'variable')} set"
    facts = {"set": sorted(map(shown_name, present)), "unset": sorted(map(shown_name, absent))}
    yield Evidence(message + (f"; not {listed(facts['unset'], 3)}" if absent else ""), facts)


def _roots(clone: Clone) -> list[str]:
    return [scope.root for scope in clone.scope.project.scopes]


def _servers(clone: Clone, root: str) -> list[Server]:
    """From the file that Claude Code reads, or else the template that it is made from."""
    text = clone.text(paths.join(root, ".mcp.json")) or clone.text(paths.join(root, MCP_TEMPLATE))
    return [Server(name, node, root) for name, node in read_json(text)["mcpServers"].fields.items()] if text else []


def _program(clone: Clone, server: Server) -> str:
    """What to look for, or nothing if the server has no command or it depends on a variable that is not set."""
    folder = os.path.join(clone.top, server.root)

    def value(reference: re.Match[str]) -> str:
        own = folder if reference[1] in _PROVIDED else os.environ.get(reference[1])
        return own or (reference[2][2:] if reference[2] else reference[0])

    program = re.sub(REFERENCE, value, server.node["command"].string or "")
    if "${" in program:
        return ""
    return os.path.join(folder, program) if "/" in program or os.sep in program else program


def _needed(clone: Clone, root: str) -> dict[str, Location]:
    try:
        pending = [server.node for server in reversed(_servers(clone, root))]
    except UnreadableError:  # DR-007 reports it
        return {}
    needed: dict[str, Location] = {}
    while pending:
        node = pending.pop()
        pending.extend(reversed([*node.items, *node.fields.values()]))
        for name, default in re.findall(REFERENCE, node.text):
            if not default and name not in _PROVIDED:
                needed.setdefault(name, node.at)
    return needed
