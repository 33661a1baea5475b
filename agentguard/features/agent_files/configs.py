"""Every host's JSON and TOML files, each read in its host's own dialect."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from agentguard.base import paths
from agentguard.base.decoding import UTF8
from agentguard.base.errors import DoesNotLoad, UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import CONFIG_ENDINGS, hosts, layout
from agentguard.features.agent_files.declaration import Config, Dialect, Host
from agentguard.features.agent_files.places import base_of, hosts_in_use, once_for
from agentguard.features.agent_files.shapes import Fault, Field
from agentguard.parse.json_file import read_json_object
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

# What git stores in place of the content under git-crypt, transcrypt and Git LFS.
_FILTERED = (b"\0GITCRYPT", b"U2FsdGVk", b"version https://git-lfs.")


class ConfigFile:
    """`base` is the project or plugin that the file configures."""

    def __init__(self, scope: Scope, path: str, host: Host, config: Config, base: str) -> None:
        self.scope = scope
        self.path = path
        self.host = host
        self.config = config
        self.base = base

    @cached_property
    def text(self) -> Text:
        return read_text(self.scope.files, self.path) or Text(self.path, b"")

    @cached_property
    def parsed(self) -> Node | UnreadableError:
        text = self.text
        try:
            return parse(text, self.config.dialect)
        except UnreadableError as error:
            return error

    @property
    def root(self) -> Node:
        """For rules that depend on the file. They skip when it is broken, so that it fails only once."""
        if isinstance(self.parsed, UnreadableError):
            raise DoesNotLoad(self.path, f"{paths.below(self.path, self.base)} does not load (LD-001)")
        return self.parsed

    @cached_property
    def faults(self) -> list[Fault]:
        """Every value that the host does not take."""
        root, servers = self.root, self.config.servers
        if servers and servers.may_be_bare and not root[servers.key].present:
            bare = {name: node for name, node in root.fields.items() if looks_like_a_server(node)}
            root = Node(root.at, {servers.key: Node(root.at, bare)})
        found = shape_faults(self.config, root)
        if self.config.named_by and self._is_named_by(self.config.named_by):
            return [fault for fault in found if fault.field.keys]
        return found

    @property
    def is_sample(self) -> bool:
        return layout.is_sample(self.scope, self.path)

    def would_take(self, key: str, value: Node) -> bool:
        """Whether the host has no fault to find with this value under this key."""
        faults = shape_faults(self.config, Node(value.at, {key: value}))
        return not any(fault.field.keys for fault in faults)

    def nodes_at(self, key_path: str) -> list[Node]:
        return self.root.select(key_path)

    def resolved(self, path: str) -> str:
        """A path from `base`, as a path from the top of the repository."""
        joined = posixpath.normpath(posixpath.join(self.base, path))
        return "" if joined == "." else joined

    def _is_named_by(self, pattern: str) -> bool:
        other = config_at(self.scope, paths.join(self.base, pattern))
        if not other or not other.config.references or isinstance(other.parsed, UnreadableError):
            return False
        return any(other.resolved(named.path) == self.path for named in other.config.references(other.parsed))


def looks_like_a_server(node: Node) -> bool:
    return any(node[key].present and not node[key].is_mapping for key in ("command", "url"))


def parse(text: Text, dialect: Dialect) -> Node:
    """The file as its host reads it, or UnreadableError."""
    if text.encoding != UTF8 and not dialect.utf16:
        raise UnreadableError(text.at(1), f"it is saved as {text.encoding}")
    if dialect.language == "TOML":
        from agentguard.parse.toml_file import read_toml

        return read_toml(text)
    if dialect.empty and not text.content.strip():
        return Node(text.at(1), {})
    root = read_json_object(text, dialect.comments, dialect.trailing_commas)
    if text.has_bom and not dialect.bom:
        raise UnreadableError(text.at(1), "it starts with a byte order mark")
    return root


def shape_faults(config: Config, root: Node) -> list[Fault]:
    """A value that is still to be filled in may turn out to be right."""
    found = config.shape.faults(Field(root, (), config.loss)) if config.loss else ()
    placeholder = config.dialect.placeholders
    return [
        fault
        for fault in found
        if fault.is_certain or not placeholder or not re.search(placeholder, fault.field.node.text, re.VERBOSE)
    ]


@once
def judged(scope: Scope) -> list[ConfigFile]:
    """Those to check. A changed manifest brings in the agent's own, since it decides how they are read."""
    candidates = list(scope.judged)
    if scope.is_agent and scope.manifest in scope.judged:
        candidates += scope.project.included(map(scope.path, (layout.MCP_TEMPLATE, layout.SETTINGS)))
    return list(configs_at(scope, dict.fromkeys(candidates)))


def config_files(scope: Scope) -> list[ConfigFile]:
    """Those to check whose faults are known."""
    return [file for file in judged(scope) if file.config.loss]


@once
def every(scope: Scope) -> list[ConfigFile]:
    """Staged or not."""
    return list(configs_at(scope, layout.possible_configs(scope)))


def configs_at(scope: Scope, candidates: Iterable[str]) -> Iterator[ConfigFile]:
    """Those of the paths that are a host's config. Test fixtures are not."""
    return filter(None, (config_at(scope, path) for path in candidates if path.endswith(CONFIG_ENDINGS)))


@once_for
def config_at(scope: Scope, path: str) -> ConfigFile | None:
    matches = [
        ConfigFile(scope, path, host, config, base)
        for host in hosts.every()
        for config in host.configs
        if (base := base_of(path, config.pattern)) is not None
        and (not config.beside or scope.files.mode(paths.join(base, config.beside)))
    ]
    if not matches or layout.is_fixture(scope, path) or not scope.files.is_file(path):
        return None
    file = min(matches, key=_remoteness) if len(matches) > 1 else matches[0]
    if scope.is_agent and scope.runtime != "claude" and file.host.name == "claude" and not file.config.servers:
        return None  # Trinity runs another host here, and hands it only the servers
    content = layout.content_of(scope.files, path)
    is_at_top = file.base in (scope.root, scope.project.base)
    if content.startswith(_FILTERED) or not (is_at_top or file.config.sign.encode() in content):
        return None
    return file


def _remoteness(file: ConfigFile) -> tuple[bool, bool]:
    """A file that several hosts read is judged as a plugin's if it is one, and else by a host that is in use."""
    return not file.config.beside, file.host not in hosts_in_use(file.scope, file.base)
