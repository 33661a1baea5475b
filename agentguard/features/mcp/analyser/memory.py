"""Give an analysis the recorded behaviour of each tool whose code, schema and inputs from start-up are unchanged."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator.digests import Digests, digest_of
from agentguard.features.mcp.analyser.evaluator.machine import ALL_IMPORTS, EXPORT, Machine
from agentguard.features.mcp.analyser.evaluator.values import Module, Obj, Shape, Value
from agentguard.features.mcp.analyser.model import Behaviour
from agentguard.features.mcp.analyser.reuse.record import Footing, Reads, Record


class Memory:
    """`stale` tools must be traced again. With `compares_state`, so must those that start-up now gives other values."""

    def __init__(self, kept: Record | None = None, stale: Container[str] = (), compares_state: bool = False) -> None:
        self.kept = kept
        self.started: set[str] = set()  # the modules that start-up ran
        self.recalled: Counter[str] = Counter()
        self._known = _behaviours(kept, stale) if kept else {}
        self._compares_state = compares_state
        self._digests: Digests | None = Digests()
        self._variables: dict[tuple[str, str], str] = {}  # as start-up left them
        self._dispatchers = ""
        self._shapes: dict[str, set[str]] = defaultdict(set)
        self._handlers: dict[str, set[str]] = defaultdict(set)

    def note_start_up(self, machine: Machine, handlers: Iterable[Value], dispatchers: Iterable[Value]) -> None:
        """The digests are all taken now, before a tool's run can change a value."""
        for module in machine.modules.started:
            self.started.add(module.path)
            self._variables.update(((module.path, name), self._digest(value)) for name, value in _variables(module))
        self._digest(list(handlers))  # each keeps this digest for `behaviour_of`
        self._dispatchers = self._digest(list(dispatchers))
        if self.kept:
            self._compares_state |= self.started != set(self.kept.started)
            if self._compares_state and self.state_of(self.kept.shared_reads) != self.kept.shared_state:
                self._known = {}

    def behaviour_of(self, tool: str, handler: Value, shape: Shape) -> Behaviour | None:
        shape_digest, handler_digest = self._digest(shape), digest_of(self._digest(handler), self._dispatchers)
        self._shapes[tool].add(shape_digest)
        self._handlers[tool].add(handler_digest)
        footing = self.kept.footings.get(tool) if self.kept and self._digests and tool in self._known else None
        if not footing or shape_digest not in footing.shapes:
            return None
        if self._compares_state and (
            handler_digest not in footing.handlers or self.state_of(footing.reads) != footing.state
        ):
            return None
        behaviours, turn = self._known[tool], self.recalled[tool]
        self.recalled[tool] += 1
        return behaviours[min(turn, len(behaviours) - 1)]  # a guessed tool may be asked for twice

    def was_called(self, function: Location) -> bool:
        tools = self.kept.tools if self.kept else {}
        return any(function.line in tools[tool].get(function.path, ()) for tool in self.recalled)

    def footing_of(self, tool: str, reads: Reads) -> Footing:
        if not self._digests:
            return Footing([], [], reads, "")
        return Footing(sorted(self._shapes[tool]), sorted(self._handlers[tool]), reads, self.state_of(reads))

    def state_of(self, reads: Reads) -> str:
        return digest_of(*(self._variables.get((path, name)) for path in reads for name in reads[path]))

    def _digest(self, value: object) -> str:
        try:
            return self._digests.of(value) if self._digests else ""
        except RecursionError:
            self._digests = None  # nothing is recalled, now or from this record
            return ""


def _behaviours(record: Record, stale: Container[str]) -> dict[str, list[Behaviour]]:
    """Several servers may have a tool of one name. It is known if it does the same in all, in the servers' order."""
    by_name: dict[str, list[Behaviour]] = defaultdict(list)
    for tool in (tool for server in record.servers for tool in server.tools):
        if tool.behaviour and tool.name not in stale:
            by_name[tool.name].append(tool.behaviour)
    # A print in shared code is noted only by the first run that reaches it.
    return {
        name: behaviours
        for name, behaviours in by_name.items()
        if all(other._replace(prints=()) == behaviours[0]._replace(prints=()) for other in behaviours)
    }


def _variables(module: Module) -> Iterator[tuple[str, object]]:
    """Under the names by which the machine notes a read."""
    yield from module.frame.variables.items()
    yield ALL_IMPORTS, module.star_imports
    holder = None if module.is_python else module.frame.variables.get("module")
    if isinstance(holder, Obj) and isinstance(exports := holder.fields.get("exports"), Obj):
        yield from ((EXPORT + name, value) for name, value in exports.fields.items())
