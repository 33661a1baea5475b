"""Evaluate the shared form over abstract values. Both sides of an undecided branch are taken; nothing is executed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import calls, control, members, operators
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.evaluator.summaries import Summary
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Deferred,
    Foreign,
    Frame,
    Kind,
    Mark,
    Module,
    Obj,
    Seq,
    Source,
    Value,
    concatenated,
    either,
    options,
    outline,
    passed_to,
    settled,
    string,
)
from agentguard.features.mcp.analyser.picture import Flow
from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Const, Node

STEPS_IN_A_RUN = 150_000
STEPS_IN_ALL = 1_000_000


class ExhaustedError(Exception):
    """The run took more steps than any real server needs."""


class Trace:
    """What was seen during one run of a handler."""

    def __init__(self) -> None:
        self.flows: list[Flow] = []
        self.catches = False  # an argument is used inside a `try`
        self.sorts_by_type = False  # so its result may be of fewer types than it seems
        self.escapes = False  # an argument went to a function that could not be found
        self.read: set[Source] = set()
        self.validates = False
        self.uncaught: Location | None = None  # a call that can fail, outside any `try`
        self.prints: list[Location] = []


class Library(Protocol):
    """Stands in for all code that is not in the repository."""

    def call(self, callee: Value, receiver: Value, name: str, arguments: Arguments) -> Value: ...

    def construct(self, kind: Kind, arguments: Arguments) -> Value:
        """What stands in for an instance of this class, or None to make one as usual."""


class Machine:
    library: Library

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.trace: Trace | None = None
        self.marks: frozenset[Mark] = frozenset()  # the checks passed on the way here
        self.catching = 0
        self.activation = control.Activation()
        self.stack: list[Closure] = []
        self.entered: set[form.Function] = set()
        self.closures: dict[form.Function, Closure] = {}  # the latest of each function
        self.records: list[Obj] = []
        self.summaries: dict[object, Summary | None] = {}
        self.costs: dict[form.Function, int] = {}  # the most steps that a call has taken
        self.effects = 0  # how often something was declared, or an argument reached a dangerous call
        self.dispatched = 0  # how often a way was chosen by a known string
        self.cut_short = False
        self.steps = 0
        self.run_start = 0
        self._limit = STEPS_IN_A_RUN

    def attempt(self, work: Callable[[], Value], trace: Trace | None = None) -> Value:
        """Start a run. One that goes on too long is given up, and `cut_short` says so."""
        outer = self.trace, self.marks, self.catching, self.stack, self.activation
        self.trace, self.marks, self.catching, self.stack, self.activation = (
            trace,
            frozenset(),
            0,
            [],
            control.Activation(),
        )
        self.run_start, self._limit = self.steps, min(self.steps + STEPS_IN_A_RUN, STEPS_IN_ALL)
        try:
            return work()
        except (ExhaustedError, RecursionError):
            self.cut_short = True
            return UNKNOWN
        finally:
            self.trace, self.marks, self.catching, self.stack, self.activation = outer
            self._limit = min(self.steps + STEPS_IN_A_RUN, STEPS_IN_ALL)

    def evaluate(self, node: Node, frame: Frame) -> Value:
        self.steps += 1
        if self.steps > self._limit:
            raise ExhaustedError
        return _EVALUATORS[type(node)](self, node, frame)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return calls.call(self, callee, arguments)

    def member(self, owner: Value, name: str) -> Value:
        return members.member(self, owner, name)

    def start(self, module: Module) -> None:
        if module.started:
            return
        module.started = True
        if not module.is_python:
            exports = Obj({}, Location(module.path))
            module.frame.variables.update(exports=exports, module=Obj({"exports": exports}, exports.at))
        with self.apart():
            self.evaluate(self.modules.body(module), module.frame)

    @contextmanager
    def apart(self) -> Iterator[None]:
        """Work that only happens to be done now, such as a module's start, is no part of the run under way."""
        saved = self.trace, self.activation, self.stack, self.marks
        self.trace, self.activation, self.stack = None, control.Activation(), []
        start = self.steps
        try:
            yield
        finally:
            self.trace, self.activation, self.stack, self.marks = saved
            self.run_start += self.steps - start if self.trace else 0

    def later(self, node: Node, frame: Frame) -> Deferred:
        def work_out() -> Value:
            with self.apart():
                return self.evaluate(node, Frame(frame, frame.module))

        return Deferred(work_out)

    def assign(self, target: Node, value: Value, frame: Frame, line: int) -> None:
        if isinstance(target, form.Declare | form.Name):
            named = passed_to(value, target.name, Location(frame.module.path, line)) if self.trace and line else value
            _store(target, named, frame)
        elif isinstance(target, form.Member):
            members.store(self, self.evaluate(target.owner, frame), self.evaluate(target.key, frame), value)
            members.note_kept(self, value)
        elif isinstance(target, form.Unpack):
            for key, part, default in target.parts:
                found = members.index(self, value, self.evaluate(key, frame))
                self.assign(part, self.defaulted(found, default, frame), frame, line)
            if target.rest:
                self.assign(target.rest, value, frame, line)

    def defaulted(self, value: Value, default: Node | None, frame: Frame) -> Value:
        if default is None or NOTHING not in options(value):
            return value
        return either(self.evaluate(default, frame) if option == NOTHING else option for option in options(value))

    def spread(self, nodes: Iterable[Node], frame: Frame) -> Seq:
        result = Seq()
        for node in nodes:
            if isinstance(node, form.Spread):
                members.extend(result, members.elements(self, self.evaluate(node.value, frame)))
            else:
                result.items.append(self.evaluate(node, frame))
        return result


