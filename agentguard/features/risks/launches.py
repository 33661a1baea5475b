"""All that a host starts without asking: hooks, servers, helpers, editor tasks and a skill's `!` commands."""

import re
import shlex
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import hosts
from agentguard.features.agent_files.declaration import Host, Servers
from agentguard.features.agent_files.hooks import hooks_in
from agentguard.features.agent_files.servers import servers_in
from agentguard.features.risks import prompts
from agentguard.features.risks.code.trace import Language
from agentguard.features.risks.inputs import VETTED
from agentguard.features.risks.prompts import Prompt
from agentguard.features.risks.sources import Source, configuration_of
from agentguard.parse.nodes import Node

_SYSTEMS = ("windows", "linux", "osx")
_COMMAND_KEYS = ("command", "bash", "powershell", *_SYSTEMS)
_INLINE_COMMAND = re.compile(
    r"""
      (?<!\S) !` (?P<span> [^`]{1,10000} ) `
    | ```! [ \t]* \n? (?P<block> (?: [^`] | `(?!``) ){1,100000}+ ) ```
    | !\{ (?P<braced> (?: [^{}] | \{\{args\}\} | \{[^{}]{0,200}\} ){1,10000}+ ) \}       # Gemini CLI
    """,
    re.VERBOSE,
)


class Kind(StrEnum):
    HOOK = "hook"
    SERVER = "server"
    OWN_SERVER = "MCP server"  # one whose source is being vetted
    HELPER = "helper"
    PLUGIN = "OpenCode plugin"
    TASK = "task"
    INLINE = "`!` command"
    INSTALLER = "install script"


class Launch(NamedTuple):
    kind: Kind
    name: str  # the event, server, key or skill
    at: Location
    command: str  # as shell text; empty for what only has a `url`
    folders: tuple[str, ...]  # where a path in the command may start
    entry: Node  # the whole declaration
    url: str = ""
    matcher: str = ""
    language: Language = Language.SHELL

    @property
    def title(self) -> str:
        if self.kind is Kind.INLINE:
            return f"a `!` command of {self.name}"
        return f"the {self.name} hook" if self.kind is Kind.HOOK else f"the {self.kind} {self.name}"


@once
def launches_of(scope: Scope) -> list[Launch]:
    """Staged or not, since a commit can change what one does by changing only its script."""
    found = [launch for source in configuration_of(scope).sources for launch in _in_config(source)]
    found += (launch for prompt in prompts.every(scope).read for launch in _in_prompt(prompt))
    found += _opencode_plugins(scope)
    if scope.project.given(VETTED):
        from agentguard.features.risks.vet.packages import packages_of

        found += packages_of(scope).launches
    # Several hosts, or a manifest and its host, can name one file.
    return list({(launch.at, launch.name, launch.command, launch.url): launch for launch in found}.values())


def command_line(words: Sequence[Node]) -> str:
    """A program with its arguments. A single word may be a whole command line."""
    return words[0].text if len(words) == 1 else shlex.join(word.text for word in words)


def _in_config(source: Source) -> Iterator[Launch]:
    host, config, base, root = source
    if config.has_hooks:
        yield from _hooks(root["hooks"], host, (base,))
    if config.servers:
        yield from _servers(root, config.servers, (base,))
    for key_path in config.commands:
        for node in root.select(key_path):
            name = key_path.removesuffix(".command").strip("*.") or paths.name_of(node.at.path)
            if words := _words(node):
                yield Launch(Kind.HELPER, name, words[0].at, command_line(words), (base,), node)
    if config.pattern.endswith("tasks.json"):
        yield from _tasks(root["tasks"].items, base)


def _words(node: Node) -> Sequence[Node]:
    if node["command"].string:
        return [node["command"], *node["args"].items]
    return [node] if node.string else node.items


