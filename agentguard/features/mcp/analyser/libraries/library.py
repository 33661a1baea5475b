"""Stands in for all code outside the repository. What it does not know keeps no taint, so a finding has a real path."""

from __future__ import annotations

import re
import sys

from agentguard.features.mcp.analyser.evaluator import members, sanitizers
from agentguard.features.mcp.analyser.evaluator.interpreter import Interpreter
from agentguard.features.mcp.analyser.evaluator.machine import Machine, Memory, Progress
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    ClassValue,
    Closure,
    External,
    Obj,
    Seq,
    Symbolic,
    Value,
    either,
    options,
    present,
    taints_of,
    words,
)
from agentguard.features.mcp.analyser.libraries import containers, schemas, sinks, standard, strings
from agentguard.features.mcp.analyser.libraries.registry import Registry, ServerObject
from agentguard.features.mcp.analyser.libraries.stdout import Stdout
from agentguard.features.mcp.analyser.syntax.ir import Const, Regex

_GUARD_NAME = r"(?i:valid|sanit|assert|ensure|check|verify|safe|allow|within)|^is[A-Z_]"
_NO_GUARDS = words("fs fs-extra path util child_process lodash yaml js-yaml jsonschema ajv")
# These mean the same on a library's value, such as a list that was read from the environment.
_METHODS_OF_ANYTHING = words("call apply bind run_in_executor submit joinpath includes has indexOf some every test")
_SETS_UP = r"[sS]erver\b|[mM][cC][pP]\b|[rR]egister|\.tool\("
_SERVES_A_REQUEST = r"(?:[sS]erver|[mM][cC][pP])\w*\(|\.connect\("
_SHORT_CALLBACK = 200
_INSPECTING = words("inspect typing pydantic functools hasattr setattr id type vars atexit signal")
_PARSERS = ("parse", "parseAsync", "safeParse", "safeParseAsync")
_MODEL_PARSERS = ("model_validate", "parse_obj")