def _store(target: form.Declare | form.Name, value: Value, frame: Frame) -> None:
    if isinstance(target, form.Declare):
        (frame if target.in_block else frame.home).variables[target.name] = value
        return
    holder = frame
    while target.name not in holder.variables and holder.parent:
        holder = holder.parent
    if holder.home is not frame.home:
        value = members.overwritten(holder.variables.get(target.name), value)
    holder.variables[target.name] = value


def _name(machine: Machine, node: form.Name, frame: Frame) -> Value:
    holder: Frame | None = frame
    while holder:
        if node.name in holder.variables:
            value = settled(holder.variables[node.name]) or UNKNOWN
            return value if holder.home is frame.home else members.changeable(value)
        holder = holder.parent
    if frame.module.is_python and (found := members.from_everything(machine, frame.module, node.name)):
        return found
    return UNKNOWN if node.name == "this" else Foreign(node.name, node.name, node.name)


def _member(machine: Machine, node: form.Member, frame: Frame) -> Value:
    owner, key = machine.evaluate(node.owner, frame), machine.evaluate(node.key, frame)
    if node.indexed and isinstance(owner, Foreign):  # a type such as Literal["a"]
        return owner.called(Arguments(key.items if isinstance(key, Seq) else [key], Location(frame.module.path)))
    if node.indexed and isinstance(owner, Kind) and not owner.extends("Enum"):  # a generic class
        return owner
    machine.dispatched += type(node.key) is not Const and isinstance(key, Const)
    return members.index(machine, owner, key)


def _assign(machine: Machine, node: form.Assign, frame: Frame) -> Value:
    value = machine.later(node.value, frame) if node.deferred else machine.evaluate(node.value, frame)
    machine.assign(node.target, value, frame, node.line)
    if node.deferred and frame.module.is_python and isinstance(node.value, form.Member):
        package = machine.evaluate(node.value.owner, frame)  # `from . import tools` is often there for its effects
        if isinstance(package, Module) and machine.modules.submodule(package, outline(node.value.key)):
            for module in options(settled(value)):
                _run_if_local(machine, module)
    return NOTHING if node.deferred else value


def _record(machine: Machine, node: form.Record, frame: Frame) -> Value:
    record = Obj({}, Location(frame.module.path, node.line))
    for key, entry in node.entries:
        value = machine.evaluate(entry, frame)
        if key is None:
            members.absorb(machine, record, value)
        else:
            members.store(machine, record, machine.evaluate(key, frame), value)
    machine.records.append(record)
    return record


def _function(machine: Machine, node: form.Function, frame: Frame) -> Value:
    closure = machine.closures[node] = Closure(node, frame)
    return closure


