"""Claude Code's hooks. One that cannot load is skipped, unless it may be a guard: then nothing beside it applies."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import Hooks
from agentguard.features.agent_files.hosts._common import SKIPS_HOOK
from agentguard.features.agent_files.shapes import (
    FLAG,
    MAPPING,
    TEXT,
    TEXTS,
    VARIABLES,
    WORDS,
    Choice,
    Fault,
    Field,
    ListOf,
    Matching,
    Number,
    Part,
    Record,
    Tagged,
    each,
    optional,
)

GUARD_EVENTS = "PreToolUse PermissionRequest PreSkillShellCommand"
OTHER_EVENTS = """
    PostToolUse PostToolUseFailure PostToolBatch PermissionDenied SessionStart SessionEnd Setup InstructionsLoaded
    UserPromptSubmit UserPromptExpansion MessageDisplay Notification SubagentStart SubagentStop TaskCreated
    TaskCompleted Stop StopFailure Interrupt TeammateIdle ConfigChange CwdChanged DirectoryAdded FileChanged
    WorktreeCreate WorktreeRemove PreCompact PostCompact Elicitation ElicitationResult PreModelSwitch PostModelSwitch
"""
_DEEPEST_SEARCH = 2

HOOKS = Hooks(
    events=(*GUARD_EVENTS.split(), *OTHER_EVENTS.split()),
    tool_events=("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"),
    meant={"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse", "agentStop": "Stop", "AfterAgent": "Stop"},
    project_variables=("CLAUDE_PROJECT_DIR",),
    plugin_variables=("CLAUDE_PLUGIN_ROOT",),
    splits_variables=True,
)

_COMMON = {**each("if statusMessage", TEXT), "timeout": Number(above=0), "once": FLAG}
_CAN_FAIL = {**_COMMON, "onFailure": Choice("continue block")}
_COMMAND = {"command": TEXT, "args": WORDS, "shell": Choice("bash powershell"), **each("async asyncRewake", FLAG)}
_HTTP = {"url": Matching(r"\w+:.+", "start with a scheme"), "headers": VARIABLES, "allowedEnvVars": TEXTS}
_PROMPT = Record(_COMMON | each("prompt model", TEXT), required="prompt")
_HANDLER = Tagged(
    {
        "command": Record(_CAN_FAIL | _COMMAND, required="command"),
        "prompt": _PROMPT,
        "agent": _PROMPT,
        "http": Record(_CAN_FAIL | _HTTP, required="url"),
        "mcp_tool": Record({**_CAN_FAIL, **each("server tool", TEXT), "input": MAPPING}, required="server tool"),
    }
)
_GROUPS = optional(ListOf(Record({"matcher": TEXT, "hooks": ListOf(_HANDLER)}, required="hooks")))
EVENTS = Record(each(GUARD_EVENTS, _GROUPS) | each(OTHER_EVENTS, Part(_GROUPS, loss=SKIPS_HOOK)))


def misplaced_hooks(top: Field) -> Iterator[Fault]:
    """Events that stand outside `hooks`, or too deep inside it."""
    for key, child in top.children.items():
        if key in OTHER_EVENTS.split() and child.node.items:
            yield _misplaced(child.losing(SKIPS_HOOK))
    yield from _misplaced_guards(top)


def _misplaced_guards(field: Field) -> Iterator[Fault]:
    for key, child in field.children.items():
        if key not in GUARD_EVENTS.split():
            yield from _misplaced_guards(child) if len(child.keys) <= _DEEPEST_SEARCH else ()
        elif field.keys != ("hooks",) and any(group["hooks"].items for group in child.node.items):
            yield _misplaced(child)


def _misplaced(field: Field) -> Fault:
    return Fault(field, "is not directly under `hooks`", "Move it into the `hooks` at the top of the file.")
