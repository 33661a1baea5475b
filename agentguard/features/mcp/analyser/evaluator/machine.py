"""The machine as the rest of the analyser sees it. Its state is read-only here, and changes only through methods."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple, Protocol

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator.branches import Branch
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    ClassValue,
    Closure,
    Frame,
    Guard,
    Module,
    Obj,
    Shape,
    Source,
    Value,
)
from agentguard.features.mcp.analyser.model import Behaviour, Flow
from agentguard.features.mcp.analyser.syntax import ir

ESTIMATED = "part of its way was only estimated"  # the doubt of a taint that a summary has given


class Call:
    """One call that was followed, or a piece of work that was put off. Whoever uses its result again has it too."""

    def __init__(self, closure: Closure | None = None) -> None:
        self.closure = closure  # None for all but a function's call
        self.inner: set[Call] = set()
        self.reads: set[tuple[str, str]] = set()  # each a module's path, and a name in it
        self.members: set[tuple[ClassValue, str]] = set()  # that it looked for in a class or an instance
        self.writes = False  # it has changed something that another run or module made
        self.is_late = False  # it was put off until after start-up


class Trace:
    """What was seen during one run of a handler."""

    def __init__(self) -> None:
        self.top = Call()
        self.tool = ""  # its name, if the handler is a tool's
        self.is_a_listing = False
        self.is_exact = False  # no argument's way is estimated
        self.records: list[Obj] = []  # the values of its record literals
        self.flows: list[Flow] = []
        self.catches = False  # an argument is used inside a `try`
        self.sorts_by_type = False  # so its result may be of fewer types than it seems
        self.escapes = False  # an argument went to a function that could not be found, or the run was cut short
        self.read: set[Source] = set()
        self.validates = False
        self.uncaught: Location | None = None  # a call that can fail, outside any `try`
        self.prints: list[Location] = []


class Machine(Protocol):
    @property
    def modules(self) -> Modules: ...

    @property
    def trace(self) -> Trace | None:
        """The handler's run that is under way. There is none at start-up."""

    @property
    def maker(self) -> Hashable:
        """The run under way, or else the path of the module for which the machine works."""

    @property
    def guards(self) -> frozenset[Guard]:
        """The checks that were passed on the path to here."""

    @property
    def catching(self) -> int:
        """How many `try` blocks with a handler are open."""

    @property
    def branch(self) -> Branch:
        """The innermost undecided branch. It is kept at start-up only."""

    @property
    def entered(self) -> Set[ir.Function]:
        """Every function that has been called."""

    @property
    def memory(self) -> "Memory | None": ...

    @property
    def traces(self) -> Sequence[Trace]:
        """Every handler's run so far."""

    @property
    def start_up(self) -> Call:
        """The calls before `finish_start_up`."""

    @property
    def untraced(self) -> Call:
        """The later calls that were no part of a handler's run."""

    @property
    def starts(self) -> Mapping[Module, Call]:
        """The start of each module that has been run, or is being run."""

    @property
    def closures(self) -> Mapping[ir.Function, Closure]:
        """The latest closure of each function, in the order in which they were first made."""

    @property
    def records(self) -> Sequence[Obj]:
        """The value of every record literal that has been evaluated outside a handler's run."""

    @property
    def cut_short(self) -> bool:
        """Whether some run was given up."""

    @property
    def is_out_of_steps(self) -> bool:
        """Whether all further runs are."""

    def attempt(self, work: Callable[[], Value | None], trace: Trace | None = None, origin: str = "") -> Value:
        """Start a run, as if from the top of the module `origin`. One that goes on too long is given up."""

    def start(self, module: Module) -> None:
        """Run a module's top level, once."""

    def finish_start_up(self) -> None: ...

    def evaluate(self, node: ir.Node, frame: Frame) -> Value: ...

    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    def member(self, owner: Value, name: str) -> Value: ...

    def call_back(self, callback: Closure, at: Location) -> Value:
        """Call a function as a library might, at some time and with unknown arguments."""

    def instance_of(self, cls: ClassValue) -> Value:
        """The latest instance of a class, or else one made from unknown arguments."""

    def assume(self, guards: Iterable[Guard]) -> None:
        """From here on, this path has passed these checks."""

    def retract(self, guards: Iterable[Guard]) -> None:
        """These checks were assumed as they were made, and on this path they have failed."""

    def note_effect(self) -> None:
        """Something was declared, or an argument reached a sink. No summary may skip the calls under way."""

    def note_read(self, module: Module, name: str) -> None: ...

    def note_member(self, owner: Obj | ClassValue, name: str = "") -> None:
        """An instance or a class is asked for one member, or for all."""

    def note_write(self, target: Value) -> None: ...

    def note_dispatch(self) -> None:
        """A path was chosen by a known string, so another string may lead elsewhere."""

    def forget_summaries(self) -> None: ...


class Memory(Protocol):
    """Knows what an earlier analysis found."""

    bodies: dict[str, ir.Bodies]  # for each Python file that is known to parse

    def note_start_up(self, machine: Machine, handlers: Iterable[Value], dispatchers: Iterable[Value]) -> None:
        """A dispatcher handles the calls of all the tools that a server lists."""

    def behaviour_of(self, tool: str, handler: Value, shape: Shape) -> Behaviour | None:
        """None if the tool has to be traced."""

    def was_called(self, function: Location) -> bool:
        """Whether the run of a tool that has not been traced would have called the function."""

    def loaded_by(self, path: str, find: Callable[[], frozenset[str]]) -> frozenset[str]:
        """The files that a module imports as it starts."""

    def is_silent(self, path: str) -> bool:
        """Whether a module is known to print nothing as it starts, so that it need not be run."""

    def note_silent(self, path: str) -> None: ...


class Progress(NamedTuple):
    """How much start-up has done so far."""

    servers: int
    events: int  # prints and connections, which mean something else on each path


class Library(Protocol):
    """Stands in for all code that is not in the repository."""

    def progress(self) -> Progress: ...

    def has_only_made_a_server(self, before: Progress, result: Value) -> bool:
        """An object that is given its tools later does not count, since two of them would hold different ones."""

    def call(self, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> Value:
        """A call of `callee`, or else of the method `name` of `receiver`."""

    def construct(self, cls: ClassValue, arguments: Arguments) -> Value | None:
        """What stands in for an instance of this class, or None to make one as usual."""