def _class(machine: Machine, node: form.Class, frame: Frame) -> Value:
    kind = Kind(node, frame, [machine.evaluate(base, frame) for base in node.bases])
    body = Frame(frame, frame.module, in_block=True)  # a decorator sees the earlier methods, as in @wraps(earlier)
    body.variables = kind.fields
    for field in node.fields:
        if field.per_instance or field.value is None:
            continue
        if not isinstance(field.value, form.Function | form.Decorate):
            kind.fields[field.name] = machine.later(field.value, frame)
        elif isinstance(method := _definition(machine, field.value, frame, body), Closure):
            kind.fields[field.name] = machine.closures[method.function] = method._replace(owner=kind)
        else:
            kind.fields[field.name] = method
    return kind


def _definition(machine: Machine, node: form.Node, frame: Frame, class_body: Frame | None) -> Value:
    if class_body and isinstance(node, form.Decorate) and frame.module.is_python:
        return _decorate(machine, node, frame, class_body)
    return machine.evaluate(node, frame)


def _decorate(machine: Machine, node: form.Decorate, frame: Frame, class_body: Frame | None = None) -> Value:
    decorator = machine.evaluate(node.decorator, class_body or frame)
    target = _definition(machine, node.target, frame, class_body)
    if isinstance(decorator, Foreign):
        if not isinstance(target, Closure):
            return target
        machine.closures[target.function] = target._replace(decorators=(*target.decorators, decorator))
        return machine.closures[target.function]
    known: Sequence[Value] = [it for it in options(decorator) if isinstance(it, Closure | Builtin | Kind | Obj)]
    at = Location(frame.module.path, node.line)
    result = machine.call(either(known), Arguments([target], at)) if known else target
    usable = [it for it in options(result) if isinstance(it, Closure | Kind | Obj)]
    return either(usable) if usable else target


def _import(machine: Machine, node: form.Import, frame: Frame) -> Value:
    module = machine.modules.imported(node.specifier, frame.module)
    if node.runs:
        _run_if_local(machine, module)
    return module


def _import_all(machine: Machine, node: form.ImportAll, frame: Frame) -> Value:
    module = _import(machine, node.module._replace(runs=frame.module.is_python), frame)
    frame.module.everything_from.append(module)
    return NOTHING


def _run_if_local(machine: Machine, module: Value) -> None:
    if isinstance(module, Module):
        machine.start(module)


def _opaque(machine: Machine, node: form.Opaque, frame: Frame) -> Value:
    for part in node.parts:
        machine.evaluate(part, frame)
    return UNKNOWN


def _join(machine: Machine, node: form.Join, frame: Frame) -> Value:
    pieces = [machine.evaluate(part, frame) for part in node.parts]
    several = [piece for piece in pieces if len(options(piece)) > 1]
    if len(several) == 1 and all(string(it) is not None for it in options(several[0])):  # a name under two prefixes
        choices = options(several[0])
        return either(concatenated([it if piece is several[0] else piece for piece in pieces]) for it in choices)
    return concatenated(pieces)


_EVALUATORS: dict[type, Callable[[Machine, Any, Frame], Value]] = {
    Const: lambda machine, node, frame: node,
    form.Regex: lambda machine, node, frame: node,
    form.Name: _name,
    form.Member: _member,
    form.Spread: lambda machine, node, frame: machine.evaluate(node.value, frame),
    form.Call: calls.evaluate,
    form.Join: _join,
    form.Operation: operators.evaluate,
    form.Not: lambda machine, node, frame: operators.negated(machine.evaluate(node.operand, frame)),
    form.Opaque: _opaque,
    form.Items: lambda machine, node, frame: machine.spread(node.items, frame),
    form.Record: _record,
    form.Import: _import,
    form.ImportAll: _import_all,
    form.Assign: _assign,
    form.Decorate: _decorate,
    form.Function: _function,
    form.Class: _class,
    form.Block: control.block,
    form.If: control.branch,
    form.Loop: control.loop,
    form.Try: control.attempt,
    form.Leave: control.leave,
    form.Unlowered: lambda machine, node, frame: machine.evaluate(node.lower(), frame),
}
