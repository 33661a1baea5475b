"""Claude Code's permission rules: `Tool` or `Tool(content)`, in the lists allow, ask and deny."""

import re
from collections.abc import Iterator

from agentguard.features.agent_files.declaration import Tools
from agentguard.features.agent_files.shapes import TEXT, Fault, Field, ListOf, Loss, Part, Topic, respelled

TOOLS = Tools(
    shell=("Bash", "PowerShell"),
    edit=("Edit", "Write", "MultiEdit", "NotebookEdit"),
    read=("Read",),
    others=(
        *("Agent", "AskUserQuestion", "ExitPlanMode", "Glob", "Grep", "Skill", "Task", "TodoWrite"),
        *("WebFetch", "WebSearch"),
    ),
)

_SKIPS = Loss("skips this permission rule", Topic.PERMISSION)
_NEVER_APPLIES = Loss("never applies this permission rule", Topic.PERMISSION)
_RULE = r"""
    (?P<tool> [^()]+ )
    (?: \( (?P<content> .* ) (?<!\\) (?:\\\\)* \) )?    # a backslash would escape the closing bracket
"""
# Only the rules of Edit and Read are consulted for a path.
_CONSULTED_FOR = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read"}
_OTHER_HOSTS_TOOLS = {"Shell": "Bash"}


def _dead_rules(rules: Field) -> Iterator[Fault]:
    written = {rule.string for rule in rules.node.items}
    for rule in rules.items:
        text = rule.node.string
        if not text or text.lstrip().startswith(("//", "#", "_", "--", "==")):
            continue  # a heading, where JSON allows no comment
        if not (parts := re.fullmatch(_RULE, text, re.VERBOSE | re.DOTALL)):
            cause = "is not of the form Tool or Tool(content)"
            yield _fault(rule.losing(_SKIPS), cause, "End the rule at its closing bracket.")
            continue
        tool, content = parts["tool"], parts["content"]
        skipped = _skipped(rule.losing(_SKIPS), tool, content)
        if fault := skipped or _never_applied(rule.losing(_NEVER_APPLIES), tool, content, written):
            yield fault


def _skipped(rule: Field, tool: str, content: str | None) -> Fault | None:
    allows = "allow" in rule.keys
    if content == "":
        return _fault(rule, "has empty brackets", f"Write {tool} alone, or put a pattern in the brackets.")
    if allows and "*" in tool and not re.match(r"mcp__[^*]+__", tool):
        return _fault(rule, "has a wildcard for the tool", "Name each tool, or each server as mcp__NAME__*.")
    if tool.startswith("mcp__"):
        takes_brackets = not allows and tool.count("__") > 1 and ":" in (content or "")
        return (
            _fault(rule, "has brackets", "Name the server or its tool alone.")
            if content and not takes_brackets
            else None
        )
    if tool[0].islower() and "_" not in tool:
        if meant := respelled(tool, TOOLS.names):
            return _renamed(rule, "names the tool in lower case", tool, meant)
        return _fault(rule, "does not start with a tool's name", "Write a command as Bash(COMMAND).")
    return _bad_content(rule, tool, content) if content else None


def _bad_content(rule: Field, tool: str, content: str) -> Fault | None:
    if tool == "WebFetch" and (not content.startswith("domain:") or "://" in content):
        return _fault(rule, "names no domain", "Write WebFetch(domain:HOST), or WebFetch alone for every host.")
    if tool == "WebSearch" and ("*" in content or "?" in content):
        return _fault(rule, "has a wildcard", "Write WebSearch alone.")
    if tool == "Bash" and content == ":*":
        return _fault(rule, "has no command before `:*`", "Write Bash alone, or put a command there.")
    if tool in ("Read", "Edit", "Write", "Glob") and ":*" in content:
        return _fault(rule, "has `:*`, which is only for commands", "Write a pattern for paths, such as src/**.")
    return None


def _never_applied(rule: Field, tool: str, content: str | None, written: set[str | None]) -> Fault | None:
    if meant := _CONSULTED_FOR.get(tool):
        if content in (None, "*") or not written.isdisjoint((meant, f"{meant}({content})")):
            return None
        return _renamed(rule, f"has a path, and only {meant}(path) is consulted for that", tool, meant)
    if tool == "Bash" and content and content.endswith(":*") and "*" in content[:-2]:
        return _fault(rule, "ends in `:*`, so its other `*` is no wildcard", "Write `*` in place of `:*`.")
    if tool == "Bash" and content and content.startswith("command:") and content != "command:*":
        return _fault(rule, "starts with `command:`", "Put the command alone in the brackets.")
    meant = _OTHER_HOSTS_TOOLS.get(tool) or respelled(tool.strip(), TOOLS.names)
    if meant and meant != tool and "_" not in tool:
        return _renamed(rule, "names no tool", tool, meant)
    return None


def _renamed(rule: Field, cause: str, tool: str, meant: str) -> Fault:
    """A rule that grants something is left for a person to switch on."""
    import json

    corrected = meant + rule.node.text.removeprefix(tool)
    new_value = "" if "allow" in rule.keys else json.dumps(corrected, ensure_ascii=False)
    return _fault(rule, cause, f"Write {meant} for {tool.strip()}.")._replace(new_value=new_value)


def _fault(rule: Field, cause: str, remedy: str) -> Fault:
    return Fault(rule, f"is {rule.node.shown}, which {cause}", remedy)


RULES = Part(ListOf(Part(TEXT, loss=_SKIPS)), _dead_rules)
