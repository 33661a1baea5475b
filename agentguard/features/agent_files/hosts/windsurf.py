"""Windsurf, which is now Devin Desktop, from its documentation."""

from collections.abc import Iterator

from agentguard.features.agent_files.declaration import JSONC, Config, Document, Hooks, Host, Kind, Reading, Stray
from agentguard.features.agent_files.hosts._common import LOSES_HOOKS, SKIPS_HOOK
from agentguard.features.agent_files.shapes import (
    TEXT,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Part,
    Record,
    each,
    optional,
)

_FOLDERS = (".windsurf", ".devin")
_EVENTS = """
    pre_read_code post_read_code pre_write_code post_write_code pre_run_command post_run_command pre_mcp_tool_use
    post_mcp_tool_use pre_user_prompt post_cascade_response post_cascade_response_with_transcript post_setup_worktree
"""
_NEEDED_BY_TRIGGER = {"glob": "globs", "model_decision": "description"}
_NEVER_APPLIES = Loss("never applies this rule")
_MOST_CHARACTERS = 12_000


def _runs_something(handler: Field) -> Iterator[Fault]:
    if not handler.node["command"].present and not handler.node["powershell"].present:
        yield Fault(handler, "has no `command`", "Add `command`.")


def _can_be_triggered(rule: Field) -> Iterator[Fault]:
    trigger = rule.child("trigger")
    if (needed := _NEEDED_BY_TRIGGER.get(trigger.node.text)) and rule.node[needed].is_blank:
        yield Fault(trigger, f"is {trigger.node.shown}, which needs `{needed}`", f"Add `{needed}`.")


_HANDLERS = Part(ListOf(Part(Record(each("command powershell", TEXT)), _runs_something)), loss=SKIPS_HOOK)
_HOOKS_FILE = Record({"hooks": Record(each(_EVENTS, _HANDLERS))}, required="hooks")
_RULE = Reading(
    Part(Record({"trigger": optional(Choice("always_on glob model_decision manual"))}), _can_be_triggered),
    _NEVER_APPLIES,
    _NEVER_APPLIES,
    requoted=".*",  # it writes `globs: *.ts` itself
    by_lines=True,
)

HOST = Host(
    name="windsurf",
    title="Windsurf",
    version="",
    own=(*_FOLDERS, ".windsurfrules"),
    configs=tuple(
        Config(f"{folder}/hooks.json", JSONC, LOSES_HOOKS, _HOOKS_FILE, has_hooks=True) for folder in _FOLDERS
    ),
    documents=(
        Document(".windsurfrules", Kind.INSTRUCTIONS),
        *(Document(f"{folder}/rules/**/*.md", Kind.RULE, _RULE, _MOST_CHARACTERS) for folder in _FOLDERS),
        *(Document(f"{folder}/workflows/**/*.md", Kind.COMMAND) for folder in _FOLDERS),
        *(Document(f"{folder}/skills/**/SKILL.md", Kind.SKILL) for folder in _FOLDERS),
    ),
    strays=tuple(
        Stray(f"{folder}/rules/**/*.mdc", "End its name in .md, and give it a `trigger`.") for folder in _FOLDERS
    ),
    hooks=Hooks(
        events=tuple(_EVENTS.split()),
        command_keys=("command", "powershell"),
        folder_key="working_directory",
        project_variables=("ROOT_WORKSPACE_PATH",),
    ),
)
