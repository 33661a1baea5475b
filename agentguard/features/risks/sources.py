"""Every file that tells a host to start or allow something.

The loading rules ask whether a host takes a file. These ask what the file would do, so they read it forgivingly, and
follow a plugin's manifest to the files that it names.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import CONFIG_ENDINGS, HOST_NAMES, hosts, layout
from agentguard.features.agent_files.declaration import Config, Host, Servers
from agentguard.features.agent_files.places import base_of
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

# Plugins have much the same layout on every host: a manifest's key, and the files that count without being named.
_PLUGIN_PARTS = {
    "hooks": ("hooks/hooks.json", "hooks.json"),
    "mcpServers": (".mcp.json", "mcp.json"),
    "lspServers": (),
    "monitors": (),
}
_PLUGIN_SERVERS = Servers("mcpServers", may_be_bare=True, urls=("url", "httpUrl"))
_VARIABLE = r"""[ \t]* (?: export[ \t]+ )? (?P<name> \w+ ) [ \t]* = [ \t]* ["']? (?P<value> [^\s"']* )"""


class Source(NamedTuple):
    """A config, or the part of a manifest that stands for one. `base` is its project or plugin."""

    host: Host
    config: Config
    base: str
    root: Node


class Configuration(NamedTuple):
    sources: list[Source]
    unread: list[UnreadableError]
    plugins: set[str]  # their folders


@once
def configuration_of(scope: Scope) -> Configuration:
    """Staged or not."""
    reader = _Reader(scope)
    names = [path for path in scope.files.under(scope.root) if path.endswith((*CONFIG_ENDINGS, "/.env"))]
    for path in scope.project.included(names):
        if not layout.is_fixture(scope, path) and scope.project.root_of(path) == scope.root:
            reader.recognise(path)
    return reader.found


def declarations_of(path: str) -> Iterator[tuple[Host, Config, str]]:
    """Each host that may read the path, with its declaration and the folder that the file would configure."""
    for host in hosts.every():
        for config in (*host.configs, *host.unjudged):
            if (base := base_of(path, config.pattern)) is not None:
                yield host, config, base


def inside(base: str, written: str) -> str | None:
    """A path from `base` as a path from the top, unless it leads out."""
    path = posixpath.normpath(posixpath.join(base, written[: layout.LONGEST_PATH].replace("\\", "/")))
    if path.startswith("/") or paths.within(path, ".."):
        return None
    return "" if path == "." else path


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self.found = Configuration([], [], set())
        self._files = scope.files
        self._seen: set[str] = set()

    def recognise(self, path: str) -> None:
        matches = (match for match in declarations_of(path) if self._counts(*match[1:]))
        if not (match := next(matches, None)):
            return
        host, config, base = match
        if not (root := self._read(path, config.dialect.language)):
            return
        self.found.sources.append(Source(host, config, base, root))
        if config.pattern.endswith("marketplace.json"):
            self._marketplace(host, config, base, root)
        elif config.pattern.endswith(("plugin.json", "extension.json")):
            self._plugin(host, config, base, root)

    def _counts(self, config: Config, base: str) -> bool:
        if config.beside:
            return bool(self._files.mode(paths.join(base, config.beside)))
        # In .claude/hooks/hooks.json, the folder .claude is no plugin.
        return not (config.is_plugin and paths.name_of(base).removeprefix(".") in HOST_NAMES)

    def _marketplace(self, host: Host, config: Config, base: str, root: Node) -> None:
        """An entry can stand in for its plugin's manifest, and can lead into a folder that is named like a fixture."""
        for entry in root["plugins"].items:
            source = entry["source"].string or ""
            if not source.startswith("."):
                source = posixpath.join(root["metadata"]["pluginRoot"].text, source)
            folder = inside(base, source) if entry["source"].string else None
            self._parts(host, config, base if folder is None else folder, entry)
            if folder is not None:
                self.recognise(paths.join(folder, layout.PLUGIN_MANIFEST))
                self._plugin(host, config, folder, Node(entry.at, {}))

    def _plugin(self, host: Host, config: Config, base: str, manifest: Node) -> None:
        self.found.plugins.add(base)
        self._parts(host, config, base, manifest)
        for key, names in _PLUGIN_PARTS.items():
            for name in names:
                self._part_file(host, config, base, key, paths.join(base, name))

    def _parts(self, host: Host, config: Config, base: str, manifest: Node) -> None:
        """Each key holds a path, the content of such a file, or a list of either."""
        for key in _PLUGIN_PARTS:
            for part in manifest[key].items or [manifest[key]]:
                if part.string and (path := inside(base, re.sub(r"^\$\{\w+\}/", "", part.string))):
                    self._part_file(host, config, base, key, path)
                elif part.is_mapping:
                    content = Node(part.at, [part]) if key == "monitors" else part
                    self._add_part(host, config, base, key, content)

    def _part_file(self, host: Host, config: Config, base: str, key: str, path: str) -> None:
        if root := self._read(path, "JSON"):
            self._add_part(host, config, base, key, root)

    def _add_part(self, host: Host, config: Config, base: str, key: str, content: Node) -> None:
        config = config._replace(
            has_hooks=key == "hooks",
            servers=_PLUGIN_SERVERS if key == "mcpServers" else None,
            commands={"lspServers": ("*",), "monitors": ("*.command",)}.get(key, ()),
        )
        if key == "hooks" and not content["hooks"].present:
            content = Node(content.at, {"hooks": content})
        self.found.sources.append(Source(host, config, base, content))

    def _read(self, path: str, language: str) -> Node | None:
        if path in self._seen:
            return None
        self._seen.add(path)
        try:
            text = read_text(self._files, path)
            return _parsed(text, language) if text and text.content.strip() else None
        except UnreadableError as error:
            self.found.unread.append(error)
            return None


def _parsed(text: Text, language: str) -> Node:
    if language == "TOML":
        from agentguard.parse.toml_file import read_toml

        return read_toml(text)
    if language == "dotenv":
        lines = ((number, re.match(_VARIABLE, line, re.VERBOSE)) for number, line in enumerate(text.lines, 1))
        values = {line["name"]: Node(text.at(number), line["value"], line["value"]) for number, line in lines if line}
        return Node(text.at(1), values)
    return read_json(text, comments=True, trailing_commas=True)
