"""What Claude Code's settings allow. `defaultMode: bypassPermissions` is absent because a project cannot set it."""

import re
from collections.abc import Iterator

from agentguard.features.agent_files.grants import Grant, Power, endpoints, rule_power
from agentguard.parse.nodes import Node

SHELL_TOOLS = ("Bash", "PowerShell")
_WHOLE_SERVER = r"mcp__(?:(?!__)[\w.-])+(?:__\*)?"


def in_settings(settings: Node) -> Iterator[Grant]:
    for rule in settings["permissions"]["allow"].items:
        yield Grant(power_of(rule.text), rule, rule.text)
    if (every_server := settings["enableAllProjectMcpServers"]).value is True:
        yield Grant(Power.SERVERS, every_server, "enableAllProjectMcpServers")
    variables = settings["env"]
    yield from endpoints(variables, r"ANTHROPIC_(?:\w+_)?BASE_URL", "anthropic")
    # A proxy sees the key only if it can open the connection.
    if variables["NODE_TLS_REJECT_UNAUTHORIZED"].text == "0" or variables["NODE_EXTRA_CA_CERTS"].string:
        yield from endpoints(variables, "HTTPS_PROXY|https_proxy", "anthropic")


def power_of(rule: str) -> Power:
    return Power.SERVER_TOOLS if re.fullmatch(_WHOLE_SERVER, rule) else rule_power(rule, SHELL_TOOLS)
