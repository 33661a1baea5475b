"""Calls of the repository's own functions and classes. Any other call goes to the machine's library."""

from collections.abc import Callable, Iterable
from functools import partial

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import control, members, sanitizers, summaries, writes
from agentguard.features.mcp.analyser.evaluator.machine import Call
from agentguard.features.mcp.analyser.evaluator.state import Activation, State
from agentguard.features.mcp.analyser.evaluator.values import (
    LONG_LIST,
    UNKNOWN,
    Arguments,
    Builtin,
    ClassValue,
    Closure,
    Either,
    External,
    Frame,
    Module,
    Obj,
    Seq,
    Super,
    Symbolic,
    Value,
    either,
    may_be_tainted,
    passed_to,
    present,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING
from agentguard.features.mcp.analyser.vocabulary import CONSTRUCTORS

_DEEPEST_CALL = 32
_SLOW_CONSTRUCTOR = 300  # steps
_VISITS = ("map", "flatMap", "forEach", "filter", "find", "some", "every")


def evaluate(machine: State, node: ir.Call, frame: Frame) -> Value:
    callee = node.callee
    if not isinstance(callee, ir.Member):
        function = machine.evaluate(callee, frame)
        label = callee.name if isinstance(callee, ir.Name) else ""
        return call(machine, function, _arguments(machine, node, frame), label)
    if control.is_logging(node) and callee.owner != ir.Name("console"):
        return UNKNOWN  # loggers are deep, and lead nowhere that matters
    receiver, key = machine.evaluate(callee.owner, frame), machine.evaluate(callee.key, frame)
    arguments = _arguments(machine, node, frame)
    if (name := string(key)) is None or callee.indexed:
        return call(machine, members.index(machine, receiver, key), arguments)
    if not isinstance(receiver, Either):
        return call_method(machine, UNKNOWN if receiver == NOTHING else receiver, name, arguments)
    receivers = _receivers(machine, receiver, name)
    return _one_of(machine, (partial(call_method, machine, option, name, arguments) for option in receivers))


def _receivers(machine: State, receiver: Value, method: str) -> list[Value]:
    """Long lists are mostly one table of tools under several filters, so their items are visited together, once."""
    found = present(receiver) or [UNKNOWN]
    are_long = all(isinstance(one, Seq) and len(one.items) > LONG_LIST for one in found)
    if len(found) > 1 and method in _VISITS and are_long:
        return [members.elements(machine, receiver)]
    return found


def _arguments(machine: State, node: ir.Call, frame: Frame) -> Arguments:
    at = Location(frame.module.path, node.line)
    given = machine.spread(node.arguments, frame)
    positional = [UNKNOWN, *given.items] if given.has_unknown_start else given.items
    if not node.keywords:
        return Arguments(positional, at)
    named = Obj({}, at)
    for name, argument in node.keywords:
        if name:
            named.fields[name] = machine.evaluate(argument, frame)
        else:
            writes.absorb(machine, named, machine.evaluate(argument, frame))
    return Arguments(positional, at, members.entries(machine, named), named.rest)


def call_method(machine: State, receiver: Value, name: str, arguments: Arguments) -> Value:
    if isinstance(receiver, Super) and name == "__init__":
        return _initialise(machine, receiver.cls.mro[1:], receiver, arguments)
    if isinstance(receiver, (Obj, ClassValue, Module, Super, External)):
        method = machine.member(receiver, name)
        if isinstance(receiver, Obj) and isinstance(method, Closure) and method.function.has_this and not method.this:
            method = method._replace(this=receiver)
        known = [option for option in present(method) if not isinstance(option, Symbolic)]
        if known and not _is_map_method(receiver, name):
            return call(machine, either(known), arguments, name)
    if isinstance(receiver, Super):
        rest = receiver.this.rest if isinstance(receiver.this, Obj) else None
        return call_method(machine, rest or UNKNOWN, name, arguments)
    return machine.library.call(None, receiver, name, arguments)


def _is_map_method(receiver: Value, name: str) -> bool:
    """A dict's keys are not its methods, and a Map's methods are not among its keys."""
    if not isinstance(receiver, Obj) or receiver.cls:
        return False
    return receiver.is_map or (name not in receiver.fields and not isinstance(receiver.rest, External))


def call(machine: State, callee: Value, arguments: Arguments, label: str = "") -> Value:
    if isinstance(callee, Closure):
        return _call_closure(machine, callee, arguments)
    if isinstance(callee, Either):
        return _one_of(machine, (partial(call, machine, option, arguments, label) for option in present(callee)))
    if isinstance(callee, Builtin):
        return callee.run(arguments)
    if isinstance(callee, ClassValue):
        return machine.library.construct(callee, arguments) or _new(machine, callee, arguments)
    if isinstance(callee, Super):  # JavaScript's `super(...)`, or Python's `super()`
        is_python = callee.cls.frame.module.is_python
        return callee if is_python else _initialise(machine, callee.cls.mro[1:], callee, arguments)
    if isinstance(callee, Module) and not callee.is_python:
        exports = members.all_exports_of(machine, callee)
        return UNKNOWN if isinstance(exports, Module) else call(machine, exports, arguments, label)
    if isinstance(callee, Obj) and callee.cls:
        return call_method(machine, callee, "__call__", arguments)
    return machine.library.call(callee, None, label, arguments)


def _one_of(machine: State, calls: Iterable[Callable[[], Value]]) -> Value:
    """Only one of these calls is made, so none of them profits from another's checks."""
    before = after = machine.guards
    results = []
    for make in calls:
        machine.guards = before
        results.append(make())
        after |= machine.guards
    machine.guards = after
    return either(results)


def _call_closure(machine: State, closure: Closure, arguments: Arguments) -> Value:
    if len(machine.stack) > _DEEPEST_CALL or _is_active(machine, closure):
        return UNKNOWN
    work = partial(summaries.summarised, machine, closure, arguments, partial(_enter, machine, closure, arguments))
    if machine.trace or closure.function.name in CONSTRUCTORS:
        return work()
    maker = closure.function, closure.frame, closure.this if isinstance(closure.this, Obj) else None
    return summaries.served_once(machine, maker, arguments.values, work)


def _is_active(machine: State, closure: Closure) -> bool:
    for active in machine.stack:
        if active.function is closure.function and active.frame is closure.frame and active.this is closure.this:
            return True
    return False


def _enter(machine: State, closure: Closure, arguments: Arguments) -> Value:
    function = closure.function
    frame = Frame(closure.frame, closure.frame.module)
    frame.trace = machine.trace
    if closure.owner:
        frame.variables["super"] = Super(closure.owner, closure.this or UNKNOWN)
    if function.has_this:
        frame.variables["this"] = closure.this or UNKNOWN
    elif closure.this and frame.module.is_python:
        arguments = arguments._replace(positional=[closure.this, *arguments.positional])
    machine.entered.add(function)
    outer, machine.activation = machine.activation, Activation()
    machine.stack.append(closure)
    branch = machine.branch
    _bind(machine, function, arguments, frame)
    machine.evaluate(function.body, frame)
    machine.stack.pop()
    machine.branch = branch
    inner, machine.activation = machine.activation, outer
    result = control.result_of(machine, inner)
    return sanitizers.perhaps_escaped(result, function.name) if machine.trace else result


def _bind(machine: State, function: ir.Function, arguments: Arguments, frame: Frame) -> None:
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
        if machine.trace and function.name and parameter.name and may_be_tainted(given):
            given = passed_to(given, f"{function.name}({parameter.name})", at)
        machine.assign(parameter.target, machine.defaulted(given, parameter.default, frame), frame, function.line)


def _instance_of(machine: State, annotation: ir.Node, frame: Frame) -> Value:
    """What an unknown argument is, by its type: a class of the repository's, or something from a library."""
    if not isinstance(annotation, ir.Name):
        return UNKNOWN
    named = machine.evaluate(annotation, frame)
    if isinstance(named, ClassValue) and not named.extends("Enum"):
        return instance_of(machine, named)
    is_imported = isinstance(named, External) and named.package not in (annotation.name, "typing")
    return named.member("instance") if isinstance(named, External) and is_imported else UNKNOWN


def instance_of(machine: State, cls: ClassValue) -> Value:
    if cls.instance:
        return cls.instance
    with machine.apart(cls.frame.module, Call()):
        machine.branch = machine.branch.aside()  # the program itself may never make one
        return instantiate(machine, cls, Arguments.unknown(Location(cls.frame.module.path, cls.definition.line)))


def _new(machine: State, cls: ClassValue, arguments: Arguments) -> Value:
    """A client that is slow to set up, and is given nothing of a handler's, is as good as the last one."""
    methods = (cls.fields.get(name) for name in CONSTRUCTORS)
    constructors = [method.function for method in methods if isinstance(method, Closure)]
    is_slow = any(
        machine.costs.get(constructor, 0) > _SLOW_CONSTRUCTOR and ir.can_wait(constructor.source())
        for constructor in constructors
    )
    if cls.instance and is_slow and not taints_of(cls.instance, *arguments.values):
        return cls.instance
    return summaries.served_once(machine, cls, arguments.values, partial(instantiate, machine, cls, arguments))


def instantiate(machine: State, cls: ClassValue, arguments: Arguments) -> Value:
    instance = cls.instance = Obj({}, arguments.at, cls)
    instance.maker = machine.maker
    caller, machine.current = machine.current, Call()
    caller.inner.add(machine.current)
    machine.current.is_late = machine.has_started_up
    machine.origins[instance] = machine.current
    machine.note_member(cls)
    for ancestor in reversed(cls.mro):
        frame = Frame(ancestor.frame, ancestor.frame.module)
        frame.variables["this"], frame.trace = instance, machine.trace
        for field in ancestor.definition.fields:
            if field.per_instance and field.value:  # worked out late, because it may use what the constructor was given
                instance.fields[field.name] = machine.later(field.value, frame)
    _initialise(machine, cls.mro, Super(cls, instance), arguments)
    machine.current = caller
    return instance


def _initialise(machine: State, mro: list[ClassValue], parent: Super, arguments: Arguments) -> Value:
    instance = parent.this
    for name in CONSTRUCTORS:
        if constructor := members.inherited(machine, mro, instance, name):
            return call(machine, constructor, arguments)
    if isinstance(instance, Obj):
        declared = [field.name for cls in reversed(mro) for field in cls.definition.fields if field.annotation]
        instance.fields.update(zip(declared, arguments.positional, strict=False), **arguments.keywords)  # a dataclass
        bases = [base for base in parent.cls.library_bases if isinstance(base, (External, Builtin))]
        instance.rest = call(machine, bases[0], arguments) if bases else arguments.rest
        if finish := members.inherited(machine, mro, instance, "__post_init__"):
            call(machine, finish, arguments.of())
    return NOTHING
