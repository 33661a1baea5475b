"""What a config allows, or where it sends requests. Each host says how to read these from its own files."""

import re
from collections.abc import Collection, Iterator
from enum import Enum
from typing import NamedTuple

from agentguard.parse.nodes import Node

_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd", "eval", "sudo"))
_INTERPRETERS = frozenset(
    ("python", "python3", "node", "deno", "bun", "ruby", "perl", "php", "npx", "uvx", "uv run", "env", "xargs")
)


class Power(Enum):
    NARROW = "narrow"  # one tool, or commands of one kind
    INTERPRETER = "interpreter"  # any program in one language, which can start any command
    SHELL = "shell"  # any command
    NO_SANDBOX = "no sandbox"
    SERVER_TOOLS = "server tools"  # every tool of a server
    SERVERS = "servers"  # every server that the project lists
    ENDPOINT = "endpoint"  # `node` holds the address that gets the model's requests


class Grant(NamedTuple):
    power: Power
    node: Node
    setting: str  # the rule or key, as a person would look for it
    vendor: str = ""  # whose key goes to an endpoint


def rules_in(text: str) -> list[str]:
    """The rules in a list that is separated by commas or spaces. Neither splits inside brackets."""
    return re.findall(r"(?:[^\s,()]|\([^()]*+\))++", text)


def rule_power(rule: str, shell_tools: Collection[str], is_prefix: bool = False) -> Power:
    """Of a rule that is written `Tool` or `Tool(pattern)`."""
    tool, bracket, rest = rule.strip().partition("(")
    if tool not in shell_tools or (bracket and not rest.endswith(")")):
        return Power.NARROW
    return pattern_power(rest[:-1], is_prefix) if bracket else Power.SHELL


def pattern_power(pattern: str, is_prefix: bool = False) -> Power:
    """Of a pattern for commands. Unless `is_prefix`, only a `*` lets more follow."""
    if "*" in pattern and not pattern.strip("* "):
        return Power.SHELL
    if not (is_prefix or pattern.rstrip().endswith("*")):
        return Power.NARROW
    command = re.sub(r"^/(?:usr/)?bin/| -[ce]$", "", pattern.rstrip("*: "))
    if command in _SHELLS:
        return Power.SHELL
    return Power.INTERPRETER if command in _INTERPRETERS else Power.NARROW


def endpoints(variables: Node, names: str, vendor: str) -> Iterator[Grant]:
    """Those of some environment variables whose name fits the pattern."""
    for name, value in variables.fields.items():
        if re.fullmatch(names, name) and value.string:
            yield Grant(Power.ENDPOINT, value, name, vendor)
