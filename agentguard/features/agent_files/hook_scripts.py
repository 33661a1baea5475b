"""The file in the repository that a Claude Code hook runs, where its command leaves no doubt."""

import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from agentguard.base import paths
from agentguard.features.agent_files.claude_config import ConfigFile
from agentguard.features.agent_files.layout import LONGEST_PATH, SETTINGS
from agentguard.parse import shell
from agentguard.parse.nodes import Node

_RUNNER = r"(?:(?:ba|z)?sh|python[\d.]*|py|node|bunx?|deno|npx|tsx|ts-node|uv|ruby|perl|php|pwsh|source|\.)"
_RUNNER_WORDS = ("run", "tsx", "python", "python3", "-u", "-y", "--script", "--quiet", "--no-project", "-File")
# After one of these the file may be elsewhere, or the author has allowed for its absence.
_DOUBTS = frozenset({"if", "[", "[[", "test", "cd", "pushd", "chmod", "for", "case"})
_LONGEST_COMMAND = 10_000


class Script(NamedTuple):
    path: str
    direct: bool  # run by itself, not handed to an interpreter


def scripts(file: ConfigFile, handler: Node) -> Iterator[Script]:
    for command in _commands(handler):
        program, *arguments = command
        direct = not re.fullmatch(_RUNNER, paths.name_of(program))
        word = program if direct else next(dropwhile(_RUNNER_WORDS.__contains__, arguments), "")
        if (path := _in_repository(file, word)) and (direct or "." in paths.name_of(path)):
            needs_mode = handler["shell"].string != "powershell" and not path.endswith((".cmd", ".bat", ".ps1", ".exe"))
            yield Script(path, direct and needs_mode)


def _commands(handler: Node) -> list[list[str]]:
    line = handler["command"].string
    if not line or len(line) > _LONGEST_COMMAND:
        return []
    if handler["args"].is_list:
        return [[line, *(argument.text for argument in handler["args"].items)]]
    if "\\" in line.replace("\\ ", ""):
        return []  # a Windows path, or quoting too deep to follow
    try:
        script = shell.parse_strictly(line)
    except shell.ShellSyntaxError:
        return []
    if any(map(_leaves_doubt, script)):
        return []
    steps = (step for step in script if isinstance(step, shell.Command))
    return list(filter(None, (list(dropwhile(_is_preamble, step.words)) for step in steps)))


def _leaves_doubt(step: shell.Command | shell.Subshell) -> bool:
    if isinstance(step, shell.Subshell):
        return not step.is_substitution
    return step.after == "||" or bool(step.input) or not _DOUBTS.isdisjoint(step.words)


def _is_preamble(word: str) -> bool:
    return word in ("env", "exec") or bool(re.match(r"\w+=", word))


def _in_repository(file: ConfigFile, word: str) -> str:
    variable = "CLAUDE_PROJECT_DIR" if file.kind == SETTINGS else "CLAUDE_PLUGIN_ROOT"
    top = rf"\${variable}/|\$\{{{variable}(?::-[^}}]*)?\}}/"
    if file.scope.is_agent and file.kind == SETTINGS:
        top += "|/home/developer/"  # where Trinity puts the agent
    if start := re.match(top, word):
        word = word[start.end() :]
    elif file.kind != SETTINGS or "/" not in word:
        return ""  # a program on PATH, or a file of the project in which the plugin is used
    path = posixpath.normpath(posixpath.join(file.base, word))
    is_literal = len(word) <= LONGEST_PATH and not re.search(r"^[/~@-]|[$*?{}`%:<>]", word)
    return path if is_literal and not paths.within(path, "..") else ""
