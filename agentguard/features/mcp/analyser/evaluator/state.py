"""The machine's mutable state. Only `interpreter`, `calls`, `control`, `forks` and `summaries` may import it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator.branches import Branch
from agentguard.features.mcp.analyser.evaluator.conditions import Choices
from agentguard.features.mcp.analyser.evaluator.machine import Call, Library, Memory, Trace
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    ClassValue,
    Closure,
    Deferred,
    Frame,
    Guard,
    Module,
    Obj,
    Seq,
    Taint,
    Value,
)
from agentguard.features.mcp.analyser.syntax import ir

STEPS_IN_A_RUN = 150_000
STEPS_IN_ALL = 2_000_000  # two of 81 real repositories need more


class ExhaustedError(Exception):
    """The run took more steps than any real server needs."""


class Return(NamedTuple):
    value: Value
    guards: frozenset[Guard]
    assumed: frozenset[Guard]


class Activation:
    """One call of a function."""

    def __init__(self) -> None:
        self.left = ""  # how control has left the current block
        self.assumed: frozenset[Guard] = frozenset()  # what the tests of the open branches prove
        self.returns: list[Return] = []
        self.choices = Choices()


class Summary(NamedTuple):
    """What one call came to."""

    result: Value
    cost: int  # in steps
    layout: Hashable  # of its arguments
    taints: Sequence[Taint]  # in them
    guards: frozenset[Guard]  # that it added
    validates: bool
    uncaught: Location | None
    dispatches: bool
    has_effects: bool
    is_traced: bool  # if not, its effects were start-up's, and are none of a handler's
    call: Call


class State(ABC):
    """Implements `Machine`, which describes the public members, except for what needs the whole interpreter."""

    def __init__(self, modules: Modules, library: Library, uses_summaries: bool, memory: Memory | None) -> None:
        self.memory = memory
        self.modules = modules
        self.library = library
        self.uses_summaries = uses_summaries
        # The run under way.
        self.trace: Trace | None = None
        self.start_up = self.untraced = self.current = Call()
        self.guards: frozenset[Guard] = frozenset()
        self.catching = 0
        self.activation = Activation()
        self.stack: list[Closure] = []
        self.branch = Branch(None)
        self.run_start = 0
        self.step_limit = STEPS_IN_A_RUN
        # All runs so far.
        self.traces: list[Trace] = []
        self.starts: dict[Module, Call] = {}
        self.origins: dict[Obj, Call] = {}  # the making of each instance
        self.entered: set[ir.Function] = set()
        self.closures: dict[ir.Function, Closure] = {}
        self.records: list[Obj] = []
        self.summaries: dict[Hashable, Summary | None] = {}
        self.factories: dict[Hashable, dict[Hashable, Value]] = {}  # what each maker of a server gave, by its inputs
        self.costs: dict[ir.Function, int] = {}  # the most steps that a call has taken
        self.effects = 0
        self.dispatches = 0
        self.steps = 0
        self.cut_short = False

    def assume(self, guards: Iterable[Guard]) -> None:
        self.guards = self.guards.union(guards)

    def retract(self, guards: Iterable[Guard]) -> None:
        self.guards = self.guards.difference(guards)

    def note_effect(self) -> None:
        self.effects += 1
        if not self.trace:
            self._renew_limit()  # a start-up that still declares things, or fills tables, is not stuck

    def note_read(self, module: Module, name: str) -> None:
        self.current.reads.add((module.path, name))

    def note_member(self, owner: Obj | ClassValue, name: str = "") -> None:
        if isinstance(owner, ClassValue):
            self.current.members.add((owner, name))
        elif owner.cls:
            self.current.members.add((owner.cls, name))
            self.note_use(self.origins[owner])

    @property
    def maker(self) -> Hashable:
        return self.trace or self.branch.module

    def note_write(self, target: Value) -> None:
        if isinstance(target, (Obj, Seq)):
            self.current.writes |= target.maker != self.maker
        else:
            self.current.writes |= isinstance(target, (Module, ClassValue))

    def note_use(self, work: Call) -> None:
        """What start-up worked out is known by its value instead."""
        if work.is_late:
            self.current.inner.add(work)

    @property
    def has_started_up(self) -> bool:
        return self.untraced is not self.start_up

    def finish_start_up(self) -> None:
        self.untraced = self.current = Call()

    def note_dispatch(self) -> None:
        self.dispatches += 1

    def forget_summaries(self) -> None:
        self.summaries.clear()

    def attempt(self, work: Callable[[], Value | None], trace: Trace | None = None, origin: str = "") -> Value:
        outer = self.trace, self.guards, self.catching, self.stack, self.activation, self.branch, self.current
        self.current = trace.top if trace else self.untraced
        if trace:
            self.traces.append(trace)
        self.trace, self.guards, self.catching = trace, frozenset(), 0
        self.stack, self.activation, self.branch = [], Activation(), Branch(None, origin)
        self.run_start = self.steps
        self._renew_limit()
        try:
            return work() or UNKNOWN
        except (ExhaustedError, RecursionError):
            self.cut_short = True
            if trace:
                trace.escapes = True
            return UNKNOWN
        finally:
            self.trace, self.guards, self.catching, self.stack, self.activation, self.branch, self.current = outer
            self._renew_limit()

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps > STEPS_IN_ALL

    def _renew_limit(self) -> None:
        self.step_limit = min(self.steps + STEPS_IN_A_RUN, STEPS_IN_ALL)

    @contextmanager
    def apart(self, module: Module, work: Call) -> Iterator[None]:
        """Work that only happens to be done now, such as a module's start, is no part of the run under way."""
        saved = self.trace, self.activation, self.stack, self.guards, self.catching, self.branch, self.current
        work.is_late = self.has_started_up
        if not work.is_late:
            self.start_up.inner.add(work)
        self.trace, self.activation, self.stack, self.current = None, Activation(), [], work
        self.branch, start, limit, effects = Branch(None, module.path), self.steps, self.step_limit, self.effects
        self._renew_limit()
        try:
            yield
        finally:
            self.trace, self.activation, self.stack, self.guards, self.catching, self.branch, self.current = saved
            self.step_limit = min(limit + self.steps - start, STEPS_IN_ALL)
            if self.trace:
                self.run_start += self.steps - start
                self.effects = effects

    def call_back(self, callback: Closure, at: Location) -> Value:
        outer, self.branch = self.branch, self.branch.aside()
        result = self.call(callback, Arguments.unknown(at))
        self.branch = outer
        return result

    def later(self, node: ir.Node, frame: Frame) -> Deferred:
        work = Call()

        def compute() -> Value:
            own = Frame(frame, frame.module)
            own.is_at_top = frame.is_at_top
            with self.apart(frame.module, work):
                try:
                    return self.evaluate(node, own)
                except ExhaustedError:
                    self.cut_short = True
                    return UNKNOWN  # whoever needs it can still go on

        return Deferred(compute, node, partial(self.note_use, work))

    @abstractmethod
    def start(self, module: Module) -> None: ...

    @abstractmethod
    def evaluate(self, node: ir.Node, frame: Frame) -> Value: ...

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    @abstractmethod
    def member(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def instance_of(self, cls: ClassValue) -> Value: ...

    @abstractmethod
    def assign(self, target: ir.Node, value: Value, frame: Frame, line: int) -> None:
        """Bind a target. A `line` other than 0 becomes a step in the trail of each argument in the value."""

    @abstractmethod
    def defaulted(self, value: Value, default: ir.Node | None, frame: Frame) -> Value:
        """The value, with the default in place of null."""

    @abstractmethod
    def spread(self, nodes: Iterable[ir.Node], frame: Frame) -> Seq:
        """The values of a list of arguments or items, with each `*spread` opened."""
