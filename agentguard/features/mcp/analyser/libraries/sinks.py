"""The calls that are dangerous with an argument in them: shells, evaluators and the file system."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile

from agentguard.features.mcp.analyser import CODE, PATH, PROGRAM, SHELL, vocabulary
from agentguard.features.mcp.analyser.evaluator import sanitizers
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    External,
    Obj,
    Seq,
    Symbolic,
    Value,
    loaded,
    options,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.model import Flow
from agentguard.features.mcp.analyser.syntax.ir import Const


def inspect(machine: Machine, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> None:
    """Record what a library call, made while a handler is traced, does with the handler's arguments."""
    if not (trace := machine.trace):
        return
    if isinstance(callee, External):
        name = callee.dotted.removesuffix("()")
        reached = list(_sinks(callee, arguments))
    else:
        is_path = (
            isinstance(receiver, Symbolic) and name in vocabulary.PATH_METHODS and arguments.at.path.endswith(".py")
        )
        reached = [(PATH, [receiver])] if receiver and is_path else []
        name = f"Path.{name}"
    if not machine.catching and (
        reached or (isinstance(callee, External) and callee.package in vocabulary.FALLIBLE_PACKAGES)
    ):
        trace.uncaught = trace.uncaught or arguments.at
    for hazard, values in reached:
        for taint in taints_of(*values):
            if hazard == PROGRAM and taint.is_embedded:
                continue
            machine.note_effect()
            weakness = sanitizers.shortfall(taint, hazard, machine.guards)
            if taint.trace is trace and weakness is not None:
                argument = ".".join(taint.source)
                trace.flows.append(Flow(hazard, argument, name, arguments.at, taint.trail, weakness, taint.doubt))


def _sinks(callee: External, arguments: Arguments) -> Iterator[tuple[str, Sequence[Value]]]:
    name, is_python = callee.dotted, arguments.at.path.endswith(".py")
    first = arguments.get(0, "args", "cmd", "command", "file", "path", "filename", "src", "name")
    if name in vocabulary.SHELLS or name in vocabulary.STRING_SHELLS:
        yield SHELL, [option for option in options(first) if isinstance(option, Symbolic)]
    elif name in vocabulary.SPAWNERS:
        yield from _spawned(first, arguments, is_python)
    elif name in (vocabulary.PYTHON_EVALUATORS if is_python else vocabulary.SCRIPT_EVALUATORS):
        yield CODE, arguments.positional if callee.name == "Function" else [first]
    elif name in vocabulary.PYTHON_FILES if is_python else _is_fs_call(callee):
        yield PATH, [first, *arguments.positional[1 : 1 + (callee.name.removesuffix("Sync") in vocabulary.TWO_PATHS)]]


def _is_fs_call(callee: External) -> bool:
    is_direct = callee.package in ("fs", "fs-extra", "graceful-fs") and "(" not in callee.dotted
    return is_direct and callee.name.removesuffix("Sync") in vocabulary.FS_CALLS


def _spawned(first: Value, arguments: Arguments, is_python: bool) -> Iterator[tuple[str, Sequence[Value]]]:
    """What a shell or an interpreter will read when a program is started, and what names the program."""
    if _asks_for_a_shell(arguments):
        yield SHELL, _command_line(first, arguments, is_python)
        return
    commands = options(first)
    yield PROGRAM, [word for command in commands for word in _program(command)]
    given = arguments.positional or [first]
    words = list(dropwhile(_is_a_wrapper, (word for value in given for word in _all_words(value))))
    own_words = list(takewhile(_is_no_script, words))
    for program in {_program_name(option) for word in words[:1] for option in options(word)}:
        if program in vocabulary.SHELL_PROGRAMS:
            yield SHELL, _after(own_words, ("-c", "-lc", "/c", "/C", "-Command"))
        elif flags := vocabulary.INLINE_CODE_FLAGS.get(program.removesuffix(".exe").rstrip("0123456789.")):
            yield CODE, _after(own_words, flags)


def _asks_for_a_shell(arguments: Arguments) -> bool:
    given = (option for value in arguments.positional[1:] for option in options(value))
    settings = [arguments.keywords, *(option.fields for option in given if isinstance(option, Obj))]
    wishes = [loaded(found["shell"]) for found in settings if "shell" in found]
    return any(all(isinstance(option, Const) and option.value for option in _stated(wish)) for wish in wishes)


def _command_line(first: Value, arguments: Arguments, is_python: bool) -> list[Value]:
    if is_python:  # with a list, only the first item is a command line
        return [word for option in options(first) for word in _words(option)[:1]]
    return [option for value in arguments.positional[:2] for option in options(value) if not isinstance(option, Obj)]


def _program(command: Value) -> list[Value]:
    if isinstance(command, Seq) and command.has_unknown_start:
        return []
    return [option for word in _words(command)[:1] for option in options(word) if isinstance(option, Symbolic)]


def _is_a_wrapper(word: Value) -> bool:
    return _program_name(word) in vocabulary.WRAPPER_PROGRAMS


def _program_name(word: Value) -> str:
    if isinstance(word, External) and word.arguments and word.dotted in vocabulary.READS_OF_THE_ENVIRONMENT:
        return _program_name(word.arguments.get(1, "default"))
    if isinstance(word, External):
        return {"sys.executable": "python", "process.execPath": "node"}.get(word.dotted, "")
    return (string(word) or "").rpartition("/")[2]


def _is_no_script(word: Value) -> bool:
    """After a script or a module, flags are that program's and not the interpreter's."""
    text = string(word) or ""
    return text != "-m" and not text.endswith((".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".sh"))


def _after(words: Sequence[Value], flags: Sequence[str]) -> list[Value]:
    return [word for flag, word in pairwise(words) if any(string(option) in flags for option in options(flag))]


def _stated(wish: Value) -> Sequence[Value]:
    """The options of a setting. One that is `true` unless something unseen changes it counts as true."""
    return [option for option in options(wish) if isinstance(option, Const)] or [wish]


def _all_words(value: Value) -> Sequence[Value]:
    """Those of each list that the value may be. A choice among single words stays one word."""
    if not any(isinstance(option, Seq) for option in options(value)):
        return [value]
    return [word for option in options(value) for word in _words(option)]


def _words(value: Value) -> Sequence[Value]:
    return value.items if isinstance(value, Seq) else [value]
