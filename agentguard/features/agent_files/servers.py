"""The MCP servers that a file declares, whichever way its host spells them."""

from typing import NamedTuple

from agentguard.features.agent_files.configs import ConfigFile
from agentguard.features.agent_files.declaration import Servers
from agentguard.parse.nodes import Node


class Server(NamedTuple):
    name: str
    node: Node
    words: list[Node]  # the program and its arguments
    url: Node
    environment: Node


def servers_of(file: ConfigFile) -> list[Server]:
    return servers_in(file.root, file.config.servers) if file.config.servers else []


def servers_in(root: Node, declared: Servers) -> list[Server]:
    holder = root[declared.key]
    if not holder.present and declared.may_be_bare:
        holder = root
    return [
        Server(name, node, _words(node), _url(node, declared.urls), node[declared.environment])
        for name, node in holder.fields.items()
        if node.is_mapping
    ]


def _words(server: Node) -> list[Node]:
    command = server["command"]
    return [command, *server["args"].items] if command.string else list(command.items)


def _url(server: Node, keys: tuple[str, ...]) -> Node:
    return next((server[key] for key in keys if server[key].present), server[keys[0]])
