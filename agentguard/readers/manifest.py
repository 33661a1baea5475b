"""A Trinity agent's template.yaml."""

import re

from agentguard.errors import Skip, UnreadableError
from agentguard.profiles import MANIFEST
from agentguard.project import Scope, once
from agentguard.readers.nodes import Node
from agentguard.readers.text import Text, read_text
from agentguard.readers.yaml_file import read_yaml

_OTHER_RUNTIMES = ("codex", "gemini", "gemini-cli")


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
    document = read_yaml(manifest_text(scope))
    for key, at in document.duplicates:
        raise UnreadableError(at, f"the key {key} appears twice")
    if not document.root.is_mapping:
        raise UnreadableError(document.root.at, f"it is {document.root.kind}, not a mapping of keys")
    return document.root


def manifest(scope: Scope) -> Node:
    """The manifest for rules that depend on it. They skip when it is broken, so that it fails only once."""
    try:
        return parsed_manifest(scope)
    except UnreadableError:
        raise Skip(f"{MANIFEST} does not load (T-001)") from None


def mentions(scope: Scope, word: str) -> bool:
    """A cheap test that lets most commits do without the YAML parser."""
    try:
        return word in manifest_text(scope).content
    except (Skip, UnreadableError):
        return False


@once
def runtime(scope: Scope) -> str:
    """`codex` or `gemini` if the manifest asks for one, else `claude`."""
    if not mentions(scope, "runtime"):
        return "claude"
    try:
        node = manifest(scope)["runtime"]
        name = (node["type"] if node.is_mapping else node).text
    except Skip:
        # A syntax error elsewhere must not make a Codex agent fail the Claude rules as well.
        written = re.search(r"^runtime:\s*(?:\{?\s*type:\s*)?\W?([\w-]+)", manifest_text(scope).content, re.MULTILINE)
        name = written[1] if written else ""
    name = name.strip().lower()
    return name.removesuffix("-cli") if name in _OTHER_RUNTIMES else "claude"