def _hooks(hooks: Node, host: Host, folders: tuple[str, ...]) -> Iterator[Launch]:
    """An event that is not known here may be newer than agentguard, so all count."""
    for hook in hooks_in(hooks, host, any_event=True):
        handler = hook.handler
        own = (*folders, *(paths.join(folder, handler["cwd"].text) for folder in folders if handler["cwd"].string))
        launch = Launch(Kind.HOOK, hook.event, handler.at, "", own, handler, matcher=hook.matcher.text)
        for key in dict.fromkeys((*host.hooks.command_keys, *_COMMAND_KEYS)):
            if handler[key].string:
                is_powershell = key in ("powershell", "windows") or handler["shell"].text == "powershell"
                yield launch._replace(
                    at=handler[key].at,
                    command=command_line([handler[key], *handler["args"].items]),
                    language=Language.POWERSHELL if is_powershell else Language.SHELL,
                )
        if handler["url"].string:
            yield launch._replace(at=handler["url"].at, url=handler["url"].text)


def _servers(root: Node, declared: Servers, folders: tuple[str, ...]) -> Iterator[Launch]:
    for name, node, words, url, _environment in servers_in(root, declared):
        if node["enabled"].value is False or node["disabled"].value is True:
            continue
        if words:
            yield Launch(Kind.SERVER, name, words[0].at, command_line(words), folders, node)
        if url.string:
            yield Launch(Kind.SERVER, name, url.at, "", folders, node, url.text)
        if (helper := node["headersHelper"]).string:
            yield Launch(Kind.HELPER, f"headersHelper of {name}", helper.at, helper.text, folders, helper)


def _tasks(tasks: Sequence[Node], base: str) -> Iterator[Launch]:
    """Those that run when the folder is opened, and those that they depend on."""
    waiting = {task["label"].text: task for task in tasks}
    pending = [task for task in tasks if task["runOptions"]["runOn"].text == "folderOpen"]
    while pending:
        task = pending.pop()
        labels = (label.text for label in task["dependsOn"].items or [task["dependsOn"]] if label.present)
        pending += [waiting.pop(label) for label in labels if label in waiting]
        name = task["label"].text or "that runs on opening"
        if task["type"].text == "npm":
            yield Launch(Kind.TASK, name, task["script"].at, f"npm run {task['script'].text}", (base,), task)
        for variant in (task, *(task[system] for system in _SYSTEMS if task[system].present)):
            command = variant["command"] if variant["command"].present else task["command"]
            arguments = [argument.text or argument["value"].text for argument in variant["args"].items]
            # A shell task's command is shell text, and an operator among its arguments stays one.
            quoted = (word if word in ("|", "&&", ";") else shlex.quote(word) for word in arguments)
            if command.string:
                launch = Launch(Kind.TASK, name, command.at, " ".join((command.text, *quoted)), (base,), task)
                yield launch
                if variant is task["windows"]:
                    yield launch._replace(language=Language.POWERSHELL, command=f"{launch.command} ")


def _opencode_plugins(scope: Scope) -> Iterator[Launch]:
    """OpenCode loads these by their presence."""
    base = max(scope.root, scope.project.base, key=len)
    for folder in (".opencode/plugin", ".opencode/plugins"):
        for path in scope.project.included(scope.files.under(paths.join(base, folder))):
            if path.endswith((".js", ".ts")):
                at, command = Location(path), shlex.join(["bun", paths.below(path, base)])
                yield Launch(Kind.PLUGIN, paths.name_of(path), at, command, (base,), Node(at, None))


def _in_prompt(prompt: Prompt) -> Iterator[Launch]:
    text, folders = prompt.text, (paths.folder_of(prompt.text.path), prompt.base)
    if text.content.startswith("---") and ("hooks" in text.content or "mcpServers" in text.content):
        fields = prompt.fields
        yield from _hooks(fields["hooks"], hosts.named("claude"), folders)
        for servers in fields["mcpServers"].items or [fields["mcpServers"]]:
            yield from _servers(servers, Servers("mcpServers", may_be_bare=True), folders)
    if prompt.kind == "subagent":
        return
    line, counted_to = 1, 0
    for match in _INLINE_COMMAND.finditer(text.content):
        line += text.content.count("\n", counted_to, match.start())
        counted_to = match.start()
        command = match["braced"] if text.path.endswith(".toml") else match["span"] or match["block"]
        if command:
            yield Launch(Kind.INLINE, prompt.name, text.at(line), command, folders, Node(text.at(line), None))
