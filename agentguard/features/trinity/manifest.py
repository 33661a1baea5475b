"""A Trinity agent's template.yaml."""

import re

from agentguard.base.decoding import UTF8
from agentguard.base.errors import DoesNotLoad, Skip, UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.trinity.profile import MANIFEST
from agentguard.parse.nodes import Node, shown
from agentguard.parse.text import Text, read_text

RUNTIMES = {
    "claude": "claude",
    "claude-code": "claude",
    "codex": "codex",
    "gemini": "gemini",
    "gemini-cli": "gemini",
    "opencode": "opencode",
}
_MOST_KILOBYTES = 256
_PLAIN_RUNTIME = r"""(?mx)
    ^runtime: \s*+
    (?: \{? \s*+ type: \s*+ )?  # the mapping form
    ["']? (?P<name> [\w-]+ )
"""


def agents(scope: Scope) -> list[Scope]:
    """The subject of a rule about a Trinity agent as a whole."""
    if not scope.is_agent:
        raise Skip("not a Trinity agent")
    return [scope]


@once
def manifest_text(scope: Scope) -> Text:
    agents(scope)
    text = read_text(scope.files, scope.path(MANIFEST))
    if text is None:
        raise Skip(f"{MANIFEST} is missing (F-001)")
    return text


@once
def parsed_manifest(scope: Scope) -> Node:
    """The top-level mapping, or UnreadableError for anything that Trinity would refuse to load."""
    from agentguard.parse.yaml_file import read_yaml  # every commit loads this module, and few get here

    text = manifest_text(scope)
    if text.encoding != UTF8:
        raise UnreadableError(text.at(1), f"it is saved as {text.encoding}, and Trinity reads only UTF-8")
    if len(text.content.encode()) > _MOST_KILOBYTES * 1024:
        raise UnreadableError(text.at(1), f"it is larger than Trinity's limit of {_MOST_KILOBYTES} KB")
    document = read_yaml(text)
    for key, at in document.duplicates:
        raise UnreadableError(at, f"the key {shown(key)} appears twice")
    if not document.root.is_mapping:
        raise UnreadableError(document.root.at, f"it is {document.root.kind}, not a mapping of keys")
    return document.root


def manifest(scope: Scope) -> Node:
    """The manifest for rules that depend on it. They skip when it is broken, so that it fails only once."""
    try:
        return parsed_manifest(scope)
    except UnreadableError:
        raise DoesNotLoad(scope.manifest, f"{MANIFEST} does not load (T-001)") from None


def mentions(scope: Scope, word: str) -> bool:
    """A cheap test that lets most commits do without the YAML parser."""
    try:
        return word in manifest_text(scope).content
    except (Skip, UnreadableError):
        return False


def manifests(scope: Scope) -> list[Node]:
    """The subject of a rule that reads nothing but the manifest."""
    return [manifest(scope)]


def field(scope: Scope, key: str) -> Node:
    """One top-level field. In a commit, a manifest that never mentions it is not parsed.

    That manifest may be broken, so a rule that reports a field's absence uses `manifest` instead.
    """
    if scope.project.change and scope.is_agent and not mentions(scope, key):
        return Node(scope.at(MANIFEST, 1), None, present=False)
    return manifest(scope)[key]


def names_in(block: Node) -> dict[str, Node]:
    """The entries of a list whose items are names, or mappings with a `name`."""
    nodes = (item["name"] if item.is_mapping else item for item in block.items)
    return {node.text.strip(): node for node in nodes if not node.is_blank and node.text}


def runtime_node(root: Node) -> Node:
    return root["runtime"]["type"] if root["runtime"].is_mapping else root["runtime"]


@once
def runtime(scope: Scope) -> str:
    """`codex`, `gemini` or `opencode` if the manifest asks for one, else `claude`."""
    if not mentions(scope, "runtime"):
        return "claude"
    # Every commit asks, so the usual spellings do without the parser. They also outlive a syntax error elsewhere.
    content = manifest_text(scope).content
    if (plain := re.search(_PLAIN_RUNTIME, content)) and plain["name"].lower() in RUNTIMES:
        return RUNTIMES[plain["name"].lower()]
    if not re.search(r"""runtime["']?[ \t]*:""", content):
        return "claude"
    try:
        return RUNTIMES.get(runtime_node(manifest(scope)).text.strip().lower(), "claude")
    except Skip:
        return "claude"
