"""Blocks, branches, loops and `try`: run each way that may be taken, then merge what they did."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.operators import proves, truth
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Data,
    Frame,
    Mark,
    Seq,
    Value,
    either,
    sealed,
    settled,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Node

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine

_VARIABLES_IN_A_STEP = 50  # copying them takes time too
_FAULT_WORDS = (
    "err",
    "invalid",
    "problem",
    "issue",
    "fail",
    "reject",
    "refuse",
    "deny",
    "abort",
    "raise",
    "throw",
    "exit",
)
_LOG_METHODS = frozenset({"log", "debug", "info", "warn", "warning", "error", "exception", "trace", "critical"})


class Activation:
    """One call of a function."""

    def __init__(self) -> None:
        self.left = ""  # how control has left the current block
        self.assumed: frozenset[Mark] = frozenset()  # what the tests of the open branches prove
        self.returns: list[_Return] = []


class _Return(NamedTuple):
    value: Value
    marks: frozenset[Mark]
    assumed: frozenset[Mark]


class _Way(NamedTuple):
    value: Value
    left: str
    variables: list[dict[str, Value]]
    marks: frozenset[Mark]
    assumed: frozenset[Mark]


class _Fork:
    """Runs several ways from one state. Only local variables are kept apart; objects are shared."""

    def __init__(self, machine: Machine, frame: Frame) -> None:
        self.machine = machine
        self.frame = frame
        self.frames = list(_local_frames(frame))
        self.before = [dict(it.variables) for it in self.frames]
        self.ways: list[_Way] = []
        machine.steps += sum(map(len, self.before)) // _VARIABLES_IN_A_STEP

    def take(self, body: Node, assumed: frozenset[Mark] = frozenset()) -> None:
        machine, marks = self.machine, self.machine.marks
        outer = machine.activation.assumed
        machine.marks, machine.activation.assumed = marks | assumed, outer | (assumed - marks)
        value = machine.evaluate(body, self.frame)
        machine.activation.assumed = outer
        after = [dict(it.variables) for it in self.frames]
        self.ways.append(_Way(sealed(value, assumed), machine.activation.left, after, machine.marks, assumed - marks))
        machine.marks, machine.activation.left = marks, ""
        for frame, variables in zip(self.frames, self.before, strict=True):
            frame.variables.update(variables)

    def merge(self) -> Value:
        going_on = [way for way in self.ways if way.left in ("", "jump")]
        if all(way.left for way in self.ways):
            self.machine.activation.left = "jump" if going_on else self.ways[0].left
        if not going_on:
            return NOTHING
        for position, frame in enumerate(self.frames):
            frame.variables.update(self._merged(position, going_on))
        here = [way for way in going_on if not way.left] or going_on
        # A check counts if any way made it, since many are optional. What a test proved counts only on its own way.
        made = frozenset().union(*(way.marks - way.assumed for way in going_on))
        self.machine.marks = made | frozenset.intersection(*(way.assumed for way in here))
        return either(way.value for way in here)

    def _merged(self, position: int, ways: list[_Way]) -> dict[str, Value]:
        before = self.before[position]
        changed = [name for way in ways for name, it in way.variables[position].items() if it is not before.get(name)]
        merged = {}
        for name in dict.fromkeys(changed):
            held = [(way.variables[position][name], way.assumed) for way in ways if name in way.variables[position]]
            is_one = all(value is held[0][0] for value, _ in held)
            merged[name] = held[0][0] if is_one else either(sealed(settled(it) or UNKNOWN, marks) for it, marks in held)
        return merged


def _local_frames(frame: Frame) -> Iterator[Frame]:
    yield frame
    while frame is not frame.home and frame.parent:
        frame = frame.parent
        yield frame


def block(machine: Machine, node: form.Block, frame: Frame) -> Value:
    inner = Frame(frame, frame.module, in_block=True) if node.scoped else frame
    value: Value = NOTHING
    for step in node.body:
        value = machine.evaluate(step, inner)
        if machine.activation.left:
            break
    if node.ends_jumps and machine.activation.left == "jump":
        machine.activation.left = ""
    return value


def branch(machine: Machine, node: form.If, frame: Frame) -> Value:
    fork: _Fork | None = None
    refuted: frozenset[Mark] = frozenset()
    marks, last = machine.marks, node.otherwise
    for test, body in node.branches:
        verdict = machine.evaluate(test, frame)
        if machine.trace and taints_of(verdict) and _leaves(body):
            machine.trace.validates = True
        if (holds := truth(verdict)) is None:
            fork = fork or _Fork(machine, frame)
            fork.take(body, refuted | proves(verdict, True))
            refuted |= proves(verdict, False)
        elif holds:
            last = body
            break
    if not fork:
        return machine.evaluate(last, frame)
    fork.take(last, refuted)
    value = fork.merge()
    if _only_logs(node.branches[0][1]) and len(node.branches) == 1 and node.otherwise in (NOTHING, form.Block([])):
        machine.marks = marks  # a check that stops nothing is no guard
    elif any(_complains(body) for _, body in node.branches):
        machine.marks |= refuted  # the refusal comes later, once all the faults have been collected
    return value


def _leaves(body: Node) -> bool:
    return isinstance(body, form.Leave) or (isinstance(body, form.Block) and any(map(_leaves, body.body)))


def _complains(body: Node) -> bool:
    """`errors.push(...)`, `error = ...`, `valid = false`, or a call such as `fail(...)` that never returns."""
    if isinstance(body, form.Block):
        return any(map(_complains, body.body))
    if isinstance(body, form.Assign) and isinstance(body.target, form.Name | form.Declare):
        return body.value == form.Const(False) or _sounds_like_a_fault(body.target.name)
    if not isinstance(body, form.Call) or is_logging(body):
        return False
    parts = body.callee[:2] if isinstance(body.callee, form.Member) else [body.callee]
    return any(isinstance(it, form.Name | form.Const) and _sounds_like_a_fault(str(it[0])) for it in parts)


def _sounds_like_a_fault(name: str) -> bool:
    return any(word in name.lower() for word in _FAULT_WORDS)


def _only_logs(body: Node) -> bool:
    if isinstance(body, form.Block):
        return bool(body.body) and all(map(_only_logs, body.body))
    return isinstance(body, form.Call) and is_logging(body)


def is_logging(call: form.Call) -> bool:
    callee = call.callee
    if not isinstance(callee, form.Member):
        return isinstance(callee, form.Name) and callee.name == "print"
    if not isinstance(callee.key, form.Const) or callee.key.value not in _LOG_METHODS:
        return False
    owner = callee.owner.key if isinstance(callee.owner, form.Member) else callee.owner
    name = str(owner[0]).lower() if isinstance(owner, form.Name | form.Const) else ""
    return name in ("console", "log") or name.endswith(("logger", "logging"))


def loop(machine: Machine, node: form.Loop, frame: Frame) -> Value:
    source = members.elements(machine, machine.evaluate(node.source, frame))
    collected = Seq(is_open=source.is_open)
    # A list that looks empty may be filled elsewhere, and its loop may hold a guard.
    is_certain = bool(source.items) and not source.is_open
    for item in source.items or [UNKNOWN]:
        inner = Frame(frame, frame.module, in_block=True)
        if node.target:
            machine.assign(node.target, item, inner, 0)
        value = machine.evaluate(node.body, inner) if is_certain else _perhaps(machine, node.body, inner)
        if machine.activation.left == "jump":
            machine.activation.left = ""
        elif machine.activation.left:
            break
        if node.collects and source.items:
            members.extend(collected, members.elements(machine, value))
    return collected


def _perhaps(machine: Machine, body: Node, frame: Frame) -> Value:
    fork = _Fork(machine, frame)
    fork.take(body)
    fork.take(NOTHING)
    return fork.merge()


def attempt(machine: Machine, node: form.Try, frame: Frame) -> Value:
    fork = _Fork(machine, frame)
    machine.catching += bool(node.handlers)
    fork.take(node.body)
    machine.catching -= bool(node.handlers)
    machine.marks |= fork.ways[0].marks  # a handler may be there because a check failed
    for handler in node.handlers:
        fork.take(handler)
    value, left = fork.merge(), machine.activation.left
    machine.activation.left = ""
    machine.evaluate(node.final, frame)
    machine.activation.left = left or machine.activation.left
    return value


def leave(machine: Machine, node: form.Leave, frame: Frame) -> Value:
    value, activation = machine.evaluate(node.value, frame), machine.activation
    if node.how == "return":
        activation.returns.append(_Return(value, machine.marks, activation.assumed))
    activation.left = node.how
    return NOTHING


def result_of(machine: Machine, activation: Activation) -> Value:
    """What a finished call gives its caller. As with branches, what a test proved holds only where it returned."""
    returns = activation.returns
    if not activation.left:
        returns.append(_Return(NOTHING, machine.marks, frozenset()))
    if not returns:
        return UNKNOWN
    always = frozenset.intersection(*(it.assumed for it in returns))
    machine.marks = machine.marks.union(always, *(it.marks - it.assumed for it in returns))
    return either(map(_returned, returns))


def _returned(way: _Return) -> Value:
    if way.assumed and isinstance(way.value, form.Const):
        verdict = Data(if_true=way.assumed) if way.value.value else Data(if_false=way.assumed)
        return either([way.value, verdict])
    return sealed(way.value, way.assumed)
