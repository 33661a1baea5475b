"""Evaluate the shared form over abstract values. Both sides of an undecided branch are taken; nothing is executed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import calls, control, members, operators, verdicts, writes
from agentguard.features.mcp.analyser.evaluator.machine import Call
from agentguard.features.mcp.analyser.evaluator.state import ExhaustedError, State
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    ClassValue,
    Closure,
    External,
    Frame,
    Module,
    Obj,
    Seq,
    Stored,
    Value,
    concatenated,
    either,
    loaded,
    may_be_tainted,
    options,
    passed_to,
    string,
)
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const, Node
from agentguard.features.mcp.analyser.uses import START


class Interpreter(State):
    def evaluate(self, node: Node, frame: Frame) -> Value:
        self.steps += 1
        if self.steps > self.step_limit:
            raise ExhaustedError
        return _EVALUATORS[type(node)](self, node, frame)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return calls.call(self, callee, arguments)

    def member(self, owner: Value, name: str) -> Value:
        return members.member(self, owner, name)

    def start(self, module: Module) -> None:
        if module not in self.starts:
            if not module.is_python:
                exports = Obj({}, Location(module.path))
                holder = Obj({"exports": exports}, exports.at)
                exports.maker = holder.maker = module.path
                module.frame.variables.update(exports=exports, module=holder)
            work = self.starts[module] = Call()
            with self.apart(module, work):
                self.note_read(module, START)
                self.evaluate(self.modules.body(module), module.frame)
        self.note_use(self.starts[module])

    def instance_of(self, cls: ClassValue) -> Value:
        return calls.instance_of(self, cls)

    def assign(self, target: Node, value: Value, frame: Frame, line: int) -> None:
        if isinstance(target, (ir.Declare, ir.Name)):
            if self.trace and line and may_be_tainted(value):
                value = passed_to(value, target.name, Location(frame.module.path, line))
            _store(self, target, value, frame)
        elif isinstance(target, ir.Member):
            owner = self.evaluate(target.owner, frame)
            writes.store(self, owner, self.evaluate(target.key, frame), value)
            writes.note_kept(self, owner, value)
        elif isinstance(target, ir.Unpack):
            keys = [self.evaluate(key, frame) for key, _, _ in target.parts]
            for key, (_, part, default) in zip(keys, target.parts, strict=True):
                self.assign(part, self.defaulted(members.index(self, value, key), default, frame), frame, line)
            if target.rest:
                self.assign(target.rest, writes.remainder(self, value, keys, frame), frame, line)

    def defaulted(self, value: Value, default: Node | None, frame: Frame) -> Value:
        if default is None or NOTHING not in options(value):
            return value
        return either(self.evaluate(default, frame) if option == NOTHING else option for option in options(value))

    def spread(self, nodes: Iterable[Node], frame: Frame) -> Seq:
        result = Seq()
        result.maker = self.maker
        for node in nodes:
            if isinstance(node, ir.Spread):
                members.extend(result, members.elements(self, self.evaluate(node.value, frame)))
            else:
                result.items.append(self.evaluate(node, frame))
        return result


def _store(machine: State, target: ir.Declare | ir.Name, value: Stored, frame: Frame) -> None:
    if isinstance(target, ir.Declare):
        holder = frame if target.in_block else frame.home
    else:
        holder = frame
        while target.name not in holder.variables and holder.parent:
            holder = holder.parent
    if holder.home is not frame.home:
        machine.current.writes |= (holder.home.trace or holder.module.path) != machine.maker
        value = writes.overwritten(holder.variables.get(target.name), value)
    holder.variables[target.name] = value
    holder.stores += 1


def _name(machine: State, node: ir.Name, frame: Frame) -> Value:
    name, holder = node.name, frame
    while name not in holder.variables and holder.parent:
        holder = holder.parent
    if not holder.parent:
        machine.note_read(frame.module, name)
    if name in holder.variables:
        value = loaded(holder.variables[name])
        return value if holder.home is frame.home else members.widened(value)
    if frame.module.is_python and (found := members.from_star_imports(machine, frame.module, name)):
        return found
    return UNKNOWN if name == "this" else External(name, name, name)


def _member(machine: State, node: ir.Member, frame: Frame) -> Value:
    owner, key = machine.evaluate(node.owner, frame), machine.evaluate(node.key, frame)
    if node.indexed and isinstance(owner, External):  # a type such as Literal["a"]
        return owner.called(Arguments(key.items if isinstance(key, Seq) else [key], Location(frame.module.path)))
    if node.indexed and isinstance(owner, ClassValue) and not owner.extends("Enum"):  # a generic class
        return owner
    if type(node.key) is not Const and isinstance(key, Const):
        machine.note_dispatch()
    return members.index(machine, owner, key)


def _assign(machine: State, node: ir.Assign, frame: Frame) -> Value:
    if not node.deferred:
        value = machine.evaluate(node.value, frame)
        machine.assign(node.target, value, frame, node.line)
        return value
    later = machine.later(node.value, frame)
    if isinstance(node.target, ir.Member):
        writes.store(
            machine, machine.evaluate(node.target.owner, frame), machine.evaluate(node.target.key, frame), later
        )
    elif isinstance(node.target, ir.Declare):
        _store(machine, node.target, later, frame)
    if frame.module.is_python and isinstance(node.value, ir.Member):
        package = machine.evaluate(node.value.owner, frame)  # `from . import tools` is often there for its effects
        if isinstance(package, Module) and machine.modules.submodule(package, ir.literal(node.value.key)):
            for module in options(loaded(later)):
                _run_if_local(machine, module)
    return NOTHING


def _record(machine: State, node: ir.Record, frame: Frame) -> Value:
    record = Obj({}, Location(frame.module.path, node.line))
    record.maker = machine.maker
    for key, entry in node.entries:
        value = machine.evaluate(entry, frame)
        if key is None:
            writes.absorb(machine, record, value)
        else:
            writes.store(machine, record, machine.evaluate(key, frame), value)
    (machine.trace or machine).records.append(record)
    return record


def _function(machine: State, node: ir.Function, frame: Frame) -> Value:
    closure = machine.closures[node] = Closure(node, frame)
    return closure


def _class(machine: State, node: ir.Class, frame: Frame) -> Value:
    cls = ClassValue(node, frame, [machine.evaluate(base, frame) for base in node.bases])
    body = Frame(frame, frame.module, in_block=True)  # a decorator sees the earlier methods, as in @wraps(earlier)
    body.variables = cls.fields
    for field in node.fields:
        if field.per_instance or field.value is None:
            continue
        if not isinstance(field.value, (ir.Function, ir.Decorate)):
            cls.fields[field.name] = machine.later(field.value, frame)
        elif isinstance(method := _definition(machine, field.value, frame, body), Closure):
            cls.fields[field.name] = machine.closures[method.function] = method._replace(owner=cls)
        else:
            cls.fields[field.name] = method
    return cls


def _definition(machine: State, node: ir.Node, frame: Frame, class_body: Frame | None) -> Value:
    if class_body and isinstance(node, ir.Decorate) and frame.module.is_python:
        return _decorate(machine, node, frame, class_body)
    return machine.evaluate(node, frame)


def _decorate(machine: State, node: ir.Decorate, frame: Frame, class_body: Frame | None = None) -> Value:
    decorator = machine.evaluate(node.decorator, class_body or frame)
    target = _definition(machine, node.target, frame, class_body)
    if isinstance(decorator, External):
        if not isinstance(target, Closure):
            return target
        machine.closures[target.function] = target._replace(decorators=(*target.decorators, decorator))
        return machine.closures[target.function]
    known: Sequence[Value] = [
        option for option in options(decorator) if isinstance(option, (Closure, Builtin, ClassValue, Obj))
    ]
    at = Location(frame.module.path, node.line)
    result = machine.call(either(known), Arguments([target], at)) if known else target
    usable = [option for option in options(result) if isinstance(option, (Closure, ClassValue, Obj))]
    return either(usable) if usable else target


def _import(machine: State, node: ir.Import, frame: Frame) -> Value:
    module = machine.modules.imported(node.specifier, frame.module)
    if node.runs:
        _run_if_local(machine, module)
    return module


def _import_all(machine: State, node: ir.ImportAll, frame: Frame) -> Value:
    module = _import(machine, node.module._replace(runs=frame.module.is_python), frame)
    frame.module.star_imports.append(module)
    return NOTHING


def _run_if_local(machine: State, module: Value) -> None:
    if isinstance(module, Module):
        machine.start(module)


def _opaque(machine: State, node: ir.Opaque, frame: Frame) -> Value:
    for part in node.parts:
        machine.evaluate(part, frame)
    return UNKNOWN


def _join(machine: State, node: ir.Join, frame: Frame) -> Value:
    pieces = [machine.evaluate(part, frame) for part in node.parts]
    several = [piece for piece in pieces if len(options(piece)) > 1]
    if len(several) == 1 and all(
        string(option) is not None for option in options(several[0])
    ):  # a name under two prefixes
        choices = options(several[0])
        return either(
            concatenated([choice if piece is several[0] else piece for piece in pieces]) for choice in choices
        )
    return concatenated(pieces)


_EVALUATORS: dict[type, Callable[[State, Any, Frame], Value]] = {
    Const: lambda machine, node, frame: node,
    ir.Regex: lambda machine, node, frame: node,
    ir.Name: _name,
    ir.Member: _member,
    ir.Spread: lambda machine, node, frame: machine.evaluate(node.value, frame),
    ir.Call: calls.evaluate,
    ir.Join: _join,
    ir.Operation: operators.evaluate,
    ir.Not: lambda machine, node, frame: verdicts.negated(machine.evaluate(node.operand, frame)),
    ir.Opaque: _opaque,
    ir.Items: lambda machine, node, frame: machine.spread(node.items, frame),
    ir.Record: _record,
    ir.Import: _import,
    ir.ImportAll: _import_all,
    ir.Assign: _assign,
    ir.Decorate: _decorate,
    ir.Function: _function,
    ir.Class: _class,
    ir.Block: control.block,
    ir.If: control.branch,
    ir.Loop: control.loop,
    ir.Try: control.try_block,
    ir.Leave: control.leave,
    ir.Unlowered: lambda machine, node, frame: machine.evaluate(node.lower(), frame),
}
