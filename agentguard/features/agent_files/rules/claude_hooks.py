"""Claude Code hooks that never run. A hook that fails to start blocks nothing, so its gate stands open."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import INFO, SOFT, Finding, Former
from agentguard.engine.declare import rule
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.claude_config import ConfigFile, hook_files
from agentguard.git.snapshot import REGULAR
from agentguard.parse.nodes import Node, shown

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")
_EVENTS = (
    *_TOOL_EVENTS,
    *("SessionStart", "SessionEnd", "Setup", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion"),
    *("MessageDisplay", "PostToolBatch", "Notification", "SubagentStart", "SubagentStop", "TaskCreated"),
    *("TaskCompleted", "Stop", "StopFailure", "TeammateIdle", "ConfigChange", "CwdChanged", "DirectoryAdded"),
    *("FileChanged", "WorktreeCreate", "WorktreeRemove", "PreCompact", "PostCompact", "Elicitation"),
    *("ElicitationResult", "PreModelSwitch", "PostModelSwitch"),
)
_TOOLS = (
    *("Agent", "AskUserQuestion", "Bash", "Edit", "ExitPlanMode", "Glob", "Grep", "MultiEdit", "NotebookEdit"),
    *("PowerShell", "Read", "Skill", "Task", "TodoWrite", "WebFetch", "WebSearch", "Write"),
)


@rule("LD-007", "loading.hooks.script", SOFT, each=hook_files)
def hook_scripts_can_run(file: ConfigFile) -> Iterator[Finding]:
    """Each hook's script is committed, and is executable if it is run directly.

    Only exit code 2 blocks, so a hook that cannot start lets everything through. A command that tests for its script
    first is left alone, and so is a script that an install or a build supplies.

    Remedy: Commit the script, or correct the path in the hook.
    """
    from agentguard.features.agent_files.hook_scripts import scripts

    files = file.scope.files
    if layout.is_sample(file.scope, file.path):
        return
    handlers = (handler for _, group in _groups(file) for handler in group["hooks"].items)
    lines = {script: handler["command"].at for handler in reversed(list(handlers)) for script in scripts(file, handler)}
    for script, at in lines.items():
        name = paths.below(script.path, file.scope.root)
        if script.direct and files.mode(files.resolve(script.path) or "") == REGULAR:
            remedy = f"Run `chmod +x {name}`, then `git add --chmod=+x {name}`."
            # Another fault than a missing script, so that the commit which adds the script hears of it.
            identity, formerly = f"mode of {name}", (Former(identity=name),)
            yield Finding(at, f"the hook script {name} is not executable", remedy, identity, formerly=formerly)
        elif why := layout.why_absent(files, script.path):
            yield Finding(at, f"the hook script {name} {why}", identity=name)


@rule("LD-008", "loading.hooks.event", SOFT, each=hook_files)
def hooks_are_declared_under_real_events(file: ConfigFile) -> Iterator[Finding]:
    """Hooks are listed under an event that exists, in the shape that Claude Code reads.

    Event names are case-sensitive. Each holds a list of groups, and each group a `hooks` list of handlers. Claude
    Code gains events often, so an unknown name that resembles no known one is only INFO.

    Remedy: Write it as `"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}]`.
    """
    hooks = file.root["hooks"]
    if hooks.items and file.kind != layout.PLUGIN_MANIFEST:  # there it may list files
        yield Finding(hooks.at, "these hooks never run: `hooks` is a list, not an object of events")
    for event, groups in hooks.fields.items():
        if event in _EVENTS:
            misshapen = [group for group in groups.items if not group["hooks"].is_list] if groups.is_list else [groups]
            for node in (node for node in misshapen if node.value):
                yield Finding(node.at, f"this {event} hook never runs: it is not in the `hooks` list of a group")
        elif not groups.value or not (groups.is_list or groups.is_mapping):
            continue  # a comment, or nothing to run
        elif meant := _meant_event(event):
            yield Finding(groups.at, f"these hooks never run: there is no event {shown(event)}", f"Write {meant}.")
        else:
            remedy = "Check the name against the hooks reference of your Claude Code version."
            yield Finding(groups.at, f"{shown(event)} is not a known hook event", remedy, severity=INFO)


def _meant_event(written: str) -> str:
    from difflib import get_close_matches

    known = {event.lower(): event for event in _EVENTS}
    close = get_close_matches(re.sub(r"[-_ ]", "", written).lower(), known, n=1, cutoff=0.85)
    return known[close[0]] if close and not written.startswith("_") else ""


@rule("LD-009", "loading.hooks.matcher", SOFT, each=hook_files)
def matchers_can_fire(file: ConfigFile) -> Iterator[Finding]:
    """Each hook's matcher can match.

    A matcher is one string, compared with the tool's name and nothing else, and case counts. A list, `bash`, a
    permission rule such as `Bash(git *)`, a file pattern and a bare `mcp__server` match no tool.

    Remedy: Name the tools in one string, such as "Edit|Write", and test their input in `if` or in the script.
    """
    for event, group in _groups(file):
        matcher = group["matcher"]
        if matcher.is_list or matcher.is_mapping:
            yield Finding(matcher.at, f"this {event} matcher never fires: it is {matcher.kind}, not a string")
        elif event in _TOOL_EVENTS and matcher.string:
            yield from _dead_parts(matcher)


def _dead_parts(matcher: Node) -> Iterator[Finding]:
    written = matcher.text
    if not re.fullmatch(r"[\w\s,|-]+", written):
        # The pattern is never run here: it is JavaScript's dialect, and it is untrusted.
        rules_only = all(re.match(r"[A-Z]\w+\((?:[\w/][\w/ :-]|\*|\.\w)", part) for part in written.split("|"))
        if rules_only or written.startswith("*.") or (" == " in written and "||" not in written):
            yield Finding(matcher.at, f"the matcher {matcher.shown} never fires: it sees only the tool's name")
        return
    names = dict.fromkeys(name.strip() for name in re.split("[|,]", written))
    tools = {tool.lower(): tool for tool in _TOOLS if tool not in names}
    for name in names:
        is_server = name.startswith("mcp__") and name.count("__") == 1
        if meant := f"{name}__.*" if is_server else tools.get(name.lower()):
            yield Finding(
                matcher.at, f"the matcher {shown(name)} never fires: no tool has that name", f"Write {meant}."
            )


def _groups(file: ConfigFile) -> Iterator[tuple[str, Node]]:
    events = file.root["hooks"].fields
    return ((event, group) for event, groups in events.items() if event in _EVENTS for group in groups.items)
