"""The hosts that can run the guard."""

from typing import NamedTuple

from agentguard.features.agent_files import hosts
from agentguard.features.agent_files.declaration import Config
from agentguard.features.agent_files.guard_protocol import GuardProtocol
from agentguard.features.agent_files.places import base_of


class GuardedHost(NamedTuple):
    name: str
    title: str
    protocol: GuardProtocol
    config: Config  # the file that holds the entry


def guarded_hosts() -> dict[str, GuardedHost]:
    found = {}
    for host in hosts.every():
        if host.guard:
            config = next(config for config in host.configs if base_of(host.guard.file, config.pattern) == "")
            found[host.name] = GuardedHost(host.name, host.title, host.guard, config)
    return found
