"""Calls of the repository's own functions and classes. Any other call goes to the machine's library."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import control, guards, members, summaries
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Data,
    Either,
    Foreign,
    Frame,
    Kind,
    Module,
    Obj,
    Parent,
    Seq,
    Value,
    either,
    passed_to,
    present,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine

_DEEPEST_CALL = 32
_SLOW_CONSTRUCTOR = 300  # steps
_CONSTRUCTORS = ("constructor", "__init__")


def evaluate(machine: Machine, node: form.Call, frame: Frame) -> Value:
    callee = node.callee
    if not isinstance(callee, form.Member):
        function = machine.evaluate(callee, frame)
        label = callee.name if isinstance(callee, form.Name) else ""
        return call(machine, function, _arguments(machine, node, frame), label)
    if control.is_logging(node) and callee.owner != form.Name("console"):
        return UNKNOWN  # loggers are deep, and lead nowhere that matters
    receiver, key = machine.evaluate(callee.owner, frame), machine.evaluate(callee.key, frame)
    arguments = _arguments(machine, node, frame)
    if (name := string(key)) is None or callee.indexed:
        return call(machine, members.index(machine, receiver, key), arguments)
    return either(call_method(machine, it, name, arguments) for it in present(receiver) or [UNKNOWN])


def _arguments(machine: Machine, node: form.Call, frame: Frame) -> Arguments:
    at = Location(frame.module.path, node.line)
    positional = machine.spread(node.arguments, frame).items
    if not node.keywords:
        return Arguments(positional, at)
    named = Obj({}, at)
    for name, argument in node.keywords:
        if name:
            named.fields[name] = machine.evaluate(argument, frame)
        else:
            members.absorb(machine, named, machine.evaluate(argument, frame))
    return Arguments(positional, at, named.fields, named.rest)


def call_method(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if isinstance(receiver, Parent) and name == "__init__":
        return _initialise(machine, receiver.kind.lineage[1:], receiver, arguments)
    if isinstance(receiver, Obj | Kind | Module | Parent | Foreign):
        method = machine.member(receiver, name)
        if isinstance(receiver, Obj) and isinstance(method, Closure) and method.function.has_this and not method.this:
            method = method._replace(this=receiver)
        known = [it for it in present(method) if not isinstance(it, Data)]
        if known and not _is_map_method(receiver, name):
            return call(machine, either(known), arguments, name)
    if isinstance(receiver, Parent):
        rest = receiver.this.rest if isinstance(receiver.this, Obj) else None
        return call_method(machine, rest or UNKNOWN, name, arguments)
    return machine.library.call(None, receiver, name, arguments)


def _is_map_method(receiver: Value, name: str) -> bool:
    """A dict's keys are not its methods, and a Map's methods are not among its keys."""
    if not isinstance(receiver, Obj) or receiver.kind:
        return False
    return receiver.is_map or (name not in receiver.fields and not isinstance(receiver.rest, Foreign))


def call(machine: Machine, callee: Value, arguments: Arguments, label: str = "") -> Value:
    if isinstance(callee, Closure):
        return _call_closure(machine, callee, arguments)
    if isinstance(callee, Either):
        return _call_each(machine, callee, arguments, label)
    if isinstance(callee, Builtin):
        return callee.run(arguments)
    if isinstance(callee, Kind):
        return machine.library.construct(callee, arguments) or _new(machine, callee, arguments)
    if isinstance(callee, Parent):  # JavaScript's `super(...)`, or Python's `super()`
        is_python = callee.kind.frame.module.is_python
        return callee if is_python else _initialise(machine, callee.kind.lineage[1:], callee, arguments)
    if isinstance(callee, Module) and not callee.is_python:
        exports = members.exports_of(machine, callee)
        return UNKNOWN if isinstance(exports, Module) else call(machine, exports, arguments, label)
    if isinstance(callee, Obj) and callee.kind:
        return call_method(machine, callee, "__call__", arguments)
    return machine.library.call(callee, None, label, arguments)


def _call_each(machine: Machine, callees: Either, arguments: Arguments, label: str) -> Value:
    """One of these is called, so none of them profits from another's checks."""
    before = after = machine.marks
    results = []
    for callee in present(callees):
        machine.marks = before
        results.append(call(machine, callee, arguments, label))
        after |= machine.marks
    machine.marks = after
    return either(results)


def _call_closure(machine: Machine, closure: Closure, arguments: Arguments) -> Value:
    if len(machine.stack) > _DEEPEST_CALL or any(_is_same(active, closure) for active in machine.stack):
        return UNKNOWN
    return summaries.summarised(machine, closure, arguments, partial(_enter, machine, closure, arguments))


def _is_same(one: Closure, other: Closure) -> bool:
    return one.function is other.function and one.frame is other.frame and one.this is other.this


