"""Why Trinity would leave a server of .mcp.json.template out of the .mcp.json that it generates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base.wording import listed
from agentguard.features.trinity.mcp_template import REFERENCE
from agentguard.parse.nodes import Node, shown

_FIELDS = ("command", "args", "env", "url", "headers", "type")
_COMMANDS = ("npx", "uvx", "python", "python3", "node", "bun", "deno", "docker")
_USE_A_RUNTIME = f"Make `command` exactly one of {', '.join(_COMMANDS)}."
_WITHOUT_PLACEHOLDER = {
    "command": _USE_A_RUNTIME,
    "url": "Write the address out in full: Trinity fills in variables only in `env`.",
    "args": "Pass the value through `env`, the only place where Trinity fills in variables.",
}
_INLINE_CODE = {
    "python": ("-c", "--command"),
    "python3": ("-c", "--command"),
    "node": ("-e", "--eval", "-p", "--print"),
    "bun": ("-e", "--eval"),
    "deno": ("eval",),
}
_HEADERS = ("authorization", "x-api-key", "user-agent", "accept", "content-type")
_RESERVED = frozenset(
    {"PATH", "HOME", "USER", "SHELL", "LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES"}
    | {"PYTHONPATH", "PYTHONSTARTUP", "PYTHONHOME", "NODE_OPTIONS", "NODE_PATH"}
    | {"TRINITY_MCP_API_KEY", "TRINITY_MCP_URL", "ADMIN_PASSWORD", "SECRET_KEY", "INTERNAL_API_SECRET"}
    | {"CREDENTIAL_ENCRYPTION_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"}
)
_UPPER_CASE_NAME = r"[A-Z][A-Z0-9_]*"
_SHELL_CHARACTER = r"[;&|<>`$\n\r\0]"


class Objection(NamedTuple):
    """The reason names keys and variables, but no argument, address or value, since those may be secret."""

    node: Node
    reason: str
    remedy: str


def objections(name: str, server: Node) -> Iterator[Objection]:
    """In the order in which Trinity raises them."""
    if not server.is_mapping:
        yield Objection(server, f"it is {server.kind}, not an object", "Describe the server with `command` or `url`.")
    for key, remedy in _WITHOUT_PLACEHOLDER.items():
        for node in (server[key], *server[key].items):
            if re.search(REFERENCE, node.text):
                yield Objection(node, f"`{key}` holds a placeholder", remedy)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        yield Objection(server, "its name is not allowed", "Use up to 64 letters, digits, hyphens and underscores.")
    if server["type"].text in ("http", "sse"):
        yield from _remote(server)
    elif server["type"].value not in (None, "stdio"):
        yield Objection(server["type"], f"its type is {server['type'].shown}", "Use stdio, http or sse.")
    elif is_untyped_remote(server):
        yield Objection(server, "it has a url but no type", 'Add `"type": "http"` or `"type": "sse"`.')
    else:
        yield from _local(server)
    yield from _environment(server["env"])
    if extra := [key for key in server.fields if key not in _FIELDS]:
        reason = f"it has the extra field {listed(map(shown, extra))}"
        yield Objection(server[extra[0]], reason, f"Keep only {listed(_FIELDS)}.")


def is_untyped_remote(server: Node) -> bool:
    return bool(server["url"].string) and server["type"].value is None and not server["command"].present


def _local(server: Node) -> Iterator[Objection]:
    command, arguments = server["command"], server["args"]
    if command.text not in _COMMANDS:
        yield Objection(command, _why_not_run(command), _USE_A_RUNTIME)
    if arguments.present and not arguments.is_list:
        yield Objection(arguments, "`args` is not a list", "Write each argument as a string in a list.")
    if arguments.items and arguments.items[0].text in _INLINE_CODE.get(command.text, ()):
        yield Objection(arguments.items[0], "it runs inline code", "Put the code in a script, and pass its path.")
    for argument in arguments.items:
        yield from _literal(argument, argument.text, "an argument")


def _why_not_run(command: Node) -> str:
    if command.is_blank:
        return "it has no command"
    if len(command.text.split()) > 1:
        return "its command has arguments in it, which belong in `args`"
    return f"its command is {command.shown}"


def _remote(server: Node) -> Iterator[Objection]:
    url = server["url"]
    address = re.match(r"(?i)https://([^/?#]+)", url.text)
    if not address:
        yield Objection(url, "it has no https url", "Give it a public https address.")
    elif "@" in address[1]:
        yield Objection(url, "its url holds a user name", "Take the user name and password out of the address.")
    elif _is_private(address[1]):
        yield Objection(url, "its url is a private address", "Give it a public https address.")
    for key, value in server["headers"].fields.items():
        if key.lower() not in _HEADERS:
            yield Objection(value, f"the header {shown(key)} is not allowed", f"Keep only {listed(_HEADERS)}.")
        yield from _value(value, value.text, f"the header {shown(key)}")


def _is_private(authority: str) -> bool:
    """As far as can be told without a lookup."""
    from ipaddress import ip_address

    host = authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]
    try:
        return ip_address(host).is_private
    except ValueError:
        return host.lower() == "localhost"


def _environment(env: Node) -> Iterator[Objection]:
    if env.present and not env.is_mapping:
        yield Objection(env, "`env` is not an object", "Map each variable's name to a string.")
    for key, value in env.fields.items():
        if not re.fullmatch(_UPPER_CASE_NAME, key):
            yield Objection(value, f"the `env` key {shown(key)} is not in upper case", "Use A-Z, digits and _.")
        yield from _value(value, re.sub(REFERENCE, r"${\1}", value.text), f"the value of {shown(key)}")


def _value(node: Node, text: str, label: str) -> Iterator[Objection]:
    placeholder = r"\$\{([^${}]*+)\}"
    for name in re.findall(placeholder, text):
        if name in _RESERVED:
            yield Objection(node, f"{label} uses the reserved variable {name}", "Use a variable of your own.")
        elif not re.fullmatch(_UPPER_CASE_NAME, name):
            yield Objection(node, f"{label} has a placeholder that is not an upper-case name", "Write it as ${NAME}.")
    yield from _literal(node, re.sub(placeholder, "", text), label)


def _literal(node: Node, text: str, label: str) -> Iterator[Objection]:
    if node.string is None:
        yield Objection(node, f"{label} is {node.kind}, not a string", "Put it in double quotes.")
    elif re.search(_SHELL_CHARACTER, text):
        remedy = "Do without ; & | < > ` $ and line breaks, or pass the whole value as a ${NAME} in `env`."
        yield Objection(node, f"{label} holds a shell character", remedy)
