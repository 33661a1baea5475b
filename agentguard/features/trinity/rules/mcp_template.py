"""The MCP servers that a Trinity agent advertises, and those that it really gets."""

from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import SOFT, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import MCP_TEMPLATE
from agentguard.features.trinity.manifest import agents, field, manifest, names_in, runtime
from agentguard.features.trinity.mcp_template import PLATFORM_SERVER, template_servers
from agentguard.features.trinity.withheld import is_untyped_remote, objections
from agentguard.parse.nodes import Node, shown


@rule("F-005", "structure.mcp-template.present", SOFT, each=agents)
def template_exists(agent: Scope) -> Iterator[Finding]:
    """An agent that lists MCP servers has a .mcp.json.template.

    The list in template.yaml only describes them. Trinity starts servers from the template, and adds its own
    `trinity` server without one.

    Remedy: Add .mcp.json.template, with each server under `mcpServers`.
    """
    block = field(agent, "mcp_servers")
    if not (names := [name for name in (*names_in(block), *block.fields) if name != PLATFORM_SERVER]):
        raise Skip("no MCP servers are declared")
    if not agent.has(MCP_TEMPLATE):
        message = f"there is no {MCP_TEMPLATE} to start {listed(map(shown, names))}"
        yield Finding(block.at, message, missing=agent.path(MCP_TEMPLATE))


@rule("T-012", "template.mcp-servers.listed", SOFT, each=agents)
def servers_are_listed(agent: Scope) -> Iterator[Finding]:
    """Each server in .mcp.json.template is listed in template.yaml.

    Trinity shows people the list, so a server that is not on it runs unannounced. Trinity has since retired this code
    and merged it into X-004.

    Remedy: In template.yaml, add a `- name: SERVER` entry for each to the `mcp_servers` list.
    """
    yield from _unlisted(agent)


@rule("X-004", "consistency.mcp-servers.match", SOFT, each=agents)
def servers_match(agent: Scope) -> Iterator[Finding]:
    """template.yaml and .mcp.json.template name the same MCP servers.

    Otherwise Trinity advertises tools that the agent lacks, or hides some that it has. The `trinity` server is the
    platform's own, and may be in either file or in neither.

    Remedy: In template.yaml, add a `- name: SERVER` entry for each to the `mcp_servers` list.
    """
    yield from _unlisted(agent)
    for name, node in names_in(field(agent, "mcp_servers")).items():
        if name != PLATFORM_SERVER and name not in template_servers(agent):
            remedy = f"Add the server to {MCP_TEMPLATE}, or take it off the list."
            yield Finding(node.at, f"server {shown(name)} is listed but is not in {MCP_TEMPLATE}", remedy)


@rule("LD-101", "loading.trinity.server-withheld", SOFT, each=agents)
def servers_are_accepted(agent: Scope) -> Iterator[Finding]:
    """Trinity accepts each server in .mcp.json.template.

    It leaves out a server that breaks one of its safety rules, and says so only in the container's log. Variables
    are filled in only in `env`, the command must be one of eight runtimes, a remote server needs a public https
    address, and no extra field is allowed. Each server gets one finding, for the first rule that it breaks.

    Remedy: Rewrite the server as the finding says, or remove it.
    """
    for name, server in _own_servers(agent).items():
        if is_untyped_remote(server) and runtime(agent) == "claude":
            continue  # LD-011 reports it
        if objection := next(objections(name, server), None):
            message = f"Trinity would withhold server {shown(name)}: {objection.reason}"
            yield Finding(objection.node.at, message, objection.remedy)


def _own_servers(agent: Scope) -> dict[str, Node]:
    return {name: server for name, server in template_servers(agent).items() if name != PLATFORM_SERVER}


def _unlisted(agent: Scope) -> Iterator[Finding]:
    servers, declared = _own_servers(agent), names_in(manifest(agent)["mcp_servers"])
    if names := [name for name in servers if name not in declared]:
        message = f"mcp_servers in template.yaml does not list {listed(map(shown, names))}"
        yield Finding(servers[names[0]].at, message, fault="unlisted servers")
