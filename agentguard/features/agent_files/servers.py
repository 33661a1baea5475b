"""The MCP servers that a file declares, whichever way its host spells them."""

from typing import NamedTuple

from agentguard.features.agent_files.configs import ConfigFile
from agentguard.parse.nodes import Node


class Server(NamedTuple):
    name: str
    node: Node
    words: list[Node]  # the program and its arguments
    url: Node
    environment: Node


def servers_of(file: ConfigFile) -> list[Server]:
    if not (declared := file.config.servers):
        return []
    holder = file.root[declared.key]
    if not holder.present and declared.may_be_bare:
        holder = file.root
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
