"""Codex."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    TOML,
    Budget,
    Config,
    Dialect,
    Document,
    Hooks,
    Host,
    Kind,
    Reading,
    Reference,
    Servers,
    Stray,
    Tools,
)
from agentguard.features.agent_files.grants import Grant, Power
from agentguard.features.agent_files.guard_protocol import GuardProtocol, Shell, grouped
from agentguard.features.agent_files.hosts._common import (
    LOSES_HOOKS,
    LOSES_SERVERS,
    SHARED_SKILLS,
    SKIPS_HOOK,
    SKIPS_SKILL,
    SKIPS_SUBAGENT,
)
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
    WHOLE,
    WORD,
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
    optional,
    refused,
)
from agentguard.parse.nodes import Node

_CONFIG = ".codex/config.toml"
_EVENTS = """
    PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd UserPromptSubmit
    SubagentStart SubagentStop Stop Interrupt
"""

_COMMAND = {"command": TEXT, "timeout": optional(COUNT), "statusMessage": optional(TEXT), "async": FLAG}
_UNSUPPORTED = refused("has a type that is not supported", "Make it a command hook.", SKIPS_HOOK)
_HANDLER = Tagged(
    {"command": Record(_COMMAND, required="command"), "mcp_tool": ANYTHING, **each("prompt agent", _UNSUPPORTED)}
)


def _handler_outside_group(group: Field) -> Iterator[Fault]:
    if group.node["command"].present and not group.node["hooks"].present:
        yield Fault(group.losing(SKIPS_HOOK), "has no `hooks`", "Put the handler in the `hooks` list of a group.")


_GROUP = Part(Record({"matcher": optional(TEXT), "hooks": ListOf(_HANDLER)}), _handler_outside_group)
_HOOKS = Record(each(_EVENTS, ListOf(_GROUP)))


def _transport(server: Field) -> Iterator[Fault]:
    keys = server.node.fields
    foreign: tuple[str, ...]
    if "command" in keys:
        kind, foreign = "command", ("url", "http_headers", "env_http_headers", "bearer_token_env_var")
    elif "url" in keys:
        kind, foreign = "url", ("args", "env", "env_vars", "cwd")
    else:
        # A person's own config may give the rest of the server.
        yield Fault(server, "has neither `command` nor `url`", "Add one of them.", is_certain=False)
        return
    for key in (*foreign, "bearer_token"):
        if key in keys:
            yield Fault(server.child(key), f"is not allowed in a server with a {kind}", "Remove the key.")


_SERVER = Record(
    {
        **each("command url cwd bearer_token_env_var", TEXT),
        **each("enabled required", FLAG),
        **each("startup_timeout_sec tool_timeout_sec", NUMBER),
        **each("enabled_tools disabled_tools", TEXTS),
        **each("env http_headers env_http_headers", VARIABLES),
        "args": WORDS,
        "env_vars": ListOf(AnyOf(TEXT, MAPPING)),
        "startup_timeout_ms": COUNT,
    },
    meant={
        "headers": "http_headers",
        "environment": "env",
        "includeTools": "enabled_tools",
        "excludeTools": "disabled_tools",
    },
    respells=True,
)
_ROLE_ENTRY = Record(each("description config_file", TEXT))
_NOT_IN_A_PROJECT = Loss("ignores this key in a project", Topic.KEY, is_minor=True)
_SHARED_WITH_ROLES = {
    **each("model review_model instructions developer_instructions model_instructions_file compact_prompt", TEXT),
    **each("model_reasoning_effort plan_mode_reasoning_effort service_tier default_permissions", TEXT),
    **each("model_context_window model_auto_compact_token_limit", WHOLE),
    **each("project_doc_max_bytes tool_output_token_limit", COUNT),
    **each("allow_login_shell hide_agent_reasoning show_raw_agent_reasoning check_for_update_on_startup", FLAG),
    **each("project_doc_fallback_filenames project_root_markers", TEXTS),
    **each("permissions history tui tools plugins apps memories analytics feedback windows", MAPPING),
    "approval_policy": AnyOf(Choice("on-request on-failure never"), MAPPING),
    "approvals_reviewer": Choice("user auto_review guardian_subagent"),
    "sandbox_mode": Choice("read-only workspace-write danger-full-access"),
    "model_reasoning_summary": Choice("auto concise detailed none"),
    "model_verbosity": Choice("low medium high"),
    "personality": Choice("none friendly pragmatic"),
    "web_search": Choice("disabled cached indexed live"),
    "file_opener": Choice("vscode vscode-insiders windsurf cursor none"),
    "sandbox_workspace_write": Record(
        {**each("network_access exclude_slash_tmp exclude_tmpdir_env_var", FLAG), "writable_roots": TEXTS}
    ),
    "shell_environment_policy": Record(
        {"inherit": Choice("core all none"), "set": VARIABLES, **each("exclude include_only", TEXTS)}
    ),
    "features": Record(others=AnyOf(FLAG, MAPPING)),
    "skills": Record({"config": ListOf(MAPPING)}),
    "agents": Record(each("max_threads max_depth", WHOLE), others=AnyOf(_ROLE_ENTRY, ANYTHING)),
    "mcp_servers": Record(others=Part(_SERVER, _transport)),
    "hooks": _HOOKS,
}
_SETTINGS = Record(
    {
        **_SHARED_WITH_ROLES,
        **each(
            "openai_base_url model_provider model_providers notify profile profiles otel",
            refused("counts only in a person's own config", "Move it to ~/.codex/config.toml.", _NOT_IN_A_PROJECT),
        ),
        **each(
            "network_access writable_roots",
            refused("is not under sandbox_workspace_write", "Move it there.", IGNORES_KEY),
        ),
    },
    meant={"sandbox": "sandbox_mode", "approval_mode": "approval_policy", "ask_for_approval": "approval_policy"},
    respells=True,
)
_CLAUDES_KEYS = each(
    "color prompt system_prompt allowed_tools disallowedTools permissionMode reasoning_effort",
    refused("is not a key that it knows", "Remove the key."),
)
_ROLE = Record(
    {**_SHARED_WITH_ROLES, **_CLAUDES_KEYS, **each("name description", TEXT)},
    required="name description developer_instructions",
)


def _named_files(config: Node) -> Iterator[Reference]:
    named = [(config["model_instructions_file"], STOPS)]
    named += [(role["config_file"], SKIPS_SUBAGENT) for role in config["agents"].fields.values()]
    for node, loss in named:
        if node.string and not node.text.startswith(("/", "~")) and ":" not in node.text:
            yield Reference(node, f".codex/{node.text}", loss.words)


_SKILL = Reading(
    Record(
        {
            "name": optional(AnyOf(Matching(".{0,64}", "keep within 64 characters"), NUMBER)),
            "description": AnyOf(Matching(r".*\S.*", "say anything"), NUMBER),
            "metadata": optional(MAPPING),
        },
        required="description",
    ),
    SKIPS_SKILL,
    SKIPS_SKILL,
    is_required=True,
    bom=False,
    requoted=r"[\[{@`] .* | .* :\s .*",
)
_TO_CONFIG = f"Write it as TOML in {_CONFIG}."
_PLUGIN = ".codex-plugin/plugin.json"


def _grants(config: Node) -> Iterator[Grant]:
    """Base URLs, providers and profiles are absent because a project cannot set them."""
    if (sandbox := config["sandbox_mode"]).text == "danger-full-access":
        yield Grant(Power.NO_SANDBOX, sandbox, 'sandbox_mode = "danger-full-access"')
    if (network := config["sandbox_workspace_write"]["network_access"]).value is True:
        yield Grant(Power.NARROW, network, "network_access")
    for name, server in config["mcp_servers"].fields.items():
        if (mode := server["default_tools_approval_mode"]).text == "approve":
            yield Grant(Power.SERVER_TOOLS, mode, f"mcp_servers.{name}.default_tools_approval_mode")


# It runs a command to which a hook answers `ask`.
_GUARD = GuardProtocol(
    ".codex/hooks.json",
    "PreToolUse",
    grouped("Bash", timeout=10),
    {"Bash": Shell.NATIVE},
    signs=("turn_id",),
    next_step="Codex runs it once you trust the folder and approve the hook under /hooks.",
)

HOST = Host(
    name="codex",
    title="Codex",
    version="0.177.3",
    own=(".codex", ".codex-plugin", "AGENTS.override.md"),
    is_presumed=True,
    configs=(
        Config(
            _CONFIG,
            TOML,
            STOPS,
            _SETTINGS,
            has_hooks=True,
            servers=Servers(
                "mcp_servers",
                unexpanded=r"\$\{[\w:]+\}",
                needs_args=True,
                variable_remedy="Name the variable in env_vars, bearer_token_env_var or env_http_headers.",
            ),
            references=_named_files,
        ),
        Config(
            ".codex/hooks.json",
            Dialect(bom=False),
            LOSES_HOOKS._replace(blocks=True),
            Record({"hooks": _HOOKS, "description": optional(TEXT)}, others=None),
            has_hooks=True,
        ),
        Config(".codex/agents/**/*.toml", TOML, SKIPS_SUBAGENT, _ROLE, named_by=_CONFIG),
        Config(
            _PLUGIN,
            Dialect(),
            Loss("does not load this plugin", Topic.PLUGIN),
            Record({"version": WORD}),
            is_plugin=True,
        ),
        Config(
            ".mcp.json", Dialect(), LOSES_SERVERS, servers=Servers("mcpServers", True), beside=_PLUGIN, is_plugin=True
        ),
    ),
    documents=(
        Document("AGENTS.md", Kind.INSTRUCTIONS),
        Document("AGENTS.override.md", Kind.INSTRUCTIONS),
        Document(".codex/skills/**/SKILL.md", Kind.SKILL, _SKILL),
        Document(f"{SHARED_SKILLS}/**/SKILL.md", Kind.SKILL, _SKILL),
    ),
    strays=(
        Stray(".codex/config.json", _TO_CONFIG),
        Stray(".codex/config.yaml", _TO_CONFIG),
        Stray(".codex/mcp.json", f"Write each server as [mcp_servers.NAME] in {_CONFIG}."),
        Stray(".codex/hooks/hooks.json", "Move it to .codex/hooks.json."),
        Stray(".codex/agents/*.md", "Write it as TOML, with name, description and developer_instructions."),
    ),
    budget=Budget(("AGENTS.override.md", "AGENTS.md"), 32 * 1024, _CONFIG, "project_doc_max_bytes"),
    tools=Tools(shell=("Bash",), edit=("apply_patch", "Edit", "Write")),
    hooks=Hooks(
        events=tuple(_EVENTS.split()),
        tool_events=("PreToolUse", "PermissionRequest", "PostToolUse"),
        meant={"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse"},
        sets_no_others=True,
    ),
    transcripts=(".codex/sessions/**/rollout-*.jsonl", ".codex/history.jsonl", ".codex/*.sqlite"),
    credentials=(".codex/auth.json",),
    grants={_CONFIG: _grants},
    guard=_GUARD,
)
