"""Kiro, from its documentation."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import (
    JSONC,
    Config,
    Document,
    Hooks,
    Host,
    Kind,
    Reading,
    Servers,
    Stray,
)
from agentguard.features.agent_files.grants import Grant, Power
from agentguard.features.agent_files.hosts._common import (
    LOSES_HOOKS,
    LOSES_SERVERS,
    PLAIN_SERVER,
    SKIPS_HOOK,
    SKIPS_SUBAGENT,
    servers_under,
)
from agentguard.features.agent_files.shapes import (
    FLAG,
    NUMBER,
    TEXT,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Part,
    Record,
    Tagged,
    optional,
)
from agentguard.parse.nodes import Node

_EVENTS = """
    SessionStart Stop UserPromptSubmit PreToolUse PostToolUse PreTaskExec PostTaskExec PostFileCreate PostFileSave
    PostFileDelete Manual
"""
_SERVERS_FILE = ".kiro/settings/mcp.json"
_SERVERS = Servers("mcpServers")

_ACTION = Tagged(
    {"command": Record({"command": TEXT}, required="command"), "agent": Record({"prompt": TEXT}, required="prompt")}
)
_HOOK = Record(
    {"trigger": TEXT, "matcher": TEXT, "action": _ACTION, "timeout": NUMBER, "enabled": FLAG}, required="trigger action"
)


def _has_a_pattern(steering: Field) -> Iterator[Fault]:
    inclusion = steering.child("inclusion")
    if inclusion.node.text == "fileMatch" and steering.node["fileMatchPattern"].is_blank:
        yield Fault(inclusion, "is `fileMatch`, which needs `fileMatchPattern`", "Add `fileMatchPattern`.")


_STEERING = Reading(
    Part(Record({"inclusion": optional(Choice("always fileMatch manual auto"))}), _has_a_pattern),
    Loss("does not include this file when it was meant to"),
    Loss("includes this file always"),
    requoted=".*",
    by_lines=True,
)


def _server_grants(config: Node) -> Iterator[Grant]:
    for name, server in config["mcpServers"].fields.items():
        for tool in server["autoApprove"].items if server["disabled"].value is not True else ():
            power = Power.SERVER_TOOLS if tool.text == "*" else Power.NARROW
            yield Grant(power, tool, f"mcpServers.{name}.autoApprove: {tool.text}")


def _agent_grants(agent: Node) -> Iterator[Grant]:
    yield from _server_grants(agent)
    for tool in agent["allowedTools"].items:
        power = Power.NARROW
        if tool.text in ("shell", "execute_bash", "@builtin"):
            power = Power.SHELL
        elif tool.text.startswith("@") and "/" not in tool.text.removesuffix("/*"):
            power = Power.SERVER_TOOLS
        yield Grant(power, tool, f"allowedTools: {tool.text}")


HOST = Host(
    name="kiro",
    title="Kiro",
    version="",
    own=(".kiro",),
    configs=(
        Config(_SERVERS_FILE, JSONC, LOSES_SERVERS, servers_under("mcpServers", PLAIN_SERVER), servers=_SERVERS),
        Config(
            ".kiro/hooks/*.json",
            JSONC,
            LOSES_HOOKS,
            Record({"hooks": ListOf(Part(_HOOK, loss=SKIPS_HOOK))}),
            has_hooks=True,
        ),
        Config(".kiro/hooks/*.kiro.hook", JSONC, LOSES_HOOKS, commands=("then.command",)),  # the older form
        Config(
            ".kiro/agents/*.json",
            JSONC,
            SKIPS_SUBAGENT,
            servers_under("mcpServers", PLAIN_SERVER),
            servers=_SERVERS,
            commands=("hooks.*.*.command",),
        ),
    ),
    documents=(
        Document(".kiro/steering/**/*.md", Kind.RULE, _STEERING),
        Document(".kiro/agents/*.md", Kind.SUBAGENT),
        Document(".kiro/skills/**/SKILL.md", Kind.SKILL),
    ),
    strays=(
        Stray(".kiro/mcp.json", f"Move it to {_SERVERS_FILE}."),
        Stray(".kiro/steering/**/*.mdc", "End its name in .md, and give it an `inclusion`."),
    ),
    hooks=Hooks(events=tuple(_EVENTS.split())),
    grants={_SERVERS_FILE: _server_grants, ".kiro/agents/*.json": _agent_grants, "mcp.json": _server_grants},
    unjudged=(Config("mcp.json", JSONC, None, servers=_SERVERS, beside="POWER.md", is_plugin=True),),
)
