"""Gemini CLI. Only bad syntax stops it: it complains of a bad value in its settings, and carries on."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    JSONC,
    TOML,
    Config,
    Dialect,
    Document,
    Hooks,
    Host,
    Kind,
    Reading,
    Servers,
    Stray,
    Tools,
)
from agentguard.features.agent_files.grants import Grant, Power, endpoints, rule_power
from agentguard.features.agent_files.guard_protocol import GuardProtocol, Shell, grouped
from agentguard.features.agent_files.hosts._common import (
    SHARED_SKILLS,
    SKIPS_HOOK,
    SKIPS_SERVER,
    SKIPS_SKILL,
    SKIPS_SUBAGENT,
)
from agentguard.features.agent_files.shapes import (
    ANYTHING,
    COUNT,
    IGNORES_KEY,
    MAPPING,
    NUMBER,
    STOPS,
    TEXT,
    TEXTS,
    WORDS,
    AnyOf,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Matching,
    Part,
    Record,
    Tagged,
    Topic,
    each,
    refused,
)
from agentguard.parse.nodes import Node

_SETTINGS_FILE = ".gemini/settings.json"
_EVENTS = """
    BeforeTool AfterTool BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection SessionStart SessionEnd
    PreCompress Notification
"""
_TOOLS = Tools(
    shell=("run_shell_command",),
    edit=("write_file", "replace"),
    read=("read_file", "read_many_files"),
    others=("glob", "grep_search", "list_directory", "google_web_search", "web_fetch", "write_todos", "activate_skill"),
)
_CLAUDES_TOOLS = {
    "Bash": "run_shell_command",
    "Read": "read_file",
    "Write": "write_file",
    "Edit": "replace",
    "Grep": "grep_search",
    "Glob": "glob",
    "WebFetch": "web_fetch",
    "WebSearch": "google_web_search",
}
_SHORTEST_TIMEOUT = 100  # milliseconds; less is a number of seconds, and too little to start a script
_REJECTS = Loss("rejects this setting")


def _timeout_in_seconds(timeout: Field) -> Iterator[Fault]:
    if isinstance(timeout.node.value, int) and 0 < timeout.node.value < _SHORTEST_TIMEOUT:
        loss = Loss("stops this hook before it can answer", Topic.HOOK)
        yield Fault(timeout.losing(loss), "counts milliseconds", f"Write {timeout.node.value}000 for as many seconds.")


def _claudes_tool(tool: Field) -> Iterator[Fault]:
    name = tool.node.text.partition("(")[0]
    if meant := _CLAUDES_TOOLS.get(name):
        yield Fault(tool, f"names `{name}`, which is not one of its tools", f"Write {meant}.")


def _has_transport(server: Field) -> Iterator[Fault]:
    if not any(key in server.node.fields for key in ("command", "url", "httpUrl", "tcp")):
        yield Fault(server, "has neither `command` nor `url`", "Add one of them.")


_HANDLER = Tagged(
    {"command": Record({"command": TEXT, "timeout": Part(ANYTHING, _timeout_in_seconds)}, required="command")}
)
_GROUPS = ListOf(Record({"matcher": TEXT, "hooks": ListOf(_HANDLER)}, required="hooks"))
_SERVER = Record(
    {
        **each("command url httpUrl cwd", TEXT),
        "args": WORDS,
        **each("env headers", MAPPING),
        **each("includeTools excludeTools", TEXTS),
    },
    meant={"environment": "env", "enabled_tools": "includeTools", "disabled_tools": "excludeTools"},
)
_TOOL_RULES = ListOf(Part(TEXT, _claudes_tool, loss=Loss("never applies this rule", Topic.PERMISSION)))
_SETTINGS = Record(
    {
        **each("ui ide privacy model context security advanced experimental mcp output skills", MAPPING),
        "general": Record({"defaultApprovalMode": Choice("default auto_edit plan")}),
        "tools": Record(each("core allowed exclude", _TOOL_RULES)),
        "hooks": Part(Record(each(_EVENTS, _GROUPS)), loss=SKIPS_HOOK),
        "mcpServers": AnyOf(Record(others=Part(_SERVER, _has_transport, loss=SKIPS_SERVER)), ANYTHING),
        "permissions": refused("belongs to Claude Code", "Use tools.allowed and tools.exclude.", IGNORES_KEY),
        "contextFileName": refused("is a retired name", "Move the value to context.fileName.", IGNORES_KEY),
        "excludeTools": refused("is a retired name", "Move the value to tools.exclude.", IGNORES_KEY),
        "coreTools": refused("is a retired name", "Move the value to tools.core.", IGNORES_KEY),
    }
)

_SKILL = Reading(Record(required="name description"), SKIPS_SKILL, SKIPS_SKILL, is_required=True, by_lines=True)
_LOCAL_AGENT = Record(
    {
        **each("kind description display_name model", TEXT),
        **each("max_turns timeout_mins", COUNT),
        "name": Matching("[a-z0-9_-]+", "keep to lower-case letters, digits, `-` and `_`"),
        "tools": ListOf(Part(TEXT, _claudes_tool)),
        "mcp_servers": MAPPING,
        "temperature": NUMBER,
    },
    required="name description",
    others=None,
    respells=True,
)


def _local_agent(agent: Field) -> Iterator[Fault]:
    if agent.node.is_mapping and not any(key.startswith("agent_card") for key in agent.node.fields):
        yield from _LOCAL_AGENT.faults(agent)


_TO_SETTINGS = f"Move its content to {_SETTINGS_FILE}."


def _grants(settings: Node) -> Iterator[Grant]:
    for rule in settings["tools"]["allowed"].items:
        yield Grant(rule_power(rule.text, (*_TOOLS.shell, "ShellTool"), is_prefix=True), rule, rule.text)
    for name, server in settings["mcpServers"].fields.items():
        if server["trust"].value is True:
            yield Grant(Power.SERVER_TOOLS, server["trust"], f"mcpServers.{name}.trust")


def _endpoints(variables: Node) -> Iterator[Grant]:
    return endpoints(variables, "GOOGLE_(?:GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT", "google")


_GUARD = GuardProtocol(
    _SETTINGS_FILE,
    "BeforeTool",
    grouped("run_shell_command", timeout=10_000),
    {"run_shell_command": Shell.NATIVE},
    ask=lambda reason: {"decision": "ask", "reason": reason, "systemMessage": reason},
    off_switches={"hooksConfig.enabled": False},
    next_step="Gemini CLI runs it in a trusted folder.",
)

HOST = Host(
    name="gemini",
    title="Gemini CLI",
    version="0.72.0",
    # .gemini/ alone may be the settings of a review service of the same name.
    own=("GEMINI.md", _SETTINGS_FILE, ".gemini/skills", ".gemini/commands", ".gemini/agents"),
    configs=(
        Config(
            _SETTINGS_FILE,
            Dialect(comments=True, bom=False),
            STOPS,
            Part(_SETTINGS, loss=_REJECTS),
            has_hooks=True,
            servers=Servers("mcpServers", urls=("url", "httpUrl"), needs_args=True),
            commands=("tools.discoveryCommand", "tools.callCommand", "mcp.serverCommand"),
        ),
        Config(
            ".gemini/commands/**/*.toml",
            TOML,
            Loss("skips this command"),
            Record(each("prompt description", TEXT), required="prompt"),
        ),
    ),
    documents=(
        Document("GEMINI.md", Kind.INSTRUCTIONS),
        Document(".gemini/commands/**/*.toml", Kind.COMMAND),
        Document(
            ".gemini/agents/*.md",
            Kind.SUBAGENT,
            Reading(Part(ANYTHING, _local_agent), SKIPS_SUBAGENT, SKIPS_SUBAGENT, is_required=True),
        ),
        Document(".gemini/skills/*/SKILL.md", Kind.SKILL, _SKILL),
        Document(f"{SHARED_SKILLS}/*/SKILL.md", Kind.SKILL, _SKILL),
    ),
    strays=(
        Stray(".gemini/hooks.json", _TO_SETTINGS),
        Stray(".gemini/mcp.json", _TO_SETTINGS),
        Stray(".gemini/policies/*.toml", "Move it to ~/.gemini/policies/, or pass it with --policy."),
        Stray(".gemini/commands/**/*.md", "Write it as a .toml file with a `prompt`."),
    ),
    tools=_TOOLS,
    hooks=Hooks(
        events=(*_EVENTS.split(), "enabled", "disabled", "notifications"),  # the last three are settings
        tool_events=("BeforeTool", "AfterTool"),
        meant={
            "PreToolUse": "BeforeTool",
            "PostToolUse": "AfterTool",
            "PreCompact": "PreCompress",
            "UserPromptSubmit": "BeforeAgent",
            "Stop": "AfterAgent",
        },
        matches_part=True,
        project_variables=("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"),
    ),
    transcripts=(".gemini/tmp/*/chats/**/*",),
    credentials=(".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json", ".gemini/gemini-credentials.json"),
    grants={_SETTINGS_FILE: _grants, ".gemini/.env": _endpoints},
    unjudged=(
        Config(".gemini/.env", Dialect("dotenv"), None),
        Config(
            "gemini-extension.json", JSONC, None, servers=Servers("mcpServers", urls=("url", "httpUrl")), is_plugin=True
        ),
    ),
    guard=_GUARD,
)
