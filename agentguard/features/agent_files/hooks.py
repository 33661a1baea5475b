"""The hooks that a file declares, whichever way its host lays them out."""

from collections.abc import Iterator
from typing import NamedTuple

from agentguard.features.agent_files.configs import ConfigFile
from agentguard.features.agent_files.declaration import Host
from agentguard.parse.nodes import Node


class Event(NamedTuple):
    name: str
    node: Node  # the value under its key or, in a list of hooks, the name itself
    entries: list[Node]  # groups of handlers, or handlers


class Hook(NamedTuple):
    event: str
    matcher: Node
    handler: Node
    commands: list[Node]  # a host may take one for each system


def events_in(hooks: Node) -> Iterator[Event]:
    """Known or not, from the value of a `hooks` key."""
    for name, entries in hooks.fields.items():
        yield Event(name, entries, list(entries.items))
    for entry in hooks.items:
        if name := entry["trigger"].string or "":
            yield Event(name, entry["trigger"], [entry])


def hooks_in(hooks: Node, host: Host, any_event: bool = False) -> Iterator[Hook]:
    """Those under an event that the host knows, from the value of a `hooks` key in a config or in frontmatter."""
    for event in events_in(hooks):
        for entry in event.entries if any_event or event.name in host.hooks.events else ():
            for handler in _handlers(entry):
                commands = [handler[key] for key in host.hooks.command_keys if handler[key].string]
                yield Hook(event.name, entry["matcher"], handler, commands)


def hooks_of(file: ConfigFile) -> list[Hook]:
    return list(hooks_in(file.root["hooks"], file.host)) if file.config.has_hooks else []


def _handlers(entry: Node) -> list[Node]:
    if entry["hooks"].is_list:
        return list(entry["hooks"].items)
    return [entry["action"] if entry["action"].is_mapping else entry]