def _enter(machine: Machine, closure: Closure, arguments: Arguments) -> Value:
    function = closure.function
    frame = Frame(closure.frame, closure.frame.module)
    frame.trace = machine.trace
    if closure.owner:
        frame.variables["super"] = Parent(closure.owner, closure.this or UNKNOWN)
    if function.has_this:
        frame.variables["this"] = closure.this or UNKNOWN
    elif closure.this and frame.module.is_python:
        arguments = arguments._replace(positional=[closure.this, *arguments.positional])
    machine.entered.add(function)
    outer, machine.activation = machine.activation, control.Activation()
    machine.stack.append(closure)
    _bind(machine, function, arguments, frame)
    machine.evaluate(function.body, frame)
    machine.stack.pop()
    inner, machine.activation = machine.activation, outer
    result = control.result_of(machine, inner)
    return guards.perhaps_escaped(result, function.name) if machine.trace else result


def _bind(machine: Machine, function: form.Function, arguments: Arguments, frame: Frame) -> None:
    positional, keywords = list(arguments.positional), dict(arguments.keywords)
    at = Location(frame.module.path, function.line)
    for parameter in function.parameters:
        if parameter.gathers == "*":
            value, positional = Seq(positional), []
            machine.assign(parameter.target, value, frame, 0)
            continue
        if parameter.gathers:
            machine.assign(parameter.target, Obj(keywords, at, rest=arguments.rest), frame, 0)
            continue
        given = positional.pop(0) if positional else keywords.pop(parameter.name, None)
        given = given or (machine.member(arguments.rest, parameter.name) if arguments.rest else NOTHING)
        if given == UNKNOWN and parameter.annotation:
            given = _instance_of(machine, parameter.annotation, frame)
        if machine.trace and function.name and parameter.name:
            given = passed_to(given, f"{function.name}({parameter.name})", at)
        machine.assign(parameter.target, machine.defaulted(given, parameter.default, frame), frame, function.line)


def _instance_of(machine: Machine, annotation: form.Node, frame: Frame) -> Value:
    """What an unknown argument is, by its type: a class of the repository's, or something from a library."""
    if not isinstance(annotation, form.Name):
        return UNKNOWN
    named = machine.evaluate(annotation, frame)
    if isinstance(named, Kind) and not named.extends("Enum"):
        return instance_of(machine, named)
    is_imported = isinstance(named, Foreign) and named.package not in (annotation.name, "typing")
    return named.member("instance") if isinstance(named, Foreign) and is_imported else UNKNOWN


def instance_of(machine: Machine, kind: Kind) -> Value:
    """The latest instance of a class, or else one made from unknown arguments."""
    if kind.instance:
        return kind.instance
    with machine.apart():
        return instantiate(machine, kind, unknown_arguments(Location(kind.frame.module.path, kind.definition.line)))


def unknown_arguments(at: Location) -> Arguments:
    return Arguments([UNKNOWN] * 8, at, rest=UNKNOWN)


def _new(machine: Machine, kind: Kind, arguments: Arguments) -> Value:
    """A client that is slow to set up, and is given nothing of a handler's, is as good as the last one."""
    constructors = [it.function for name in _CONSTRUCTORS if isinstance(it := kind.fields.get(name), Closure)]
    is_slow = any(machine.costs.get(it, 0) > _SLOW_CONSTRUCTOR and form.can_wait(it.source()) for it in constructors)
    if kind.instance and is_slow and not taints_of(kind.instance, *arguments.values):
        return kind.instance
    return instantiate(machine, kind, arguments)


def instantiate(machine: Machine, kind: Kind, arguments: Arguments) -> Value:
    instance = kind.instance = Obj({}, arguments.at, kind)
    for ancestor in reversed(kind.lineage):
        frame = Frame(ancestor.frame, ancestor.frame.module)
        frame.variables["this"], frame.trace = instance, machine.trace
        for field in ancestor.definition.fields:
            if field.per_instance:  # worked out late, because it may use what the constructor was given
                instance.fields[field.name] = machine.later(field.value, frame)
    _initialise(machine, kind.lineage, Parent(kind, instance), arguments)
    return instance


def _initialise(machine: Machine, lineage: list[Kind], parent: Parent, arguments: Arguments) -> Value:
    instance = parent.this
    for name in _CONSTRUCTORS:
        if constructor := members.inherited(machine, lineage, instance, name):
            return call(machine, constructor, arguments)
    if isinstance(instance, Obj):
        declared = [it.name for kind in reversed(lineage) for it in kind.definition.fields if it.annotation]
        instance.fields.update(zip(declared, arguments.positional, strict=False), **arguments.keywords)  # a dataclass
        bases = [it for it in parent.kind.library_bases if isinstance(it, Foreign | Builtin)]
        instance.rest = call(machine, bases[0], arguments) if bases else arguments.rest
        if finish := members.inherited(machine, lineage, instance, "__post_init__"):
            call(machine, finish, arguments.of())
    return NOTHING