class Library:
    def __init__(self, modules: Modules, uses_summaries: bool, memory: Memory | None) -> None:
        self.machine: Machine = Interpreter(modules, self, uses_summaries, memory)
        self.registry = Registry(self.machine)
        self.stdout = Stdout(self.machine)
        self.request: Value | None = None  # the next JSON message that is read, while a hand-written server is driven

    def progress(self) -> Progress:
        return Progress(len(self.registry.made), self.stdout.event_count)

    def has_only_made_a_server(self, before: Progress, result: Value) -> bool:
        made = self.registry.made[before.servers :]
        if not made or self.stdout.event_count > before.events:
            return False
        return isinstance(result, ServerObject) or any(len(server.declarations) > had for server, had in made)

    def call(self, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> Value:
        machine = self.machine
        self.stdout.inspect(callee, receiver, name, arguments)
        if declared := self.registry.call(callee, receiver, name, arguments):
            machine.note_effect()
            return declared
        sinks.inspect(machine, callee, receiver, name, arguments)
        known = (
            self._function(callee, arguments)
            if isinstance(callee, External)
            else self._method(receiver, name, arguments)
        )
        return known or self._unknown(callee, name, arguments)

    def construct(self, cls: ClassValue, arguments: Arguments) -> Value | None:
        if bundled := self.registry.construct(cls, arguments):
            return bundled
        if cls.extends("Enum"):
            return arguments.get(0) if isinstance(arguments.get(0), Const) else self._checked(arguments.get(0))
        if cls.extends("BaseModel") and isinstance(arguments.rest, Symbolic):
            return schemas.parsed(self.machine, cls, arguments.rest)
        return None

    def _checked(self, value: Value) -> Value:
        self.machine.assume(sanitizers.passed(value))
        sanitizers.note_validation(self.machine, value)
        return UNKNOWN

    def _function(self, callee: External, arguments: Arguments) -> Value | None:
        machine, first = self.machine, arguments.get(0)
        if self.request and callee.dotted in ("JSON.parse", "json.loads"):
            request, self.request = self.request, None
            return request
        if function := standard.FUNCTIONS.get(callee.dotted):
            return function(machine, arguments)
        if (
            callee.owner
            and callee.name in _PARSERS
            and (schemas.is_validator(callee) or callee.owner.name.endswith("Schema"))
        ):
            return self._parse(callee.owner, callee.name, first)
        if schemas.is_validator(callee):
            return callee.called(arguments)
        if callee.owner and callee.owner.dotted in ("re.compile()", "RegExp()"):
            return self._regex(callee.owner, callee.name, arguments)
        if callee.owner and callee.owner.dotted == "str":  # as in `map(str.strip, names)`
            return strings.call(machine, first, callee.name, standard.after(arguments, 1))
        is_a_search = callee.name in ("find", "findIndex") and isinstance(first, Closure)
        if callee.owner and (callee.name in _METHODS_OF_ANYTHING or is_a_search):
            return self._method(callee.owner, callee.name, arguments)
        return None

    def _parse(self, schema: Value, name: str, value: Value) -> Value:
        result = schemas.parsed(self.machine, schema, value)
        if not name.startswith("safe"):
            return result
        return Obj({"success": UNKNOWN, "data": result}, members.NOWHERE, rest=UNKNOWN)

    def _regex(self, pattern: Value, name: str, arguments: Arguments) -> Value | None:
        if name == "sub":
            return standard.FUNCTIONS["re.sub"](self.machine, arguments.of(pattern, *arguments.positional))
        return sanitizers.matched(self.machine, arguments.get(0), pattern, whole=name == "fullmatch")

    def _method(self, receiver: Value | None, name: str, arguments: Arguments) -> Value | None:
        machine = self.machine
        if name in ("run_in_executor", "submit"):
            place = int(name == "run_in_executor")
            return machine.call(arguments.get(place), standard.after(arguments, place + 1))
        if name == "then":
            return machine.call(arguments.get(0), arguments.of(receiver or UNKNOWN))
        if isinstance(receiver, (Closure, Builtin, External)) and name in ("call", "apply", "bind"):
            return self._indirect(receiver, name, arguments)
        if isinstance(receiver, Regex) or name in ("test", "fullmatch"):
            return self._regex(receiver or UNKNOWN, name, arguments)
        if isinstance(receiver, ClassValue):
            return self._class_method(receiver, name, arguments)
        if isinstance(receiver, (Const, Symbolic, External)) and (
            result := strings.call(machine, receiver, name, arguments)
        ):
            return result
        if receiver and name in containers.METHODS and not (isinstance(receiver, Obj) and receiver.cls):
            return containers.METHODS[name](machine, receiver, arguments)
        return self._parse(UNKNOWN, name, arguments.get(0)) if name in _PARSERS else None

    def _class_method(self, cls: ClassValue, name: str, arguments: Arguments) -> Value | None:
        if name in _MODEL_PARSERS:
            return schemas.parsed(self.machine, cls, arguments.get(0))
        return External("pydantic", name, name).called(arguments.of(cls)) if name.endswith("schema") else None

    def _indirect(self, function: Value, name: str, arguments: Arguments) -> Value:
        if isinstance(function, Closure) and not function.this:
            function = function._replace(this=arguments.get(0))
        given = standard.after(arguments, 1)
        if name == "bind":
            return standard.partial(self.machine, function, given) if given.positional else function
        if name == "apply":
            given = arguments.of(*members.elements(self.machine, arguments.get(1)).items)
        return self.machine.call(function, given)

    def _unknown(self, callee: Value | None, name: str, arguments: Arguments) -> Value:
        machine, trace = self.machine, self.machine.trace
        if isinstance(callee, External) and callee.arguments:  # a library's wrapper around one of our functions
            wrapped = [value for value in callee.arguments.values if isinstance(value, Closure)]
            if wrapped:
                return machine.call(wrapped[-1], arguments)
        if trace and taints_of(*arguments.values):
            trace.catches |= bool(machine.catching)
            trace.escapes |= not isinstance(callee, External)
            if _sounds_like_a_guard(callee, name):
                self._checked(
                    Seq([value for value in arguments.values if all(taint.source for taint in taints_of(value))])
                )
            trace.validates |= "valid" in (callee.name if isinstance(callee, External) else name).lower()
        answers = [
            machine.call_back(option, arguments.at)
            for value in arguments.values
            for option in options(value)
            if isinstance(option, Closure) and _may_be_called(option, callee, bool(trace))
        ]
        if isinstance(callee, External):
            return callee.called(arguments)
        return either(
            [UNKNOWN, *(option for answer in answers for option in present(answer) if isinstance(option, Obj))]
        )


def _sounds_like_a_guard(callee: Value | None, name: str) -> bool:
    """A function that cannot be read gets the benefit of the doubt, unless its library is known to hold no guards."""
    if isinstance(callee, External) and (callee.package in _NO_GUARDS or callee.package in sys.stdlib_module_names):
        return False
    return bool(re.search(_GUARD_NAME, callee.name if isinstance(callee, External) else name))


def _may_be_called(callback: Closure, by: Value | None, is_traced: bool) -> bool:
    """Whether to follow a function that is handed to a library. At start-up only those that may set a server up."""
    if isinstance(by, External) and by.package in _INSPECTING:
        return False
    if is_traced:
        return True
    if (callback.wraps or callback).function.doc:
        return False  # a documented function is being declared, not called
    source = callback.function.source()
    if any(parameter.name in ("request", "req") for parameter in callback.function.parameters):
        return bool(re.search(_SERVES_A_REQUEST, source))  # most web routes lead deep, and to no MCP server
    return len(source) < _SHORT_CALLBACK or bool(re.search(_SETS_UP, source))
