"""Hooks that never run for the way that they are declared. A hook that does not run blocks nothing."""

import re
from collections.abc import Iterator

from agentguard.base.model import INFO, SOFT, Finding, Former
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files import hosts
from agentguard.features.agent_files.configs import ConfigFile, config_files
from agentguard.features.agent_files.declaration import Host
from agentguard.features.agent_files.findings import RUN_FIX, config_findings, key_edit
from agentguard.features.agent_files.hooks import Event, events_in, hooks_of
from agentguard.features.agent_files.shapes import Topic, respelled
from agentguard.parse.nodes import Node, shown

_NAMES = r"(?P<plain> [\w\s,|-]+ ) | \^ \(? (?P<anchored> [\w|-]+ ) \)? \$"
_PERMISSION_RULE = r"""
    [A-Z]\w+ \(
    (?: [\w/][\w/\ :-] | \* | \.\w )    # a command or a path, and not a group of a regular expression
"""
_ROLES = ("shell", "edit", "read")


def hook_files(scope: Scope) -> list[ConfigFile]:
    return [file for file in config_files(scope) if file.config.has_hooks]


@rule("LD-008", "loading.hooks.event", SOFT, each=hook_files)
def hooks_are_declared_under_real_events(file: ConfigFile) -> Iterator[Finding]:
    """Hooks are listed under an event that their host has, in the shape that it reads.

    Each host has its own names, and case counts: `PreToolUse` in Claude Code and Codex is `BeforeTool` in Gemini CLI.
    Hosts gain events often, so an unknown name that resembles no known one is only INFO. A hook that costs the whole
    file is reported by LD-015.

    Remedy: Use the host's own event and shape. `agentguard fix` corrects the case of an event.
    """
    yield from config_findings(file, Topic.HOOK)
    for event in events_in(file.root["hooks"]):
        is_comment = file.root["hooks"].is_mapping and not event.node.is_mapping and not event.entries
        is_reported = any(fault.field.keys[:2] == ("hooks", event.name) for fault in file.faults)
        if event.name not in file.host.hooks.events and event.node.value and not is_comment and not is_reported:
            yield _unknown_event(file, event)


def _unknown_event(file: ConfigFile, event: Event) -> Finding:
    host, name = file.host, shown(event.name)
    unknown = f"{name} is not a known hook event"
    same = respelled(event.name, host.hooks.events)
    # A plugin may serve several hosts from one file.
    is_foreign = not file.config.is_plugin and any(event.name in other.hooks.events for other in hosts.every())
    meant = same or (host.hooks.meant.get(event.name) if is_foreign else _nearest(event.name, host.hooks.events))
    remedy = f"Write {meant}." if meant else f"Check the name against the hooks reference of {host.title}."
    if not meant and not is_foreign:
        return Finding(event.node.at, f"{unknown} of {host.title}", remedy, identity=unknown, severity=INFO)
    is_free = same and not file.root["hooks"][same].present and _is_the_only_spelling(file, same)
    is_safe = is_free and file.would_take("hooks", Node(event.node.at, {same: event.node}))
    fix = key_edit(file, event.node, same) if is_safe else None
    return Finding(
        event.node.at,
        f"{host.title} never runs these hooks: it has no event {name}",
        f"{remedy} {RUN_FIX}" if fix else remedy,
        identity=f"these hooks never run: there is no event {name}",
        fix=fix,
        formerly=(Former(unknown),),
    )


def _is_the_only_spelling(file: ConfigFile, event: str) -> bool:
    return sum(bool(respelled(name, [event])) for name in file.root["hooks"].fields) == 1


def _nearest(written: str, events: tuple[str, ...]) -> str:
    from difflib import get_close_matches

    known = {re.sub("_", "", event).lower(): event for event in events}
    close = get_close_matches(re.sub(r"[-_ ]", "", written).lower(), known, n=1, cutoff=0.85)
    return known[close[0]] if close and not written.startswith("_") else ""


@rule("LD-009", "loading.hooks.matcher", SOFT, each=hook_files)
def matchers_can_fire(file: ConfigFile) -> Iterator[Finding]:
    """Each hook's matcher can match.

    A matcher is compared with the tool's name and nothing else, and case counts. Another host's name for the tool, a
    permission rule such as `Bash(git *)`, a file pattern and a bare `mcp__server` match no tool.

    Remedy: Name the host's tools in one string, such as "Edit|Write", and test their input in the script.
    """
    host = file.host
    matchers = {id(hook.matcher): hook.matcher for hook in hooks_of(file) if hook.event in host.hooks.tool_events}
    for matcher in matchers.values():
        for what, remedy in _dead_parts(matcher, host) if matcher.string else ():
            yield Finding(matcher.at, f"in {host.title}, {what}", remedy, identity=what)


def _dead_parts(matcher: Node, host: Host) -> Iterator[tuple[str, str]]:
    written = matcher.text
    if not (listed := re.fullmatch(_NAMES, written, re.VERBOSE)):
        # The pattern is never run here: it is in another dialect, and it is untrusted.
        rules_only = all(re.match(_PERMISSION_RULE, part, re.VERBOSE) for part in written.split("|"))
        if rules_only or written.startswith("*.") or (" == " in written and "||" not in written):
            yield f"the matcher {matcher.shown} never fires: it sees only the tool's name", ""
        return
    names = dict.fromkeys(name.strip() for name in re.split("[|,]", listed["plain"] or listed["anchored"]))
    matches_part = host.hooks.matches_part and listed["plain"]
    live = {tool for tool in host.tools.names for name in names if (name in tool if matches_part else name == tool)}
    for name in names:
        is_live = any(name in tool for tool in live) if matches_part else name in live
        if not is_live and (meant := _meant_tool(name, host, live)):
            yield f"the matcher {shown(name)} never fires: no tool has that name", f"Write {meant}."


def _meant_tool(name: str, host: Host, live: set[str]) -> str:
    """Nothing if the matcher names that tool too, as one that serves several hosts does."""
    if name.startswith("mcp__") and name.count("__") == 1:
        return "" if host.hooks.matches_part else f"{name}__.*"
    if same := next((tool for tool in host.tools.names if tool.lower() == name.lower()), ""):
        return "" if same in live else same
    for role in _ROLES:
        own: tuple[str, ...] = getattr(host.tools, role)
        if own and live.isdisjoint(own) and any(name in getattr(other.tools, role) for other in hosts.every()):
            return "|".join(own[:2])
    return ""
