"""The scripts that a hook runs, where its command leaves no doubt."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from agentguard.base import paths
from agentguard.features.agent_files import SHELL_ENDINGS
from agentguard.features.agent_files.configs import ConfigFile
from agentguard.features.agent_files.hooks import Hook, hooks_of
from agentguard.features.agent_files.layout import LONGEST_PATH
from agentguard.parse import shell
from agentguard.parse.nodes import Node
from agentguard.parse.shell import Quoting, Word

_SHELLS = ("sh", "bash", "zsh", "source", ".")
_INTERPRETER = r"python[\d.]* | py | node | bunx? | deno | npx | tsx | ts-node | uv | ruby | perl | php | pwsh"
_RUNNER_WORDS = ("run", "tsx", "python", "python3", "-u", "-y", "--script", "--quiet", "--no-project", "-File")
# After one of these the file may be elsewhere, or the author has allowed for its absence.
_DOUBTS = frozenset({"if", "[", "[[", "test", "cd", "pushd", "chmod", "for", "case"})
_LONGEST_COMMAND = 10_000
_WINDOWS_ENDINGS = (".cmd", ".bat", ".ps1", ".exe")
_START = r"""
    \$ (?P<bare> \w+ ) /
  | \$\{ (?P<braced> \w+ ) (?P<fallback> :-[^}]* )? \} /
"""
_AGENT_HOME = "/home/developer/"  # where Trinity puts the agent


class Script(NamedTuple):
    command: Node
    written: str  # without the variable or the command that gives the folder it starts from
    variable: str  # that variable, if there is one
    path: str  # in the repository, or nothing if the hook looks elsewhere
    is_direct: bool  # run by itself, and not handed to an interpreter
    is_for_a_shell: bool
    is_quoted: bool  # a space in the variable's value does no harm
    has_fallback: bool


def scripts_of(file: ConfigFile) -> Iterator[Script]:
    for hook in hooks_of(file):
        for command in hook.commands:
            for words in _simple_commands(hook, command):
                if script := _script(file, hook, command, words):
                    yield script


def _simple_commands(hook: Hook, command: Node) -> list[list[Word]]:
    line = command.text
    if len(line) > _LONGEST_COMMAND:
        return []
    if hook.handler["args"].is_list:
        return [[shell.literal(node.text) for node in (command, *hook.handler["args"].items)]]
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
    return word in ("env", "/usr/bin/env", "exec") or bool(re.match(r"\w+=", word))


def _script(file: ConfigFile, hook: Hook, command: Node, words: list[Word]) -> Script | None:
    program = paths.name_of(words[0])
    is_direct = program not in _SHELLS and not re.fullmatch(_INTERPRETER, program, re.VERBOSE)
    word = words[0] if is_direct else next(dropwhile(_RUNNER_WORDS.__contains__, words[1:]), shell.literal(""))
    if "/" not in word or not (is_direct or "." in paths.name_of(word)):
        return None  # a program on PATH, or a package
    start = re.match(_START, word, re.VERBOSE)
    variable = (start["bare"] or start["braced"]) if start else ""
    folder, written = _start_of(file, hook, word, variable, start.end() if start else 0)
    if len(written) > LONGEST_PATH or re.search(r"^[/~@-]|[$*?{}`%:<>]", written):
        return None
    path = "" if folder is None else file.resolved(paths.join(folder, written))
    on_windows = hook.handler["shell"].string == "powershell" or command in map(
        hook.handler.fields.get, ("powershell", "windows")
    )
    return Script(
        command,
        written,
        variable,
        "" if paths.within(path, "..") else path,
        is_direct and not on_windows and not written.endswith(_WINDOWS_ENDINGS),
        program in _SHELLS and written.endswith(SHELL_ENDINGS),
        on_windows or word.parts[0].quoting is not Quoting.NONE,
        bool(start and start["fallback"]),
    )


def _start_of(file: ConfigFile, hook: Hook, word: Word, variable: str, length: int) -> tuple[str | None, str]:
    """The folder that a path starts from, as seen from the file's base if it is known, and the rest of the path."""
    declared, is_plugin = file.host.hooks, file.config.is_plugin
    if variable:
        known = declared.plugin_variables if is_plugin else declared.project_variables
        return "" if variable in known else None, word[length:]
    if is_plugin:
        return None, word  # a file of the project in which the plugin is used
    if file.scope.is_agent and word.startswith(_AGENT_HOME):
        return "", word.removeprefix(_AGENT_HOME)
    if _starts_at_the_top(word):
        return "" if file.base == "" else None, word.removeprefix(f"{shell.UNKNOWN}/")
    folder = hook.handler[declared.folder_key].text if declared.folder_key else ""
    return None if re.search(r"^[/~]|[$%:]", folder) else folder, word


def _starts_at_the_top(word: Word) -> bool:
    steps = next((part.substitution for part in word.parts if part.text), None) or []
    commands = [step.words for step in steps if isinstance(step, shell.Command)]
    return commands[:1] == [["git", "rev-parse", "--show-toplevel"]]
