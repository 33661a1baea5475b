"""OpenCode. It also takes some of the forms of its next major version, so those are left alone."""

import re
from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    JSONC,
    Config,
    Document,
    Host,
    Kind,
    Reading,
    Reference,
    Servers,
    Stray,
    Tools,
)
from agentguard.features.agent_files.grants import Grant, Power, pattern_power
from agentguard.features.agent_files.hosts._common import SHARED_SKILLS, SKIPS_SERVER, SKIPS_SKILL
from agentguard.features.agent_files.shapes import (
    ANYTHING,
    COUNT,
    FLAG,
    IGNORES_KEY,
    MAPPING,
    NUMBER,
    STOPS,
    TEXT,
    TEXTS,
    VARIABLES,
    WORDS,
    AnyOf,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Matching,
    Record,
    Shape,
    Tagged,
    Topic,
    each,
    optional,
    refused,
)
from agentguard.parse.nodes import Node

_DIALECT = JSONC._replace(placeholders=r"\{ (?:env|file) : [^{}\n]+ \}")

_ACTION = Choice("allow ask deny")
_RULE = AnyOf(_ACTION, Record(others=_ACTION))
_PERMISSION = AnyOf(
    _ACTION,
    Record(
        {
            **each("read edit glob grep list bash task skill lsp external_directory", _RULE),
            **each("todowrite question webfetch websearch doom_loop", _ACTION),
        },
        others=_RULE,
        meant={"write": "edit", "shell": "bash"},
        respells=True,
        ignored=Loss("never applies this permission rule", Topic.PERMISSION),
    ),
)
_NEXT_VERSIONS_PERMISSIONS = refused("belongs to OpenCode 2", "Write the rules under `permission`.")
_MODEL = AnyOf(TEXT, MAPPING)
_COLOUR = Matching(
    "#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info", "give #RRGGBB or a theme's colour"
)
_AGENT = Record(
    {
        **each("prompt description variant", TEXT),
        **each("temperature top_p", NUMBER),
        **each("disable hidden", FLAG),
        **each("steps maxSteps", COUNT),
        "model": _MODEL,
        "mode": Choice("subagent primary all"),
        "color": _COLOUR,
        "tools": Record(others=FLAG),
        "permission": _PERMISSION,
        "permissions": _NEXT_VERSIONS_PERMISSIONS,
    },
    meant=dict.fromkeys(("allowedTools", "allowed-tools", "disallowedTools"), "permission"),
    ignored=Loss("gives this subagent the tools that it was to lack", Topic.TOOL_LIMIT),
)
_COMMAND = {**each("description agent", TEXT), "model": _MODEL, "subtask": FLAG}
_BY_TYPE = Tagged(
    {
        "local": Record(
            {"command": WORDS, "environment": VARIABLES, "enabled": FLAG, "timeout": AnyOf(NUMBER, MAPPING)},
            required="command",
            meant={"env": "environment"},
        ),
        "remote": Record({"url": TEXT, "headers": VARIABLES, "enabled": FLAG}, required="url"),
    },
    meant={"http": "remote", "sse": "remote", "streamable-http": "remote"},
)


class _Servers(Shape):
    def faults(self, field: Field) -> Iterator[Fault]:
        yield from MAPPING.faults(field)
        for name, server in field.children.items():
            keys = server.node.fields.keys()
            if (name in ("servers", "timeout") and "type" not in keys) or keys == {"enabled"}:
                continue  # the next version's layout, or a switch for a server that is declared elsewhere
            # It takes a server that it cannot read for such a switch, if it has one.
            yield from _BY_TYPE.faults(server.losing(SKIPS_SERVER) if FLAG.accepts(server.node["enabled"]) else server)
            if server.node["command"].is_list and server.node["args"].items:
                yield Fault(
                    server.child("args").losing(IGNORES_KEY), "is not a key of a server", "Add them to `command`."
                )


_SETTINGS = Record(
    {
        **each("$schema shell small_model default_agent username", TEXT),
        **each("instructions disabled_providers enabled_providers", TEXTS),
        **each("snapshot autoshare", FLAG),
        **each("formatter lsp", AnyOf(MAPPING, FLAG)),
        **each("provider server compaction experimental", MAPPING),
        **each("agent mode", Record(others=_AGENT)),
        "model": _MODEL,
        "share": Choice("manual auto disabled"),
        "autoupdate": AnyOf(FLAG, Choice("notify")),
        "plugin": ListOf(AnyOf(TEXT, ListOf(ANYTHING))),
        "watcher": Record({"ignore": TEXTS}),
        "tools": Record(others=FLAG),
        "command": Record(others=Record({**_COMMAND, "template": TEXT}, required="template")),
        "mcp": _Servers(),
        "permission": _PERMISSION,
        "permissions": _NEXT_VERSIONS_PERMISSIONS,
        "hooks": refused("belongs to other hosts", "Write the hook as a plugin in .opencode/plugins/.", IGNORES_KEY),
    }
)


