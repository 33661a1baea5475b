"""Claude Code's JSON files: shared settings, MCP servers, and a plugin's manifest and hooks."""

from collections.abc import Iterator
from functools import cached_property

from agentguard.base import paths
from agentguard.base.errors import DoesNotLoad, UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.layout import MCP, MCP_TEMPLATE, PLUGIN_MANIFEST, SETTINGS
from agentguard.parse.json_file import read_json_object
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

PLUGIN_HOOKS, MARKETPLACE = "hooks/hooks.json", ".claude-plugin/marketplace.json"
_KINDS = (SETTINGS, MCP, MCP_TEMPLATE, PLUGIN_MANIFEST, PLUGIN_HOOKS, MARKETPLACE)
# What git stores in place of the content under git-crypt, transcrypt and Git LFS.
_FILTERED = (b"\0GITCRYPT", b"U2FsdGVk", b"version https://git-lfs.")


class ConfigFile:
    """`kind` is the path from `base`, the project or plugin that the file configures."""

    def __init__(self, scope: Scope, path: str, kind: str) -> None:
        self.scope = scope
        self.path = path
        self.kind = kind
        self.base = path.removesuffix(kind).removesuffix("/")

    @cached_property
    def text(self) -> Text:
        return read_text(self.scope.files, self.path) or Text(self.path, b"")

    @cached_property
    def parsed(self) -> Node | UnreadableError:
        text = self.text
        try:
            return read_json_object(text)
        except UnreadableError as error:
            return error

    @property
    def root(self) -> Node:
        """For rules that depend on the file. They skip when it is broken, so that it fails only once."""
        if isinstance(self.parsed, UnreadableError):
            raise DoesNotLoad(self.text.path, f"{self.kind} does not load (LD-001)")
        return self.parsed


@once
def config_files(scope: Scope) -> list[ConfigFile]:
    """Those under judgement. A changed manifest brings in the agent's own, since it decides how they are read."""
    candidates = [path for path in scope.judged if path.endswith(_KINDS)]
    if scope.is_agent and scope.manifest in scope.judged:
        candidates += scope.project.included(map(scope.path, (MCP_TEMPLATE, SETTINGS)))
    return list(_recognised(scope, list(dict.fromkeys(candidates))))


@once
def hook_files(scope: Scope) -> list[ConfigFile]:
    """Those that declare hooks, staged or not, since a commit can break a hook by changing only its script."""
    known = {file.path: file for file in config_files(scope)}
    found = _recognised(scope, [*scope.named("settings.json"), *scope.named("hooks.json"), *scope.named("plugin.json")])
    return [file for file in (known.get(file.path, file) for file in found) if '"hooks"' in file.text.content]


def _recognised(scope: Scope, candidates: list[str]) -> Iterator[ConfigFile]:
    for path in candidates:
        kind = next((kind for kind in _KINDS if layout.is_at(path, kind)), None)
        if not kind or layout.is_fixture(scope, path) or not scope.files.is_file(path):
            continue
        if kind == PLUGIN_HOOKS and not layout.is_plugin(scope.files, paths.folder_of(paths.folder_of(path))):
            continue
        file = ConfigFile(scope, path, kind)
        if (kind in (MCP, MCP_TEMPLATE) or scope.runtime == "claude") and not (
            scope.files.read(path) or b""
        ).startswith(_FILTERED):
            yield file
