"""Cursor, from its documentation."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    JSONC,
    Config,
    Document,
    Hooks,
    Host,
    Kind,
    Servers,
    Stray,
    Tools,
)
from agentguard.features.agent_files.grants import Grant, Power, rule_power
from agentguard.features.agent_files.guard_protocol import GuardProtocol, Shell
from agentguard.features.agent_files.hosts._common import (
    LOSES_HOOKS,
    LOSES_SERVERS,
    PLAIN_SERVER,
    SKIPS_HOOK,
    servers_under,
)
from agentguard.features.agent_files.shapes import (
    FLAG,
    NUMBER,
    TEXT,
    Fault,
    Field,
    ListOf,
    Loss,
    Part,
    Record,
    Tagged,
    Topic,
    each,
)
from agentguard.parse.nodes import Node

_EVENTS = """
    sessionStart sessionEnd workspaceOpen preToolUse postToolUse postToolUseFailure subagentStart subagentStop
    beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
    beforeSubmitPrompt preCompact stop afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit
"""
_CLAUDES_TOOLS = {"Bash": "Shell", "Edit": "Write"}

_OPTIONS = {"timeout": NUMBER, "failClosed": FLAG}
_HANDLER = Tagged(
    {
        "command": Record({**_OPTIONS, "command": TEXT}, required="command"),
        "prompt": Record({**_OPTIONS, "prompt": TEXT}, required="prompt"),
    },
    "command",
)
_HOOKS_FILE = Record(
    {"version": NUMBER, "hooks": Record(each(_EVENTS, Part(ListOf(_HANDLER), loss=SKIPS_HOOK)))}, required="hooks"
)


def _dead_rule(rule: Field) -> Iterator[Fault]:
    tool, bracket, _ = rule.node.text.partition("(")
    if meant := _CLAUDES_TOOLS.get(tool):
        yield Fault(rule, f"is {rule.node.shown}, which names Claude Code's tool", f"Write {meant} for {tool}.")
    elif bracket and not rule.node.text.endswith(")"):
        yield Fault(rule, f"is {rule.node.shown}, which is not of the form Tool(content)", "End it with a bracket.")


_RULES = ListOf(Part(TEXT, _dead_rule, loss=Loss("never applies this permission rule", Topic.PERMISSION)))


def _grants(config: Node) -> Iterator[Grant]:
    for rule in config["permissions"]["allow"].items:
        is_whole_server = rule.text.startswith("Mcp(") and rule.text.endswith((":*)", "(*)"))
        power = Power.SERVER_TOOLS if is_whole_server else rule_power(rule.text, ("Shell",), is_prefix=True)
        yield Grant(power, rule, rule.text)


_GUARD = GuardProtocol(
    ".cursor/hooks.json",
    "beforeShellExecution",
    lambda commands: {"command": commands.posix, "timeout": 10},
    {"Shell": Shell.NATIVE},
    header={"version": 1},
    deny=lambda reason: {"permission": "deny", "agent_message": reason, "user_message": reason},
    ask=lambda reason: {"permission": "ask", "agent_message": reason, "user_message": reason},
    next_step="Cursor runs it in a trusted workspace.",
)

HOST = Host(
    name="cursor",
    title="Cursor",
    version="",
    own=(".cursor", ".cursorrules"),
    # Its documentation does not say whether it takes comments, so they pass.
    configs=(
        Config(
            ".cursor/mcp.json",
            JSONC,
            LOSES_SERVERS,
            servers_under("mcpServers", PLAIN_SERVER),
            servers=Servers("mcpServers"),
        ),
        Config(".cursor/hooks.json", JSONC, LOSES_HOOKS, _HOOKS_FILE, has_hooks=True),
        Config(
            ".cursor/cli.json",
            JSONC,
            Loss("drops the whole file, with its permission rules"),
            Record({"permissions": Record(each("allow deny", _RULES))}, meant={"permission": "permissions"}),
        ),
    ),
    documents=(
        Document(".cursorrules", Kind.INSTRUCTIONS),
        Document(".cursor/rules/**/*.mdc", Kind.RULE),
        Document(".cursor/rules/**/RULE.md", Kind.RULE),
        Document(".cursor/commands/**/*.md", Kind.COMMAND),
        Document(".cursor/agents/*.md", Kind.SUBAGENT),
        Document(".cursor/skills/**/SKILL.md", Kind.SKILL),
    ),
    strays=(
        Stray(".cursor/rules/**/*.md", "End its name in .mdc.", ".mdc"),
        Stray(".cursor/hooks/hooks.json", "Move it to .cursor/hooks.json."),
    ),
    tools=Tools(shell=("Shell",), edit=("Write",), read=("Read",), others=("Grep", "Delete", "Task")),
    hooks=Hooks(
        events=tuple(_EVENTS.split()),
        tool_events=("preToolUse", "postToolUse", "postToolUseFailure"),
        meant={"UserPromptSubmit": "beforeSubmitPrompt", "BeforeTool": "preToolUse", "AfterTool": "postToolUse"},
        matches_part=True,
        project_variables=("CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
    ),
    grants={".cursor/cli.json": _grants},
    unjudged=(
        Config(
            ".cursor-plugin/plugin.json", JSONC, None, has_hooks=True, servers=Servers("mcpServers"), is_plugin=True
        ),
    ),
    guard=_GUARD,
)