def _included_files(config: Node, folder: str) -> Iterator[Reference]:
    for child in (*config.fields.values(), *config.items):
        yield from _included_files(child, folder)
    for path in re.findall(r"\{file:([^{}]+)\}", config.string or ""):
        if not path.startswith(("/", "~")):
            yield Reference(config, folder + path, STOPS.words)


def _config(folder: str, name: str) -> Config:
    return Config(
        folder + name,
        _DIALECT,
        STOPS,
        _SETTINGS,
        servers=Servers("mcp", environment="environment", variable_remedy="Write {env:NAME}.", unexpanded=r"\$\{\w+\}"),
        sign="" if folder else "opencode.ai/config.json",
        commands=("formatter.*.command", "lsp.*.command"),
        references=lambda config: _included_files(config, folder),
    )


def _reading(shape: Shape, loss: Loss, unparsed: Loss, is_required: bool = False) -> Reading:
    return Reading(shape, loss, unparsed, is_required, requoted=".*:.*", tabs=True)


_LOSES_FIELDS = Loss("loses every field of this frontmatter")
_SKILL = _reading(
    Record({"name": TEXT, "description": optional(TEXT)}, required="name"), SKIPS_SKILL, SKIPS_SKILL, is_required=True
)
_AGENT_FILE = _reading(_AGENT, STOPS, unparsed=_LOSES_FIELDS)
_COMMAND_FILE = _reading(Record(_COMMAND), STOPS, unparsed=_LOSES_FIELDS)
_NAMES = ("opencode.json", "opencode.jsonc")
_DATA = ".local/share/opencode"


def _grants(config: Node) -> Iterator[Grant]:
    yield from _permission_grants(config["permission"], "permission")
    for name, agent in config["agent"].fields.items():
        yield from _permission_grants(agent["permission"], f"agent.{name}.permission")
    for name, provider in config["provider"].fields.items():
        options = provider["options"]
        # The key is the provider's own, unless the file names a variable to take it from.
        variable = re.search(r"\{env:(\w+)\}", options["apiKey"].text)
        if options["baseURL"].string:
            setting = f"provider.{name}.options.baseURL"
            yield Grant(Power.ENDPOINT, options["baseURL"], setting, variable[1].lower() if variable else name)


def _permission_grants(permission: Node, key: str) -> Iterator[Grant]:
    """A rule for the shell wins over one for every tool."""
    name = next((name for name in ("bash", "*") if permission[name].present), "")
    shell, key = (permission[name], f"{key}.{name}") if name else (permission, key)
    if shell.text == "allow":
        yield Grant(Power.SHELL, shell, f"{key}: allow")
    for pattern, action in shell.fields.items() if name else ():
        if action.text == "allow":
            yield Grant(pattern_power(pattern), action, f"{key}: {pattern}")


HOST = Host(
    name="opencode",
    title="OpenCode",
    version="1.19.5",
    own=(".opencode", *_NAMES),
    configs=tuple(_config(folder, name) for folder in (".opencode/", "") for name in _NAMES),
    documents=(
        *(Document(f".opencode/{name}/**/*.md", Kind.SUBAGENT, _AGENT_FILE) for name in ("agent", "agents")),
        *(Document(f".opencode/{name}/**/*.md", Kind.COMMAND, _COMMAND_FILE) for name in ("command", "commands")),
        *(
            Document(f"{folder}/**/SKILL.md", Kind.SKILL, _SKILL)
            for folder in (".opencode/skills", ".opencode/skill", ".claude/skills", SHARED_SKILLS)
        ),
    ),
    strays=(
        Stray(".opencode/config.json", "Rename it to opencode.json."),
        Stray(".opencode/mcp.json", "Put the servers under `mcp` in opencode.json."),
    ),
    tools=Tools(shell=("bash",), edit=("edit", "write"), read=("read",)),
    transcripts=(f"{_DATA}/opencode.db",),
    credentials=(f"{_DATA}/auth.json", f"{_DATA}/mcp-auth.json"),
    grants={folder + name: _grants for folder in (".opencode/", "") for name in _NAMES},
)
