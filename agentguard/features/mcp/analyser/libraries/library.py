"""Stands in for all code outside the repository. What it does not know keeps no taint, so a finding has a real path."""

from __future__ import annotations

import re
import sys

from agentguard.features.mcp.analyser.evaluator import calls, guards, members
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Data,
    Foreign,
    Kind,
    Obj,
    Seq,
    Value,
    either,
    options,
    present,
    taints_of,
    words,
)
from agentguard.features.mcp.analyser.libraries import containers, hazards, schemas, standard, strings
from agentguard.features.mcp.analyser.libraries.registry import Registry
from agentguard.features.mcp.analyser.syntax.form import Const, Regex

_GUARD_NAME = r"(?i:valid|sanit|assert|ensure|check|verify|safe|allow|within)|^is[A-Z_]"
_NO_GUARDS = words("fs fs-extra path util child_process lodash yaml js-yaml jsonschema ajv")
# These mean the same on a library's value, such as a list that was read from the environment.
_METHODS_OF_ANYTHING = words("call apply bind run_in_executor submit joinpath includes has indexOf some every test")
_SETS_UP = r"[sS]erver\b|[mM][cC][pP]\b|[rR]egister|\.tool\("
_SHORT_CALLBACK = 200
_INSPECTING = words("inspect typing pydantic functools hasattr setattr id type vars atexit signal")
_PARSERS = ("parse", "parseAsync", "safeParse", "safeParseAsync")
_MODEL_PARSERS = ("model_validate", "parse_obj")


class Library:
    def __init__(self, machine: Machine, registry: Registry) -> None:
        self.machine = machine
        self.registry = registry
        self.request: Value = None  # the next JSON message that is read, while a hand-written server is driven

    def call(self, callee: Value, receiver: Value, name: str, arguments: Arguments) -> Value:
        machine = self.machine
        if declared := self.registry.call(callee, receiver, name, arguments):
            machine.effects += 1
            return declared
        hazards.inspect(machine, callee, receiver, name, arguments)
        known = (
            self._function(callee, arguments)
            if isinstance(callee, Foreign)
            else self._method(receiver, name, arguments)
        )
        return known or self._unknown(callee, name, arguments)

    def construct(self, kind: Kind, arguments: Arguments) -> Value:
        if bundled := self.registry.construct(kind, arguments):
            return bundled
        if kind.extends("Enum"):
            return arguments.get(0) if isinstance(arguments.get(0), Const) else self._checked(arguments.get(0))
        is_parsed = kind.extends("BaseModel") and isinstance(arguments.rest, Data)
        return schemas.parsed(self.machine, kind, arguments.rest) if is_parsed else None

    def _checked(self, value: Value) -> Value:
        self.machine.marks |= guards.passed(value)
        guards.note_validation(self.machine, value)
        return UNKNOWN

    def _function(self, callee: Foreign, arguments: Arguments) -> Value:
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
        if callee.name in _METHODS_OF_ANYTHING:
            return self._method(callee.owner, callee.name, arguments)
        return None

    def _parse(self, schema: Value, name: str, value: Value) -> Value:
        result = schemas.parsed(self.machine, schema, value)
        if not name.startswith("safe"):
            return result
        return Obj({"success": UNKNOWN, "data": result}, members.NOWHERE, rest=UNKNOWN)

    def _regex(self, pattern: Value, name: str, arguments: Arguments) -> Value:
        if name == "sub":
            return standard.FUNCTIONS["re.sub"](self.machine, arguments.of(pattern, *arguments.positional))
        return guards.matched(self.machine, arguments.get(0), pattern, whole=name == "fullmatch")

    def _method(self, receiver: Value, name: str, arguments: Arguments) -> Value:
        machine = self.machine
        if name in ("run_in_executor", "submit"):
            place = int(name == "run_in_executor")
            return machine.call(arguments.get(place), standard.after(arguments, place + 1))
        if name == "then":
            return machine.call(arguments.get(0), arguments.of(receiver))
        if isinstance(receiver, Closure | Builtin | Foreign) and name in ("call", "apply", "bind"):
            return self._indirect(receiver, name, arguments)
        if isinstance(receiver, Regex) or name in ("test", "fullmatch"):
            return self._regex(receiver, name, arguments)
        if isinstance(receiver, Kind):
            return self._class_method(receiver, name, arguments)
        if isinstance(receiver, Const | Data | Foreign) and (
            result := strings.call(machine, receiver, name, arguments)
        ):
            return result
        if receiver and name in containers.METHODS and not (isinstance(receiver, Obj) and receiver.kind):
            return containers.METHODS[name](machine, receiver, arguments)
        return self._parse(UNKNOWN, name, arguments.get(0)) if name in _PARSERS else None

    def _class_method(self, kind: Kind, name: str, arguments: Arguments) -> Value:
        if name in _MODEL_PARSERS:
            return schemas.parsed(self.machine, kind, arguments.get(0))
        return Foreign("pydantic", name, name).called(arguments.of(kind)) if name.endswith("schema") else None

    def _indirect(self, function: Value, name: str, arguments: Arguments) -> Value:
        if isinstance(function, Closure) and not function.this:
            function = function._replace(this=arguments.get(0))
        given = standard.after(arguments, 1)
        if name == "bind":
            return standard.partial(self.machine, function, given) if given.positional else function
        if name == "apply":
            given = arguments.of(*members.elements(self.machine, arguments.get(1)).items)
        return self.machine.call(function, given)

    def _unknown(self, callee: Value, name: str, arguments: Arguments) -> Value:
        machine, trace = self.machine, self.machine.trace
        if isinstance(callee, Foreign) and callee.arguments:  # a library's wrapper around one of our functions
            wrapped = [it for it in callee.arguments.values if isinstance(it, Closure)]
            if wrapped:
                return machine.call(wrapped[-1], arguments)
        if trace and taints_of(*arguments.values):
            trace.catches |= bool(machine.catching)
            trace.escapes |= not isinstance(callee, Foreign)
            if _sounds_like_a_guard(callee, name):
                self._checked(Seq([it for it in arguments.values if all(taint.source for taint in taints_of(it))]))
            trace.validates |= "valid" in (callee.name if isinstance(callee, Foreign) else name).lower()
        answers = [
            machine.call(it, calls.unknown_arguments(arguments.at))
            for value in arguments.values
            for it in options(value)
            if isinstance(it, Closure) and _may_be_called(it, callee, bool(trace))
        ]
        if isinstance(callee, Foreign):
            return callee.called(arguments)
        return either([UNKNOWN, *(it for answer in answers for it in present(answer) if isinstance(it, Obj))])


def _sounds_like_a_guard(callee: Value, name: str) -> bool:
    """A function that cannot be read gets the benefit of the doubt, unless its library is known to hold no guards."""
    if isinstance(callee, Foreign) and (callee.package in _NO_GUARDS or callee.package in sys.stdlib_module_names):
        return False
    return bool(re.search(_GUARD_NAME, callee.name if isinstance(callee, Foreign) else name))


def _may_be_called(callback: Closure, by: Value, is_traced: bool) -> bool:
    """Whether to follow a function that is handed to a library. At start-up only those that may set a server up."""
    if isinstance(by, Foreign) and by.package in _INSPECTING:
        return False
    if (
        not is_traced and (callback.wraps or callback).function.doc
    ):  # a documented function is being declared, not called
        return False
    source = "" if is_traced else callback.function.source()
    return len(source) < _SHORT_CALLBACK or bool(re.search(_SETS_UP, source))
