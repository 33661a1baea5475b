"""The programs that shell text would start, seen through wrappers such as `env`, `sudo`, `bash -c` and `eval`."""

import re
from collections import ChainMap, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentguard.parse import shell
from agentguard.parse.options import Syntax, leading

_DEEPEST = 6  # each level reads its text again
_LONGEST_VALUE = 1000
_KEYWORDS = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash"))
_FIND_ACTIONS = frozenset(("-exec", "-execdir", "-ok", "-okdir"))
_RUNNERS = frozenset(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "pixi"))
_RUNNER_SYNTAX = Syntax("p", "from with spec python project directory extra group package")
_WRAPPERS: Mapping[str, Syntax] = {
    **dict.fromkeys(("builtin", "command", "nohup", "setsid", "noglob", "winpty", "caffeinate"), Syntax()),
    "doas": Syntax("uC"),
    "env": Syntax("uCS", "unset chdir split-string"),
    "exec": Syntax("a"),
    "nice": Syntax("n", "adjustment"),
    "stdbuf": Syntax("ioe", "input output error"),
    "sudo": Syntax("ugCDpRTU", "user group chdir prompt"),
    "time": Syntax("fo", "format output"),
    "timeout": Syntax("ks", "kill-after signal"),
    "uvx": _RUNNER_SYNTAX,
    "xargs": Syntax("adEILnPs", "arg-file delimiter max-args max-procs", "eil"),
}


class Variable(NamedTuple):
    value: str = ""
    exported: bool = False


Variables = ChainMap[str, Variable]


class Invocation(NamedTuple):
    """`variables` holds only what the text itself sets, and is valid until the next invocation is asked for."""

    program: str
    arguments: list[str]
    variables: Variables
    depth: int

    def environment(self, name: str) -> str:
        variable = self.variables.get(name, Variable())
        return variable.value if variable.exported else ""

    def runs(self, source: str) -> Iterator["Invocation"]:
        """What this program would start if it handed `source` to a shell."""
        return invocations(source, self.variables.new_child(), self.depth + 1)


def invocations(source: str, variables: Variables | None = None, depth: int = 0) -> Iterator[Invocation]:
    if depth <= _DEEPEST:
        yield from _in_script(shell.parse(source), ChainMap() if variables is None else variables, depth)


def _in_script(script: shell.Script, variables: Variables, depth: int) -> Iterator[Invocation]:
    for step in script:
        if isinstance(step, shell.Command):
            yield from _in_command(step, variables, depth)
        else:
            yield from _in_script(step, variables.new_child(), depth)


def _in_command(command: shell.Command, variables: Variables, depth: int) -> Iterator[Invocation]:
    words = deque(_expanded(word, variables) for word in command.words)
    own = variables.new_child()
    program = _unwrap(words, own)
    call = Invocation(program, list(words), own, depth)
    if not program:
        for name, value in filter(None, map(_assignment, command.words)):
            variables[name] = Variable(value, variables.get(name, Variable()).exported)
    elif program == "eval":
        yield from invocations(" ".join(words), own if own.maps[0] else variables, depth + 1)
    elif program in _SHELLS:
        for source in _shell_sources(words, command):
            yield from call.runs(source)
    else:
        _declare(call, variables)
        yield call


def _expanded(word: str, variables: Variables) -> str:
    """A word that is just one variable, set in the same text, stands for its value."""
    variable = variables.get(word[1:].strip("{}")) if word.startswith("$") else None
    # A long value, or one that names variables in turn, could make `eval` multiply the text.
    return variable.value if variable and len(variable.value) < 100 and "$" not in variable.value else word


def _assignment(word: str) -> tuple[str, str] | None:
    match = re.match(r"([A-Za-z_]\w*+)\+?=", word)
    return (match[1], word[match.end() :][:_LONGEST_VALUE]) if match else None


def _unwrap(words: deque[str], own: Variables) -> str:
    """Take the program's name off `words`, with all that comes before it."""
    while words:
        word = words.popleft()
        program = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        if assignment := _assignment(word):
            own[assignment[0]] = Variable(assignment[1], exported=True)
        elif word == "function" and words:
            words.popleft()
        elif program in _WRAPPERS:
            _skip_wrapper(program, words, own)
        elif program in _RUNNERS and words and words[0] == "run":
            words.popleft()
            leading(words, _RUNNER_SYNTAX)
        elif program == "find" and not _FIND_ACTIONS.isdisjoint(words):
            while words.popleft() not in _FIND_ACTIONS:
                pass
        elif re.fullmatch(r"py|python[\d.]*", program):
            while words and words[0] in ("-P", "-I", "-u", "-B"):
                words.popleft()
            if not words or words.popleft() != "-m":
                return program
        elif word not in _KEYWORDS:
            return program
    return ""


def _skip_wrapper(program: str, words: deque[str], own: Variables) -> None:
    for option in leading(words, _WRAPPERS[program]):
        if program == "command" and option.name in ("-v", "-V"):
            words.clear()
        elif program == "env" and option.name in ("-u", "--unset"):
            own[option.value] = Variable()
        elif program == "env" and option.name in ("-S", "--split-string"):
            words.extendleft(reversed(option.value[:_LONGEST_VALUE].split()))
    if program == "timeout" and words:
        words.popleft()


def _shell_sources(words: deque[str], command: shell.Command) -> list[str]:
    switches = {option.name for option in leading(words, Syntax("oO", "rcfile init-file"))}
    if "-n" in switches:  # only checks the syntax
        return []
    if "-c" in switches:
        return list(words)[:1]
    return [*command.input, *command.piped] if "-s" in switches or not words else []


def _declare(call: Invocation, variables: Variables) -> None:
    if call.program not in ("export", "declare", "typeset", "local", "readonly", "unset"):
        return
    words = deque(call.arguments)
    switches = {option.name for option in leading(words, Syntax())}
    exports = "-x" in switches or (call.program == "export" and "-n" not in switches)
    for word in words:
        name, value = _assignment(word) or (word, variables.get(word, Variable()).value)
        variables[name] = Variable() if call.program == "unset" else Variable(value, exports)
