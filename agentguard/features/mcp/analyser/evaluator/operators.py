"""Operators, and what a test says about the arguments in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentguard.features.mcp.analyser.evaluator import guards, members
from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    HOLE,
    Builtin,
    Closure,
    Data,
    Frame,
    Kind,
    Mark,
    Module,
    Obj,
    Seq,
    Value,
    concatenated,
    derived,
    either,
    options,
    outline,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Const

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine

_OBJECTS = (Obj, Seq, Closure, Kind, Module, Builtin)


def truth(value: Value) -> bool | None:
    """Whether a value is true, or None if it could be either."""
    found = {_truth(option) for option in options(value)}
    return found.pop() if len(found) == 1 else None


def _truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Obj):
        return True if value.fields or value.kind else None
    return True if isinstance(value, Closure | Kind | Module | Builtin) else None


def proves(value: Value, outcome: bool) -> frozenset[Mark]:
    verdicts = [it.if_true if outcome else it.if_false for it in options(value) if isinstance(it, Data)]
    return frozenset().union(*verdicts)


def negated(value: Value) -> Value:
    if (holds := truth(value)) is not None:
        return Const(not holds)
    return Data(derived(value, safe=HAZARDS).taints, if_true=proves(value, False), if_false=proves(value, True))


def evaluate(machine: Machine, node: form.Operation, frame: Frame) -> Value:
    left = machine.evaluate(node.left, frame)
    if node.operator in ("and", "or", "??"):
        kept = [it for it in options(left) if _decides(node.operator, it) is not False]
        if all(_decides(node.operator, it) for it in options(left)):
            return left
        if node.operator == "and":  # the left side is the result only when it is empty
            kept = [negated(negated(it)) if isinstance(it, Data) else it for it in kept]
        return either([*kept, machine.evaluate(node.right, frame)])
    right = machine.evaluate(node.right, frame)
    if node.operator == "==":
        return equal(machine, left, right)
    if node.operator == "in":
        return contains(machine, right, left)
    if node.operator == "|":
        return _union(machine, left, right)
    if node.operator == "+":
        return _sum(machine, left, right)
    return derived(left, right) if node.operator == "/" else formatted(left, right)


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
        machine.dispatched += string(left) is not None and string(right) is not None
        return Const(outcomes.pop())
    return guards.compared(machine, left, right)


def _equal(one: Value, other: Value) -> bool | None:
    if isinstance(one, Const) and isinstance(other, Const):
        return one.value == other.value
    is_apart = any(isinstance(a, Const) and isinstance(b, _OBJECTS) for a, b in ((one, other), (other, one)))
    return False if is_apart else None


def contains(machine: Machine, whole: Value, part: Value) -> Value:
    wanted = string(part)
    machine.dispatched += wanted is not None and not isinstance(whole, Data)
    if wanted is not None and isinstance(whole, Seq):
        outcomes = {_equal(part, item) for item in whole.items}
        if outcomes == {False} and not whole.is_open:
            return Const(False)
        if True in outcomes and not whole.is_changed:
            return Const(True)
    if wanted is not None and (text := string(whole)) is not None:
        return Const(wanted in text)
    return guards.membership(machine, whole, part)


def _union(machine: Machine, left: Value, right: Value) -> Value:
    if not isinstance(left, Obj):
        return either([left, right])  # a union of types
    merged = Obj({}, left.at)
    members.absorb(machine, merged, left)
    members.absorb(machine, merged, right)
    return merged


def _sum(machine: Machine, left: Value, right: Value) -> Value:
    if any(isinstance(it, Seq) for it in (*options(left), *options(right))):
        result = Seq()
        for side in (left, right):
            members.extend(result, members.elements(machine, side))
        return result
    if any(isinstance(it, Const) and string(it) is None for it in (left, right)):
        return derived(left, right)
    return concatenated([left, right])


def formatted(template: Value, values: Value) -> Value:
    """`template % values`, or `template.format(values)`."""
    return Data(taints_of(template, values), outline(template) + HOLE)
