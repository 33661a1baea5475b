"""Recognise the steps that run a coding agent, as an action or from the command line."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentguard.base.model import Location
from agentguard.features.agent_files.grants import Power, rule_power, rules_in
from agentguard.parse.invocations import invocations
from agentguard.parse.nodes import Node

_CLAUDE_SHELLS = ("Bash", "PowerShell")
_GEMINI_SHELLS = ("run_shell_command", "ShellTool")
# The action takes a rule such as Bash(gh issue view:*) as one word, with or without quotes.
_ARGUMENT = r"""(?mx) ^[ \t]*\#.* | ( (?: "[^"]*+" | '[^']*+' | \([^()]*+\) | \S )++ )"""
_PACKAGES = {
    "@anthropic-ai/claude-code": "claude",
    "@openai/codex": "codex",
    "@google/gemini-cli": "gemini",
    "@github/copilot": "copilot",
    "opencode-ai": "opencode",
}


class Agent(NamedTuple):
    name: str
    at: Location  # the input that opens it to strangers, or else the step
    is_open: bool  # it does not check who started the workflow
    has_shell: bool
    own_token: str = ""  # a token whose rights `permissions` do not limit
    exposed_secret: str = ""  # one that it can read whatever its tools


def agents_in(step: Node) -> Iterator[Agent]:
    action, inputs = step["uses"].text.partition("@")[0].lower(), step["with"]
    at = step["uses"].at
    if action == "anthropics/claude-code-action":
        yield _claude_action(inputs, at)
    elif action in ("anthropics/claude-code-base-action", "anthropics/claude-code-action/base-action"):
        yield Agent("Claude Code", at, True, _claude_inputs_give_a_shell(inputs))
    elif action == "openai/codex-action":
        users = inputs["allow-users"]
        key = "its API key" if inputs["safety-strategy"].text in ("unsafe", "read-only") else ""
        has_shell = inputs["sandbox"].text != "read-only"
        yield Agent("Codex", users.at if users.present else at, _is_everyone(users), has_shell, exposed_secret=key)
    elif action in ("google-github-actions/run-gemini-cli", "google-gemini/gemini-cli-action"):
        yield Agent("Gemini CLI", at, True, _gemini_has_shell(inputs["settings"].text or inputs["settings_json"].text))
    elif action in ("sst/opencode/github", "anomalyco/opencode/github"):
        yield Agent("OpenCode", at, False, True)
    for call in invocations(step["run"].text):
        program, arguments = call.program, call.arguments
        if program in ("npx", "bunx"):
            packages = (re.sub(r"(?<=.)@.*", "", word) for word in arguments)
            program = next((_PACKAGES[package] for package in packages if package in _PACKAGES), "")
        if agent := _command_line_agent(program, arguments, step["run"].at):
            yield agent


def _is_everyone(names: Node) -> bool:
    return names.text.strip() == "*"


def _claude_action(inputs: Node, at: Location) -> Agent:
    users, bots, token = inputs["allowed_non_write_users"], inputs["allowed_bots"], inputs["github_token"].text
    own_token = "a personal token" if re.search(r"secrets\.(?!GITHUB_TOKEN\b)", token, re.IGNORECASE) else ""
    has_shell = _claude_inputs_give_a_shell(inputs)
    if _is_everyone(users) and token:  # the action ignores it without a token
        return Agent("Claude Code", users.at, True, has_shell, own_token, exposed_secret=own_token)
    if _is_everyone(bots):  # anyone can create a GitHub App
        return Agent("Claude Code", bots.at, True, has_shell, own_token if token else "its app's token")
    return Agent("Claude Code", at, False, has_shell)


def _claude_inputs_give_a_shell(inputs: Node) -> bool:
    arguments = [re.sub("[\"']", "", word) for word in re.findall(_ARGUMENT, inputs["claude_args"].text) if word]
    allowed = _json_at(inputs["settings"].text, "permissions", "allow")
    rules = [*rules_in(inputs["allowed_tools"].text), *(allowed if isinstance(allowed, list) else ())]
    return _claude_has_shell(arguments, [str(rule) for rule in rules])


def _claude_has_shell(arguments: Sequence[str], other_rules: Sequence[str] = ()) -> bool:
    if "Bash" in _values(arguments, "--disallowedTools", "--disallowed-tools"):
        return False
    rules = [*other_rules, *_values(arguments, "--allowedTools", "--allowed-tools")]
    return (
        "--dangerously-skip-permissions" in arguments
        or "bypassPermissions" in _values(arguments, "--permission-mode")
        or any(rule_power(rule, _CLAUDE_SHELLS) is Power.SHELL for rule in rules)
    )


def _values(arguments: Sequence[str], *names: str) -> list[str]:
    """The items that follow these options, each of which takes a list."""
    values: list[str] = []
    is_wanted = False
    for argument in arguments:
        name, _, attached = argument.partition("=")
        is_option = argument.startswith("-")
        is_wanted = name in names if is_option else is_wanted
        if is_wanted:
            values += rules_in(attached if is_option else argument)
    return values


def _gemini_has_shell(settings: str) -> bool:
    """The action approves every tool, so only a list of core tools, or an exclusion, takes the shell away."""
    excluded = _json_at(settings, "tools", "exclude") or _json_at(settings, "excludeTools")
    if isinstance(excluded, list) and any(tool in excluded for tool in _GEMINI_SHELLS):
        return False
    for core in (_json_at(settings, "tools", "core"), _json_at(settings, "coreTools")):
        if isinstance(core, list):
            return any(rule_power(str(tool), _GEMINI_SHELLS, is_prefix=True) is Power.SHELL for tool in core)
    return True


def _json_at(text: str, *keys: str) -> object:
    """A value in an input that holds JSON. An expression outside quotes would not parse, and stands for a number."""
    try:
        value = json.loads(re.sub(r"\$\{\{[^{}]*+\}\}", "0", text))
    except (ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _command_line_agent(program: str, arguments: Sequence[str], at: Location) -> Agent | None:
    given = set(arguments)
    has_prompt = not given.isdisjoint(("-p", "--print", "--prompt"))
    if program == "claude" and has_prompt:
        return Agent("Claude Code", at, True, _claude_has_shell(arguments))
    if program == "codex" and "exec" in given:
        loose = ("--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox")
        return Agent("Codex", at, True, not given.isdisjoint((*loose, "workspace-write", "danger-full-access")))
    if program == "gemini":
        is_yolo = not given.isdisjoint(("--yolo", "-y", "yolo", "--approval-mode=yolo"))
        return Agent("Gemini CLI", at, True, is_yolo) if has_prompt or is_yolo else None
    if program == "copilot" and has_prompt:
        allows_all = not given.isdisjoint(("--allow-all-tools", "--allow-all", "--yolo"))
        return Agent("Copilot", at, True, allows_all or "shell" in _values(arguments, "--allow-tool"))
    if program == "cursor-agent" and has_prompt:
        return Agent("Cursor", at, True, not given.isdisjoint(("--force", "-f")))
    return Agent("OpenCode", at, True, True) if program == "opencode" and "run" in given else None
