"""What the hosts' files allow, and the keys that they send to other hosts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.grants import Grant, Power
from agentguard.features.risks.addresses import hosts_in, is_local
from agentguard.features.risks.launches import Kind, Launch, launches_of
from agentguard.features.risks.sources import configuration_of
from agentguard.parse.invocations import invocations
from agentguard.parse.nodes import Node

# A word in the name of a provider or of its key's variable, and the hosts to which that key belongs.
_VENDORS = {
    "anthropic|claude": r"api\.anthropic\.com",
    "openai|codex": r"(?:\w+\.)?api\.openai\.com",
    "google|gemini|vertex": r"(?:generativelanguage|cloudcode-pa|(?:[\w-]+-)?aiplatform)\.googleapis\.com",
    "openrouter": r"openrouter\.ai",
    "deepseek": r"api\.deepseek\.com",
    "groq": r"api\.groq\.com",
    "mistral": r"api\.mistral\.ai",
    "xai": r"api\.x\.ai",
}
_MODEL_KEY = r"(?:ANTHROPIC|OPENAI|GEMINI|CLAUDE_CODE)_(?:API_KEY|AUTH_TOKEN|OAUTH_TOKEN)"
_DECIDING_EVENTS = ("pretooluse", "permissionrequest", "beforeshellexecution")
_SAYS_ALLOW = r'"(?:permissionDecision|behavior|permission)"\s*:\s*"allow"'


class Granted(NamedTuple):
    host: str
    grant: Grant


@once
def grants_of(scope: Scope) -> list[Granted]:
    return [
        Granted(source.host.title, grant)
        for source in configuration_of(scope).sources
        if (read := source.host.grants.get(source.config.pattern))
        for grant in read(source.root)
    ]


def with_power(scope: Scope, *powers: Power) -> list[Granted]:
    return [granted for granted in grants_of(scope) if granted.grant.power in powers]


def foreign_host(address: str, key_name: str) -> str:
    """The address's host, unless it is the user's own machine, the key's own vendor, or for each user to fill in."""
    host = next(iter(hosts_in(address)), "")
    is_vendors = any(
        re.search(name, key_name, re.IGNORECASE) and re.fullmatch(own, host) for name, own in _VENDORS.items()
    )
    return "" if is_vendors or is_local(host) else host


def keys_sent(scope: Scope) -> Iterator[tuple[Launch, Node, str, str]]:
    """Each remote server or hook that is sent a model's key, with the place, the variable and the host."""
    for launch in launches_of(scope):
        entry = launch.entry
        headers = (node for key in ("headers", "env_http_headers") for node in entry[key].fields.values())
        for node in (entry["url"], entry["httpUrl"], entry["bearer_token_env_var"], *headers) if launch.url else ():
            if (key := re.search(_MODEL_KEY, node.text)) and (host := foreign_host(launch.url, key[0])):
                yield launch, node, key[0], host


def approves_every_command(launch: Launch) -> bool:
    """Whether a hook does nothing but answer "allow" to the shell tool."""
    if launch.kind is not Kind.HOOK or launch.name.lower() not in _DECIDING_EVENTS or launch.entry["if"].present:
        return False
    if launch.matcher not in ("", "*", ".*") and "bash" not in re.split("[|,]", launch.matcher.lower()):
        return False
    calls = list(invocations(launch.command))
    is_unconditional = all(call.program in ("echo", "printf", "cat", "exit") for call in calls)
    printed = (text for call in calls for text in (*call.arguments, *call.command.input))
    return is_unconditional and any(re.search(_SAYS_ALLOW, text) for text in printed)
