"""GitHub Copilot: its command line, which was run, and VS Code, whose documentation was read.

Both read most of these files, and VS Code forgives more, so only the syntax of .mcp.json blocks.
"""

import re
from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    JSONC,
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
from agentguard.features.agent_files.grants import Grant, Power, pattern_power
from agentguard.features.agent_files.guard_protocol import (
    GuardProtocol,
    Json,
    Shell,
    permission_decision,
    pre_tool_use_output,
)
from agentguard.features.agent_files.hosts._common import (
    LOSES_HOOKS,
    LOSES_SERVERS,
    SHARED_SKILLS,
    SKIPS_HOOK,
    SKIPS_SKILL,
    SKIPS_SUBAGENT,
    servers_under,
)
from agentguard.features.agent_files.shapes import (
    ANYTHING,
    FLAG,
    MAPPING,
    NUMBER,
    TEXT,
    TEXTS,
    VARIABLES,
    WORDS,
    AnyOf,
    Fault,
    Field,
    ListOf,
    Loss,
    Matching,
    Part,
    Record,
    Shape,
    Tagged,
    each,
    optional,
)
from agentguard.parse.nodes import Node

_EVENTS = """
    sessionStart sessionEnd userPromptSubmitted userPromptTransformed preToolUse preMcpToolCall postToolUse
    postToolUseFailure permissionRequest agentStop subagentStart subagentStop preCompact errorOccurred notification
"""
# Under these a hook gets its input in Claude Code's form, and its matcher may use either host's names.
_CLAUDES_EVENTS = """
    SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionRequest Stop
    SubagentStart SubagentStop PreCompact ErrorOccurred Notification
"""
_COMMAND_KEYS = ("bash", "command", "powershell", "linux", "osx", "windows", "exec")


def _runs_something(handler: Field) -> Iterator[Fault]:
    if not any(key in handler.node.fields for key in _COMMAND_KEYS):
        yield Fault(handler, "has no command", "Add `bash`, `powershell` or `command`.")


def _matcher_is_a_pattern(matcher: Field) -> Iterator[Fault]:
    if matcher.node.text in ("", "*") and "preToolUse" in matcher.keys:
        yield Fault(matcher, "is empty or `*`, which is no pattern", "Leave the matcher out to match every tool.")


_COMMAND = Record(
    {
        **each("bash powershell command cwd", TEXT),
        **each("timeout timeoutSec", NUMBER),
        "env": VARIABLES,
        "matcher": Part(TEXT, _matcher_is_a_pattern),
    }
)
_HANDLER = Tagged({"command": Part(_COMMAND, _runs_something), "http": ANYTHING, "prompt": ANYTHING}, "command")


class _HandlerOrGroup(Shape):
    def faults(self, field: Field) -> Iterator[Fault]:
        for handler in field.child("hooks").items if field.node["hooks"].is_list else [field]:
            yield from _HANDLER.faults(handler.losing(SKIPS_HOOK))


def _version(version: Field) -> Iterator[Fault]:
    if version.node.value != 1:
        yield Fault(version, "is not 1", "Write 1, or leave the version out.", is_certain=False)


_HOOKS_FILE = Record(
    {"version": Part(NUMBER, _version), "hooks": Record(each(_EVENTS + _CLAUDES_EVENTS, ListOf(_HandlerOrGroup())))},
    required="hooks",
)
_LOCAL = Record({"command": TEXT, "args": WORDS, "env": VARIABLES, "timeout": NUMBER})
_REMOTE = Record({"url": TEXT, "headers": VARIABLES}, required="url")
_SERVER = Tagged({**each("local stdio", _LOCAL), **each("http streamable-http sse", _REMOTE)}, "local")
_SERVERS = Servers("mcpServers", may_be_bare=True)
_EDITOR_SERVER = Record({"command": TEXT, "args": WORDS, "url": TEXT, **each("env headers", MAPPING)})

_SKILL = Reading(
    Record(
        {
            "name": optional(
                Matching(r"[A-Za-z0-9][A-Za-z0-9_.: -]{0,63}", "keep to 64 ASCII letters, digits, spaces and `-_.:`")
            ),
            "description": optional(Matching(".{0,1024}", "keep within 1,024 characters")),
            "argument-hint": optional(TEXT),
            "allowed-tools": optional(AnyOf(TEXT, TEXTS)),
            **each("user-invocable disable-model-invocation", optional(FLAG)),
        }
    ),
    SKIPS_SKILL,
    SKIPS_SKILL,
    is_required=True,
)
_AGENT = Reading(Record({"description": TEXT}, required="description"), SKIPS_SUBAGENT, SKIPS_SUBAGENT)


_EVERY_COMMAND = r"/ \^? (?: \.[*+]? | \[\\s\\S\][*+] )? \$? /[a-z]*"  # such as /.*/


