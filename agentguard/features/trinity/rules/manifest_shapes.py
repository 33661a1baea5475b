"""Optional blocks of template.yaml, in the forms that Trinity can use."""

from collections.abc import Iterator

from agentguard.base.model import SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.features.trinity.fields import is_text, wrong_type, wrong_value
from agentguard.features.trinity.manifest import RUNTIMES, manifests, runtime_node
from agentguard.parse.nodes import Node, shown


@rule("LD-104", "loading.trinity.manifest-shapes", SOFT, each=manifests)
def optional_blocks_are_readable(root: Node) -> Iterator[Finding]:
    """The optional blocks of template.yaml have a form that Trinity can use.

    Trinity refuses to create an agent with a runtime that it does not know. From a block of the wrong type, such as
    `env_file: NAME` for `env_file: [NAME]`, it takes nothing.

    Remedy: Give the field the form that the message names, or remove it.
    """
    runtime = runtime_node(root)
    if not runtime.is_blank and runtime.text.strip().lower() not in RUNTIMES:
        as_released = wrong_value("runtime", runtime, "claude-code, codex or gemini-cli")
        finding = wrong_value("runtime", runtime, "claude-code, codex, gemini-cli or opencode")
        yield finding._replace(identity=as_released.message)
    for key in ("mcp_servers", "skills"):
        yield from _list_of_text(key, root[key], named=True)
    yield from _credentials(root["credentials"])
    yield from _list_of_text("persistent_state", root["persistent_state"])
    yield from _mapping("git", root["git"])
    for key in ("commit_paths", "ignore_paths"):
        yield from _list_of_text(f"git.{key}", root["git"][key])


def _credentials(block: Node) -> Iterator[Finding]:
    yield from _list_of_text("credentials", block, named=True) if block.is_list else _mapping("credentials", block)
    yield from _list_of_text("credentials.env_file", block["env_file"])
    yield from _mapping("credentials.mcp_servers", block["mcp_servers"])
    for name, server in block["mcp_servers"].fields.items():
        yield from _mapping(f"{shown(name)} under credentials.mcp_servers", server)
        yield from _list_of_text(f"env_vars of {shown(name)}", server["env_vars"])


def _mapping(name: str, node: Node) -> Iterator[Finding]:
    if not node.is_blank and not node.is_mapping:
        yield wrong_type(name, node, "a mapping")


def _list_of_text(name: str, node: Node, named: bool = False) -> Iterator[Finding]:
    """With `named`, an entry may also be a mapping with a `name`."""
    if not node.is_blank and not node.is_list:
        yield wrong_type(name, node, "a list")
    for number, item in enumerate(node.items, 1):
        label = f"entry {number} of {name}"
        label, text = (f"the name in {label}", item["name"]) if named and item.is_mapping else (label, item)
        if not is_text(text):
            yield wrong_type(label, text, "text")
