"""Blocks, branches, loops and `try`: which paths may be taken, and what their tests prove."""

from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.conditions import empty_variables, no_string
from agentguard.features.mcp.analyser.evaluator.forks import Fork, as_left
from agentguard.features.mcp.analyser.evaluator.sanitizers import passed_if_no_string, sifted
from agentguard.features.mcp.analyser.evaluator.state import Activation, Return, State
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Frame,
    Guard,
    Seq,
    Value,
    either,
    string,
    taints_of,
    worth_visiting,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import guards_given, prove_by_flags, proves, truth
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Node

_EMPTY = (NOTHING, ir.Block([]))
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


def block(machine: State, node: ir.Block, frame: Frame) -> Value:
    inner = Frame(frame, frame.module, in_block=True) if node.scoped else frame
    value: Value = NOTHING
    for step in node.body:
        value = machine.evaluate(step, inner)
        if machine.activation.left:
            break
    if node.ends_jumps and machine.activation.left == "jump":
        machine.activation.left = ""
    return value


def branch(machine: State, node: ir.If, frame: Frame) -> Value:
    if node.by_label and (label := string(machine.evaluate(ir.SWITCHED, frame))) is not None:
        machine.note_dispatch()  # trying each case for each of a server's tools would be quadratic
        return machine.evaluate(node.by_label.get(label, node.otherwise), frame)
    fork: Fork | None = None
    refuted: frozenset[Guard] = frozenset()
    guards, last = machine.guards, node.otherwise
    for test, body in node.branches:
        before, verdict = machine.guards, machine.evaluate(test, frame)
        if machine.trace and not machine.trace.validates and _leaves(body) and taints_of(verdict):
            machine.trace.validates = True
        if (holds := truth(verdict)) is None:
            fork = fork or Fork(machine, frame)
            choices, after = machine.activation.choices, machine.guards
            machine.guards = guards_given(verdict, True, before, after)
            proved = proves(verdict, True) | choices.guards(test, True) | _by_type(machine, node, True, frame)
            fork.take(body, refuted | proved, test)
            machine.guards = guards_given(verdict, False, before, after)
            refuted |= proves(verdict, False) | choices.guards(test, False)
        elif holds:
            last = body
            break
    if not fork:
        return machine.evaluate(last, frame)
    fork.take(last, refuted | _by_type(machine, node, False, frame), node.branches[0][0])
    if machine.trace and len(node.branches) == 1 and not any(path.left for path in fork.paths):
        _note_both_sides(machine, fork, node.branches[0][0])
    value = fork.merge()
    if len(node.branches) == 1 and node.otherwise in _EMPTY and _only_logs(node.branches[0][1]):
        machine.guards = guards  # a check that stops nothing is no guard
    elif refuted and any(_complains(body) for _, body in node.branches):
        machine.guards |= refuted  # the refusal comes later, once all the faults have been collected
    return value


def _by_type(machine: State, node: ir.If, outcome: bool, frame: Frame) -> frozenset[Guard]:
    """As in `typeof value === "string" ? quote(value) : String(value)`. Past an early exit it would hide strings."""
    test, body = node.branches[0]
    if not machine.trace or len(node.branches) > 1 or not (variable := no_string(test, outcome)):
        return frozenset()
    if any(isinstance(side, (ir.Block, ir.Leave, ir.If)) for side in (body, node.otherwise)):
        return frozenset()
    return passed_if_no_string(machine.evaluate(variable, frame))


def _note_both_sides(machine: State, fork: Fork, test: Node) -> None:
    for path, outcome in zip(fork.paths, (True, False), strict=True):
        fork.note_empty(path, empty_variables(test, outcome))
    machine.activation.choices.note(test, *map(fork.results, fork.paths))


def _leaves(body: Node) -> bool:
    return isinstance(body, ir.Leave) or (isinstance(body, ir.Block) and any(map(_leaves, body.body)))


