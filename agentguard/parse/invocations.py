"""The programs that shell text would start, seen through wrappers such as `env`, `sudo`, `bash -c` and `eval`."""

import re
from collections import ChainMap, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentguard.parse import shell
from agentguard.parse.options import Syntax, leading
from agentguard.parse.shell import Word

DEEPEST = 6  # each level reads its text again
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
    """One command, and the program that it starts: none, if it only assigns or redirects.

    `variables` holds only what the text itself sets, and is valid until the next invocation is asked for.
    """

    program: str  # in lower case, without its folder
    path: Word  # the program as it was written
    arguments: list[Word]
    command: shell.Command  # all its words, wrappers and assignments included, and its redirects
    upstream: shell.Script  # what is piped into it
    variables: Variables
    depth: int  # how many times the text was handed to another shell

    @property
    def is_shell(self) -> bool:
        """What a shell or `eval` is given to run follows as invocations of its own."""
        return self.program in _SHELLS or self.program == "eval"

    def environment(self, name: str) -> str:
        variable = self.variables.get(name, Variable())
        return variable.value if variable.exported else ""

    def runs(self, source: str) -> Iterator["Invocation"]:
        """What this program would start if it handed `source` to a shell."""
        return _in_text(source, self.variables.new_child(), self.depth + 1, self.upstream)


def invocations(source: str | shell.Script) -> Iterator[Invocation]:
    """In the order in which they would run, so a substitution comes before the command that uses it."""
    return _in_script(shell.parse(source) if isinstance(source, str) else source, ChainMap(), 0, [])


def assignment(word: str) -> tuple[str, str] | None:
    """The name and value in `NAME=value`."""
    match = re.match(r"([A-Za-z_]\w*+)\+?=", word)
    return (match[1], word[match.end() :][:_LONGEST_VALUE]) if match else None


def _in_text(source: str, variables: Variables, depth: int, upstream: shell.Script) -> Iterator[Invocation]:
    if depth <= DEEPEST:
        yield from _in_script(shell.parse(source), variables, depth, upstream)


def _in_script(script: shell.Script, variables: Variables, depth: int, upstream: shell.Script) -> Iterator[Invocation]:
    previous: shell.Script = []
    for step in script:
        source = previous if step.after in shell.PIPES else upstream
        if isinstance(step, shell.Command):
            yield from _in_command(step, variables, depth, source)
            # In `(a) 2>&1 | b`, the redirect is no stage of its own.
            previous = [step] if step.words else previous
        else:
            yield from _in_script(step, variables.new_child(), depth, source)
            previous = previous if step.is_substitution else [step]


def _in_command(
    command: shell.Command, variables: Variables, depth: int, upstream: shell.Script
) -> Iterator[Invocation]:
    words = deque(_expanded(word, variables) for word in command.words)
    own = variables.new_child()
    path = _unwrap(words, own)
    call = Invocation(_name(path), path, list(words), command, upstream, own, depth)
    if not call.program:
        for name, value in filter(None, map(assignment, command.words)):
            variables[name] = Variable(value, variables.get(name, Variable()).exported)
    _declare(call, variables)
    yield call
    if call.program == "eval":
        yield from _in_text(" ".join(words), own if own.maps[0] else variables, depth + 1, upstream)
    elif call.is_shell:
        for source in _shell_sources(words, command):
            yield from call.runs(source)


def _expanded(word: Word, variables: Variables) -> Word:
    """A word that is just one variable, set in the same text, stands for its value."""
    variable = variables.get(word[1:].strip("{}")) if word.startswith("$") else None
    # A long value, or one that names variables in turn, could make `eval` multiply the text.
    if variable and len(variable.value) < 100 and "$" not in variable.value:
        return shell.literal(variable.value)
    return word


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _unwrap(words: deque[Word], own: Variables) -> Word:
    """Take the program off `words`, with all that comes before it."""
    while words:
        word = words.popleft()
        program = _name(word)
        if assigned := assignment(word):
            own[assigned[0]] = Variable(assigned[1], exported=True)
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
            while words and words[0] in ("-P", "-I", "-E", "-u", "-B"):
                words.popleft()
            if not words or words[0] != "-m":
                return word
            words.popleft()
        elif word not in _KEYWORDS:
            return word
    return shell.literal("")


def _skip_wrapper(program: str, words: deque[Word], own: Variables) -> None:
    for option in leading(words, _WRAPPERS[program]):
        if program == "command" and option.name in ("-v", "-V"):
            words.clear()
        elif program == "env" and option.name in ("-u", "--unset"):
            own[option.value] = Variable()
        elif program == "env" and option.name in ("-S", "--split-string"):
            words.extendleft(map(shell.literal, reversed(option.value[:_LONGEST_VALUE].split())))
    if program == "timeout" and words:
        words.popleft()


def _shell_sources(words: deque[Word], command: shell.Command) -> list[Word]:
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
        name, value = assignment(word) or (word, variables.get(word, Variable()).value)
        variables[name] = Variable() if call.program == "unset" else Variable(value, exports)
