"""Claude Code's plugins and marketplaces, in .claude-plugin/."""

import posixpath
from collections.abc import Iterator

from agentguard.features.agent_files.declaration import Reference
from agentguard.features.agent_files.hosts.claude.hooks import EVENTS, misplaced_hooks
from agentguard.features.agent_files.hosts.claude.servers import SERVER
from agentguard.features.agent_files.shapes import (
    ANYTHING,
    FLAG,
    MAPPING,
    TEXT,
    TEXTS,
    WORD,
    AnyOf,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Matching,
    Part,
    Record,
    Shape,
    Text,
    Topic,
    each,
)
from agentguard.parse.nodes import Node

LOSES_PLUGIN = Loss("does not load this plugin", Topic.PLUGIN)
LOSES_MARKETPLACE = Loss("cannot add this marketplace", Topic.PLUGIN)
_CANNOT_INSTALL = Loss("cannot install this plugin", Topic.PLUGIN)
_LOSES_PART = Loss("loads this plugin only in part", Topic.PLUGIN)
_IGNORES_DETAIL = Loss("ignores this field, and older releases refuse the plugin", Topic.PLUGIN, is_minor=True)
COMPONENTS = ("commands", "agents", "skills", "hooks", "mcpServers", "lspServers", "outputStyles")


class _Path(Text):
    """A path inside the plugin or marketplace."""

    def __init__(self, ending: str = "") -> None:
        super().__init__()
        self.ending = ending

    def inner_faults(self, field: Field) -> Iterator[Fault]:
        import json

        path = field.node.text
        if path.startswith("/") or ".." in path.split("/") or ":" in path:
            outside = field.losing(_LOSES_PART) if path.startswith("./") and field.loss == LOSES_PLUGIN else field
            yield Fault(outside, f"names {field.node.shown}, which is outside its folder", "Write a path inside it.")
        elif not path.endswith(self.ending):
            remedy = f"List each {self.ending} file."
            yield Fault(field, f"names {field.node.shown}, which is not a {self.ending} file", remedy)
        elif path != "." and not path.startswith("./"):
            corrected = json.dumps(f"./{path}", ensure_ascii=False) if path else ""
            yield Fault(field, f"names {field.node.shown} without `./` before it", "Add `./`.", new_value=corrected)


def _one_or_more(shape: Shape) -> Shape:
    return AnyOf(shape, ListOf(shape))


def _path_or_address(field: Field) -> Iterator[Fault]:
    """A bundle of servers may be downloaded."""
    if field.node.string is not None and not field.node.text.startswith(("http://", "https://")):
        yield from _Path().faults(field)


_NAME = Matching(r"[^ ]+", "hold a name without spaces")
_OPTION = Record(
    {"type": Choice("string number boolean directory file"), **each("title description", TEXT)},
    required="type title description",
)
_COMPONENTS = {
    "commands": AnyOf(_one_or_more(_Path()), Record(others=MAPPING)),
    "agents": _one_or_more(_Path(".md")),
    "skills": _one_or_more(_Path()),
    "outputStyles": _one_or_more(_Path()),
    "hooks": _one_or_more(AnyOf(_Path(".json"), EVENTS)),
    "mcpServers": _one_or_more(AnyOf(Part(TEXT, _path_or_address), Record(others=SERVER))),
    "lspServers": _one_or_more(AnyOf(_Path(".json"), MAPPING)),
}
_DETAILS = {**each("description homepage repository license", TEXT), "author": MAPPING, "keywords": TEXTS}

MANIFEST = Record(
    {
        **_COMPONENTS,
        **{key: Part(shape, loss=_IGNORES_DETAIL) for key, shape in _DETAILS.items()},
        "name": _NAME,
        "version": WORD,
        "dependencies": ListOf(ANYTHING),
        "userConfig": Record(others=_OPTION),
    },
    required="name",
)


def _holds_hooks(top: Field) -> Iterator[Fault]:
    if not any(misplaced := list(misplaced_hooks(top))) and not any(
        key in top.node.fields for key in ("hooks", "modules")
    ):
        yield Fault(top.losing(_LOSES_PART), "has no `hooks`", "Put the events in a mapping named hooks.")
    yield from misplaced


HOOKS_FILE = Part(Record({"hooks": EVENTS}), _holds_hooks)

_REMOTE_SOURCES = {"github": "repo", "url": "url", "git-subdir": "url path", "npm": "package"}
_ENTRY = Record(
    {**_COMPONENTS, "name": _NAME, "version": WORD, "strict": FLAG, "source": AnyOf(TEXT, MAPPING)},
    required="name source",
)


def _sources(marketplace: Field) -> Iterator[Fault]:
    names = set()
    for entry in marketplace.child("plugins").losing(_CANNOT_INSTALL).items:
        source, name = entry.child("source"), entry.child("name")
        if source.node.is_mapping:
            yield from _remote_source(source)
        elif source.node.string is not None and not _is_under_plugin_root(marketplace.node, source.node.text):
            yield from _Path().faults(source)
        if name.node.string and name.node.string in names:
            loss = Loss("installs only the first plugin of this name", Topic.PLUGIN)
            yield Fault(name.losing(loss), f"is {name.node.shown} twice", "Rename or remove one of them.")
        names.add(name.node.string)


def _remote_source(source: Field) -> Iterator[Fault]:
    kind = source.node["source"].text
    if kind in ("git", "local", "directory"):  # newer kinds may exist, but these belong to other files
        remedy = "Write a path that starts with `./`, or use the kind github, url, git-subdir or npm."
        yield Fault(source, f"has the kind {source.node['source'].shown}, which a plugin cannot have", remedy)
    yield from Record(required=f"source {_REMOTE_SOURCES.get(kind, '')}").faults(source)


def _is_under_plugin_root(marketplace: Node, source: str) -> bool:
    return bool(marketplace["metadata"]["pluginRoot"].string) and source != "." and "/" not in source


MARKETPLACE = Part(
    Record(
        {
            "name": _NAME,
            "owner": Record({"name": TEXT}, required="name"),
            "plugins": ListOf(Part(_ENTRY, loss=_CANNOT_INSTALL)),
            "version": WORD,
            "metadata": MAPPING,
        },
        required="name owner plugins",
    ),
    _sources,
)


def component_paths(manifest: Node, folder: str = "") -> Iterator[Reference]:
    for key in COMPONENTS:
        for node in manifest[key].items or [manifest[key]]:
            if (node.string or "").startswith("./") and ".." not in node.text.split("/"):
                yield Reference(node, posixpath.join(folder, node.text), _LOSES_PART.words, is_folder=key == "skills")


def plugin_folders(marketplace: Node) -> Iterator[Reference]:
    for entry in marketplace["plugins"].items:
        source = entry["source"]
        folder = source.string or ""
        if folder and _is_under_plugin_root(marketplace, folder):
            folder = posixpath.join(marketplace["metadata"]["pluginRoot"].text, folder)
        elif folder != "." and not folder.startswith("./"):
            continue
        yield Reference(source, folder, _CANNOT_INSTALL.words, is_folder=True)
        yield from component_paths(entry, folder)