def _complains(body: Node) -> bool:
    """`errors.push(...)`, `error = ...`, `valid = false`, or a call such as `fail(...)` that never returns."""
    if isinstance(body, ir.Block):
        return any(map(_complains, body.body))
    if isinstance(body, ir.Assign) and isinstance(body.target, (ir.Name, ir.Declare)):
        return body.value == ir.Const(False) or _sounds_like_a_fault(body.target.name)
    if not isinstance(body, ir.Call) or is_logging(body):
        return False
    if not isinstance(body.callee, ir.Member):
        return _sounds_like_a_fault(ir.last_name(body.callee))
    owner = body.callee.owner
    return _sounds_like_a_fault(ir.last_name(body.callee)) or (
        isinstance(owner, ir.Name) and _sounds_like_a_fault(owner.name)
    )


def _sounds_like_a_fault(name: str) -> bool:
    return any(word in name.lower() for word in _FAULT_WORDS)


def _only_logs(body: Node) -> bool:
    if isinstance(body, ir.Block):
        return bool(body.body) and all(map(_only_logs, body.body))
    return isinstance(body, ir.Call) and is_logging(body)


def is_logging(call: ir.Call) -> bool:
    callee = call.callee
    if not isinstance(callee, ir.Member):
        return isinstance(callee, ir.Name) and callee.name == "print"
    if not isinstance(callee.key, ir.Const) or callee.key.value not in _LOG_METHODS:
        return False
    name = ir.last_name(callee.owner).lower()
    return name in ("console", "log") or name.endswith(("logger", "logging"))


def loop(machine: State, node: ir.Loop, frame: Frame) -> Value:
    source = members.elements(machine, machine.evaluate(node.source, frame))
    collected = Seq(is_open=source.is_open)
    # A list that looks empty may be filled elsewhere, and its loop may hold a guard.
    is_certain = bool(source.items) and not source.is_open
    items = source.items if node.collects else worth_visiting(source.items)
    for item in items or [UNKNOWN]:
        inner = Frame(frame, frame.module, in_block=True)
        if node.target:
            machine.assign(node.target, item, inner, 0)
        if node.condition and not sifted(machine, machine.evaluate(node.condition, inner), collected):
            continue
        value = machine.evaluate(node.body, inner) if is_certain else _perhaps(machine, node.body, inner)
        if machine.activation.left == "jump":
            machine.activation.left = ""
        elif machine.activation.left:
            break
        if node.collects and source.items:
            members.extend(collected, members.elements(machine, value))
    return collected


def _perhaps(machine: State, body: Node, frame: Frame) -> Value:
    fork = Fork(machine, frame)
    fork.take(body, is_aside=True)
    fork.take(NOTHING)
    return fork.merge()


def try_block(machine: State, node: ir.Try, frame: Frame) -> Value:
    fork = Fork(machine, frame)
    machine.catching += bool(node.handlers)
    fork.take(node.body)
    machine.catching -= bool(node.handlers)
    machine.guards |= fork.paths[0].guards  # a handler may be there because a check failed
    for handler in node.handlers:
        fork.take(handler, is_aside=True)
    value, left = fork.merge(), machine.activation.left
    machine.activation.left = ""
    machine.evaluate(node.final, frame)
    machine.activation.left = left or machine.activation.left
    return value


def leave(machine: State, node: ir.Leave, frame: Frame) -> Value:
    value, activation = machine.evaluate(node.value, frame), machine.activation
    if node.how == "return":
        activation.returns.append(Return(value, machine.guards, activation.assumed))
    activation.left = node.how
    return NOTHING


def result_of(machine: State, activation: Activation) -> Value:
    """What a finished call gives its caller. As with branches, what a test proved holds only where it returned."""
    returns = activation.returns
    if not activation.left:
        returns.append(Return(NOTHING, machine.guards, frozenset()))
    if not returns:
        return UNKNOWN
    if len(returns) == 1 and not returns[0].assumed:
        machine.guards |= returns[0].guards
        return returns[0].value
    always = frozenset.intersection(*(returned.assumed for returned in returns))
    machine.guards = machine.guards.union(always, *(returned.guards - returned.assumed for returned in returns))
    for returned in returns:
        if returned.assumed:
            prove_by_flags(returned.value, returned.assumed, machine.trace)
    values = [returned.value for returned in returns]
    return either([as_left(returned.value, returned.assumed, values) for returned in returns])
