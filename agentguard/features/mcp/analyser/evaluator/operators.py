"""Operators."""

from agentguard.features.mcp.analyser.evaluator import members, sanitizers, templates, writes
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    Builtin,
    ClassValue,
    Closure,
    Frame,
    Guard,
    Module,
    Obj,
    Seq,
    Symbolic,
    Value,
    concatenated,
    derived,
    either,
    options,
    sanitized,
    string,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import negated, proves, truth, verdict_of
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

_OBJECTS = (Obj, Seq, Closure, ClassValue, Module, Builtin)
_OF_SETS = ("-", "&", "<=", ">")


def evaluate(machine: Machine, node: ir.Operation, frame: Frame) -> Value:
    if node.operator in ("and", "or", "??"):
        return _logical(machine, node, frame)
    left, right = machine.evaluate(node.left, frame), machine.evaluate(node.right, frame)
    if node.operator == "==":
        return equal(machine, left, right)
    if node.operator == ">" and right == Const(0):
        return verdict_of(left)
    if node.operator in _OF_SETS:
        return sanitizers.compared_as_sets(machine, left, right)
    if node.operator == "in":
        return contains(machine, right, left)
    if node.operator == "|":
        return _union(machine, left, right)
    if node.operator == "+":
        return _sum(machine, left, right)
    return derived(left, right) if node.operator == "/" else templates.with_percent(machine, left, right)


def _logical(machine: Machine, node: ir.Operation, frame: Frame) -> Value:
    guards, left = machine.guards, machine.evaluate(node.left, frame)
    kept = [option for option in options(left) if _decides(node.operator, option) is not False]
    if all(_decides(node.operator, option) for option in options(left)):
        return left
    proved = proves(left, node.operator == "and") - machine.guards  # the right side runs only on that outcome
    right = _given(machine, proved, node.right, frame) if proved else machine.evaluate(node.right, frame)
    if node.operator == "and":  # the left side is the result only when it is empty
        kept = [negated(negated(option)) if isinstance(option, Symbolic) else option for option in kept]
    elif isinstance(node.right, (ir.Name, ir.Member)):
        sanitizers.fell_back(machine, left, right, guards)
    return either([*kept, right])


def _given(machine: Machine, guards: frozenset[Guard], node: ir.Node, frame: Frame) -> Value:
    machine.assume(guards)
    value = machine.evaluate(node, frame)
    machine.retract(guards)
    return sanitized(value, guards)


def _decides(operator: str, left: Value) -> bool | None:
    """Whether the left side is the result."""
    if operator == "??":
        return left != NOTHING if isinstance(left, (Const, *_OBJECTS)) else None
    holds = truth(left)
    return None if holds is None else holds == (operator == "or")


def equal(machine: Machine, left: Value, right: Value) -> Value:
    pairs = [(one, other) for one in options(left)[:20] for other in options(right)[:20]]
    outcomes = {_equal(one, other) for one, other in pairs}
    if outcomes in ({True}, {False}) and len(pairs) < 20:
        if string(left) is not None and string(right) is not None:
            machine.note_dispatch()
        return Const(outcomes.pop())
    return sanitizers.compared(machine, left, right)


def _equal(one: Value, other: Value) -> bool | None:
    if isinstance(one, Const) and isinstance(other, Const):
        return one.value == other.value
    is_apart = any(isinstance(a, Const) and isinstance(b, _OBJECTS) for a, b in ((one, other), (other, one)))
    return False if is_apart else None


def contains(machine: Machine, whole: Value, part: Value) -> Value:
    wanted = string(part)
    if wanted is not None and not isinstance(whole, Symbolic):
        machine.note_dispatch()
    if wanted is not None and isinstance(whole, Seq):
        outcomes = {_equal(part, item) for item in whole.items}
        if outcomes == {False} and not whole.is_open:
            return Const(False)
        if True in outcomes and not whole.is_changed:
            return Const(True)
    if wanted is not None and (text := string(whole)) is not None:
        return Const(wanted in text)
    return sanitizers.membership(machine, whole, part)


def _union(machine: Machine, left: Value, right: Value) -> Value:
    if not isinstance(left, Obj):
        return either([left, right])  # a union of types
    merged = Obj({}, left.at)
    writes.absorb(machine, merged, left)
    writes.absorb(machine, merged, right)
    return merged


def _sum(machine: Machine, left: Value, right: Value) -> Value:
    if any(isinstance(option, Seq) for option in (*options(left), *options(right))):
        result = Seq()
        for side in (left, right):
            members.extend(result, members.elements(machine, side))
        return result
    if any(isinstance(side, Const) and string(side) is None for side in (left, right)):
        return derived(left, right)
    return concatenated([left, right])
