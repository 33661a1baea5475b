"""Blocks, branches, loops and `try`: run each path that may be taken, then merge what they did."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.branches import Branch
from agentguard.features.mcp.analyser.evaluator.conditions import empty_variables
from agentguard.features.mcp.analyser.evaluator.sanitizers import sifted
from agentguard.features.mcp.analyser.evaluator.state import Activation, Return, State
from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    UNKNOWN,
    Frame,
    Guard,
    Seq,
    Stored,
    Value,
    either,
    loaded,
    sanitized,
    string,
    taints_of,
    worth_visiting,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import guards_given, prove_by_flags, proves, truth, with_proof
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Node

_EMPTY = (NOTHING, ir.Block([]))
_NONE: frozenset[Guard] = frozenset()
_ALL_PASSED = frozenset(Guard((), hazard) for hazard in HAZARDS)  # with no source, a guard is on every argument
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


class _Path(NamedTuple):
    value: Value
    left: str
    changes: list[dict[str, Stored]]
    guards: frozenset[Guard]
    assumed: frozenset[Guard]


class _Fork:
    """Runs several paths from one state. Only local variables are kept apart; objects are shared."""

    def __init__(self, machine: State, frame: Frame) -> None:
        self.machine = machine
        self.frame = frame
        self.frames = _local_frames(frame)
        self.before = [frame.variables.copy() for frame in self.frames]
        self.stores = [frame.stores for frame in self.frames]
        self.paths: list[_Path] = []
        machine.steps += sum(map(len, self.before)) // _VARIABLES_IN_A_STEP

    def take(
        self, body: Node, assumed: frozenset[Guard] = _NONE, test: Node | None = None, is_aside: bool = False
    ) -> None:
        machine, activation = self.machine, self.machine.activation
        guards, outer, branch = machine.guards, activation.assumed, machine.branch
        gained = assumed - guards if assumed else _NONE
        if gained:
            machine.guards, activation.assumed = guards | gained, outer | gained
        side = branch
        if not machine.trace:
            side = machine.branch = Branch(branch, fork=self, test=test)
            side.is_aside = is_aside
        value = machine.evaluate(body, self.frame)
        if side is not branch:
            side.has_left |= activation.left in ("return", "throw")
        self.paths.append(_Path(sanitized(value, assumed), activation.left, self._undone(), machine.guards, gained))
        machine.guards, machine.branch, activation.assumed, activation.left = guards, branch, outer, ""

    def _undone(self) -> list[dict[str, Stored]]:
        """Put the variables back as they were. Returns those that the path changed, for each frame."""
        changes: list[dict[str, Stored]] = []
        for position, frame in enumerate(self.frames):
            if frame.stores == self.stores[position]:
                changes.append({})
                continue
            variables, before = frame.variables, self.before[position]
            changes.append({name: value for name, value in variables.items() if value is not before.get(name)})
            variables.update(before)
        return changes

    def merge(self) -> Value:
        machine = self.machine
        continuing = [path for path in self.paths if path.left in ("", "jump")]
        here = [path for path in continuing if not path.left]
        if not here:
            machine.activation.left = "jump" if continuing else self.paths[0].left
        if not continuing:
            return NOTHING
        if not machine.trace and any(path.left == "return" for path in self.paths):
            machine.branch = machine.branch.aside()  # the rest of this function runs only if it did not return
        for position, frame in enumerate(self.frames):
            if changed := [name for path in continuing for name in path.changes[position]]:
                frame.variables.update(self._merged(position, changed, continuing))
        here = here or continuing
        if any(path.guards is not machine.guards for path in continuing):
            # A check counts if any path made it, since many are optional. What a test proved counts only on its path.
            made = _NONE.union(*(path.guards - path.assumed for path in continuing))
            machine.guards = made | frozenset.intersection(*(path.assumed for path in here))
        return either([path.value for path in here])

    def note_empty(self, path: _Path, names: Iterable[str]) -> None:
        """These variables are empty on this path. That matters where another has changed one, as by quoting it."""
        for name in names:
            for position, before in enumerate(self.before):
                if name in before and any(name in other.changes[position] for other in self.paths):
                    path.changes[position].setdefault(name, sanitized(loaded(before[name]), _ALL_PASSED))

    def results(self, path: _Path) -> Iterator[Stored]:
        """A path's value, and what it leaves in the variables that any path has changed."""
        yield path.value
        for position, before in enumerate(self.before):
            for name in (name for other in self.paths for name in other.changes[position]):
                yield path.changes[position].get(name) or before.get(name, NOTHING)

    def _merged(self, position: int, changed: list[str], paths: list[_Path]) -> dict[str, Stored]:
        before, merged = self.before[position], {}
        for name in dict.fromkeys(changed):
            held = [(value, path) for path in paths if (value := path.changes[position].get(name) or before.get(name))]
            values = [value for value, _ in held]
            if all(value is values[0] for value in values):
                merged[name] = values[0]
            else:
                merged[name] = either([_proved(loaded(value), path.assumed, values) for value, path in held])
        return merged


def _proved(value: Value, guards: frozenset[Guard], rivals: Sequence[Stored]) -> Value:
    """A value as one of several paths leaves it, with what that path's tests proved."""
    return with_proof(sanitized(value, guards), guards, rivals) if guards else value


def _local_frames(frame: Frame) -> list[Frame]:
    frames = [frame]
    while frame is not frame.home and frame.parent:
        frame = frame.parent
        frames.append(frame)
    return frames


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
    fork: _Fork | None = None
    refuted = _NONE
    guards, last = machine.guards, node.otherwise
    for test, body in node.branches:
        before, verdict = machine.guards, machine.evaluate(test, frame)
        if machine.trace and not machine.trace.validates and _leaves(body) and taints_of(verdict):
            machine.trace.validates = True
        if (holds := truth(verdict)) is None:
            fork = fork or _Fork(machine, frame)
            choices, after = machine.activation.choices, machine.guards
            machine.guards = guards_given(verdict, True, before, after)
            fork.take(body, refuted | proves(verdict, True) | choices.guards(test, True), test)
            machine.guards = guards_given(verdict, False, before, after)
            refuted |= proves(verdict, False) | choices.guards(test, False)
        elif holds:
            last = body
            break
    if not fork:
        return machine.evaluate(last, frame)
    fork.take(last, refuted, node.branches[0][0])
    if machine.trace and len(node.branches) == 1 and not any(path.left for path in fork.paths):
        _note_both_sides(machine, fork, node.branches[0][0])
    value = fork.merge()
    if len(node.branches) == 1 and node.otherwise in _EMPTY and _only_logs(node.branches[0][1]):
        machine.guards = guards  # a check that stops nothing is no guard
    elif refuted and any(_complains(body) for _, body in node.branches):
        machine.guards |= refuted  # the refusal comes later, once all the faults have been collected
    return value


def _note_both_sides(machine: State, fork: _Fork, test: Node) -> None:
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
    fork = _Fork(machine, frame)
    fork.take(body, is_aside=True)
    fork.take(NOTHING)
    return fork.merge()


def try_block(machine: State, node: ir.Try, frame: Frame) -> Value:
    fork = _Fork(machine, frame)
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
    return either([_proved(returned.value, returned.assumed, values) for returned in returns])