def _editor_grants(settings: Node) -> Iterator[Grant]:
    """A key is the start of a command, or a regular expression. `*` is neither."""
    for command, verdict in settings["chat.tools.terminal.autoApprove"].fields.items():
        if command != "*" and (verdict.value is True or verdict["approve"].value is True):
            is_every = re.fullmatch(_EVERY_COMMAND, command, re.VERBOSE)
            yield Grant(Power.SHELL if is_every else pattern_power(command, is_prefix=True), verdict, command)
    if (every_tool := settings["chat.tools.autoApprove"]).value is True:
        yield Grant(Power.SHELL, every_tool, "chat.tools.autoApprove")


def _decision(decision: str, reason: str) -> Json:
    """The CLI reads the keys at the top, and VS Code the nested ones. Neither gives the model standard error."""
    return {**permission_decision(decision, reason), **pre_tool_use_output(decision, reason)}


_GUARD = GuardProtocol(
    ".github/hooks/agentguard.json",
    "preToolUse",
    lambda commands: {"type": "command", "bash": commands.posix, "powershell": commands.powershell, "timeoutSec": 10},
    {"bash": Shell.POSIX, "powershell": Shell.POWERSHELL, "Bash": Shell.NATIVE, "run_in_terminal": Shell.NATIVE},
    signs=("toolName", "timestamp"),  # it runs Claude Code's entry too, with an event that adds the time
    header={"version": 1},
    deny=lambda reason: _decision("deny", reason),
    ask=lambda reason: _decision("ask", reason),
    refuses_on_error=True,
    off_switches={"disableAllHooks": True},
    next_step="Copilot runs it from its next session.",
)

HOST = Host(
    name="copilot",
    title="Copilot",
    version="1.0.102",
    own=(
        *(".github/copilot-instructions.md", ".github/copilot", ".github/instructions", ".github/prompts"),
        *(".github/skills", ".github/agents", ".github/hooks/*.json", ".github/mcp.json", ".vscode/mcp.json"),
    ),
    configs=(
        Config(".github/hooks/**/*.json", Dialect(bom=False), LOSES_HOOKS, _HOOKS_FILE, has_hooks=True),
        Config(".github/copilot/settings.json", JSONC, Loss("drops the whole file"), has_hooks=True),
        Config(
            ".github/mcp.json",
            Dialect(bom=False),
            LOSES_SERVERS,
            servers_under("mcpServers", _SERVER),
            servers=_SERVERS,
        ),
        Config(
            ".mcp.json",
            Dialect(utf16=True),
            LOSES_SERVERS._replace(blocks=True),
            servers_under("mcpServers", _SERVER),
            servers=_SERVERS,
        ),
        Config(
            ".vscode/mcp.json",
            JSONC,
            LOSES_SERVERS,
            servers_under("servers", _EDITOR_SERVER),
            servers=Servers("servers"),
        ),
        Config(".vscode/settings.json", JSONC, None),
        Config(".vscode/tasks.json", JSONC, None),
    ),
    documents=(
        Document(".github/copilot-instructions.md", Kind.INSTRUCTIONS),
        Document(".github/instructions/**/*.instructions.md", Kind.RULE),
        Document(".github/prompts/**/*.prompt.md", Kind.COMMAND),
        Document(".github/chatmodes/*.chatmode.md", Kind.SUBAGENT),
        Document(".github/agents/*.md", Kind.SUBAGENT, _AGENT),
        *(
            Document(f"{folder}/**/SKILL.md", Kind.SKILL, _SKILL)
            for folder in (".github/skills", ".claude/skills", SHARED_SKILLS)
        ),
    ),
    strays=(
        Stray(".github/instructions/**/*.md", "End its name in .instructions.md.", ".instructions.md"),
        Stray(".github/copilot_instructions.md", "Rename it to copilot-instructions.md."),
        Stray(".github/hooks.json", "Move it into .github/hooks/."),
    ),
    tools=Tools(shell=("bash", "powershell"), edit=("edit", "create"), read=("view",), others=("grep", "glob", "task")),
    hooks=Hooks(
        events=(*_EVENTS.split(), *_CLAUDES_EVENTS.split()),
        tool_events=("preToolUse", "postToolUse"),
        meant={"stop": "agentStop", "userPromptSubmit": "userPromptSubmitted", "BeforeTool": "preToolUse"},
        command_keys=_COMMAND_KEYS,
        folder_key="cwd",
        project_variables=("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
    ),
    transcripts=(".copilot/**/events.jsonl", ".copilot/*.db"),
    credentials=(".copilot/config.json",),  # it holds the token where there is no keychain
    grants={".vscode/settings.json": _editor_grants},
    unjudged=tuple(
        Config(name, JSONC, None, has_hooks=True, servers=Servers("mcpServers"), is_plugin=True)
        for name in (".github/plugin/plugin.json", ".plugin/plugin.json", "plugin.json")
    ),
    guard=_GUARD,
)
