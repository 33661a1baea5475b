"""The methods of strings and paths: which keep an argument dangerous, which clean it, and which test it."""

from collections.abc import Callable

from agentguard.features.mcp.analyser.evaluator import members, sanitizers, templates
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    HOLE,
    UNKNOWN,
    Arguments,
    Seq,
    Symbolic,
    Value,
    concatenated,
    derived,
    either,
    string,
    taints_of,
    text_of,
)
from agentguard.features.mcp.analyser.libraries import containers
from agentguard.features.mcp.analyser.syntax.ir import Const, Regex

_EXACT: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("trim", "strip", "trimEnd", "trimStart"), str.strip),
    **dict.fromkeys(("toLowerCase", "lower"), str.lower),
    **dict.fromkeys(("toUpperCase", "upper"), str.upper),
    **dict.fromkeys(
        ("toString", "valueOf", "encode", "decode", "as_posix", "expanduser", "absolute", "normalize"), str
    ),
}


def _replace(machine: Machine, text: Value, arguments: Arguments, replaces_all: bool = False) -> Value:
    pattern, replacement = arguments.get(0), arguments.get(1)
    whole, old, new = string(text), string(pattern), string(replacement)
    if isinstance(pattern, Regex) and len(pattern.source) == 1 and pattern.replaces_all:
        old = pattern.source
    if whole is not None and old and new is not None and len(whole) * len(new) < 10_000:
        return Const(whole.replace(old, new))
    replaces_all |= pattern.replaces_all if isinstance(pattern, Regex) else arguments.at.path.endswith(".py")
    may_leave_a_quote = old == "'" and new not in ("", "''")
    if replaces_all and old and len(old) == 1 and not may_leave_a_quote:  # one step of a deny list
        machine.assume(sanitizers.denials(text, old))
    cleaned = derived(text, safe=sanitizers.cleaned_by(pattern, replacement, replaces_all))
    return Symbolic(taints_of(cleaned, replacement), text_of(text) + HOLE)


def _starts_with(machine: Machine, text: Value, arguments: Arguments) -> Value:
    prefix = arguments.get(0)
    if (whole := string(text)) is not None and (start := string(prefix)) is not None:
        return Const(whole.startswith(start))
    sanitizers.prefix_tested(machine, text, either(prefix.items) if isinstance(prefix, Seq) else prefix)
    return UNKNOWN


def _contained(machine: Machine, path: Value, _arguments: Arguments) -> Value:
    sanitizers.contained(machine, path)
    return derived(path)


def _only_letters(machine: Machine, text: Value, _arguments: Arguments) -> Value:
    machine.assume(guards := sanitizers.passed(text))
    return Symbolic(if_true=guards, is_assumed=True)


def _search(machine: Machine, text: Value, arguments: Arguments) -> Value:
    sanitizers.matched(machine, text, arguments.get(0))
    return UNKNOWN  # a position, which is not true for a match


def _join(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    if arguments.at.path.endswith(".py"):
        return containers.joined(machine, arguments.get(0), receiver)
    return containers.joined(machine, receiver, arguments.get(0))


def _get(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    return either([members.index(machine, receiver, arguments.get(0)), *arguments.positional[1:]])


_BY_NAMES: dict[str, containers.Method] = {
    "replace": _replace,
    "replaceAll": lambda machine, receiver, arguments: _replace(machine, receiver, arguments, True),
    "startsWith startswith": _starts_with,
    "is_relative_to relative_to": _contained,
    "isalnum isdigit isdecimal isnumeric isalpha isidentifier": _only_letters,
    "match": lambda machine, receiver, arguments: sanitizers.matched(machine, receiver, arguments.get(0)),
    "search": _search,
    "resolve": lambda machine, receiver, arguments: derived(receiver, resolved=True),
    "joinpath with_name": lambda machine, receiver, arguments: derived(receiver, *arguments.positional),
    "format substitute safe_substitute": templates.with_braces,
    "format_map": lambda machine, receiver, arguments: templates.with_braces(
        machine, receiver, Arguments([], arguments.at, rest=arguments.get(0))
    ),
    "concat": lambda machine, receiver, arguments: concatenated([receiver, *arguments.positional]),
    "split rsplit splitlines partition rpartition": lambda machine, receiver, arguments: Seq(
        [derived(receiver, is_part=True)], True
    ),
    "slice substring substr": lambda machine, receiver, arguments: derived(receiver, is_part=True),
    "lstrip rstrip removeprefix removesuffix with_suffix padStart padEnd ljust rjust zfill repeat title capitalize "
    "casefold toLocaleLowerCase toLocaleUpperCase": lambda machine, receiver, arguments: derived(receiver),
    "join": _join,
    "get pop": _get,
}
_METHODS = {name: method for names, method in _BY_NAMES.items() for name in names.split()}


def call(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value | None:
    """The result of a string's method, or None if it is not one."""
    if name in _EXACT:
        return Const(_EXACT[name](text)) if (text := string(receiver)) is not None else receiver
    return _METHODS[name](machine, receiver, arguments) if name in _METHODS else None
