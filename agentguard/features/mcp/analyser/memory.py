"""Give an analysis what still holds of an earlier one, and collect what the next will need."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator.digests import Digests, digest_of
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import Module, Obj, Shape, Value
from agentguard.features.mcp.analyser.model import Behaviour
from agentguard.features.mcp.analyser.reuse.record import Footing, Record, without
from agentguard.features.mcp.analyser.uses import ALL_IMPORTS, EXPORT, Uses, overlap

Variables = Mapping[str, Mapping[str, str]]


class Memory:
    """A tool in `kept` is recalled if start-up gives it the same schema, handler and variables as before."""

    def __init__(self, kept: Record | None = None) -> None:
        self.kept = kept
        self.recalled: Counter[str] = Counter()
        self.variables: dict[str, dict[str, str]] = {}
        self.imports: dict[str, frozenset[str]] = {}
        self.bodies = dict(kept.bodies) if kept else {}
        self.silent: set[str] = set()
        self._known: dict[str, list[Behaviour]] = {}
        self._digests: Digests | None = Digests()
        self._dispatchers = ""
        self._shapes: dict[str, set[str]] = defaultdict(set)
        self._handlers: dict[str, set[str]] = defaultdict(set)

    def note_start_up(self, machine: Machine, handlers: Iterable[Value], dispatchers: Iterable[Value]) -> None:
        """The digests are all taken now, before a tool's run can change a value."""
        variables = {
            module.path: {name: self._digest(value) for name, value in _variables(module)} for module in machine.starts
        }
        self._digest(list(handlers))  # each keeps this digest for `behaviour_of`
        self._dispatchers = self._digest(list(dispatchers))
        self.variables |= variables
        if self.kept:
            changed = _differences(self.kept.variables, self.variables)
            self.kept = without(self.kept, changed)
            self._known = {} if overlap(changed, self.kept.shared) else _behaviours(self.kept)

    def behaviour_of(self, tool: str, handler: Value, shape: Shape) -> Behaviour | None:
        shape_digest, handler_digest = self._digest(shape), digest_of(self._digest(handler), self._dispatchers)
        self._shapes[tool].add(shape_digest)
        self._handlers[tool].add(handler_digest)
        footing = self.kept.footings.get(tool) if self.kept and self._digests and tool in self._known else None
        if not footing or shape_digest not in footing.shapes or handler_digest not in footing.handlers:
            return None
        behaviours, turn = self._known[tool], self.recalled[tool]
        self.recalled[tool] += 1
        return behaviours[min(turn, len(behaviours) - 1)]  # a guessed tool may be asked for twice

    def was_called(self, function: Location) -> bool:
        tools = self.kept.tools if self.kept else {}
        return any(function.line in tools.get(tool, {}).get(function.path, ()) for tool in self.recalled)

    def loaded_by(self, path: str, find: Callable[[], frozenset[str]]) -> frozenset[str]:
        self.imports[path] = self.kept.imports[path] if self.kept and path in self.kept.imports else find()
        return self.imports[path]

    def is_silent(self, path: str) -> bool:
        return bool(self.kept and path in self.kept.silent)

    def note_silent(self, path: str) -> None:
        self.silent.add(path)

    def footing_of(self, tool: str) -> Footing:
        if not self._digests:
            return Footing(frozenset(), frozenset())
        return Footing(frozenset(self._shapes[tool]), frozenset(self._handlers[tool]))

    def _digest(self, value: object) -> str:
        try:
            return self._digests.of(value) if self._digests else ""
        except RecursionError:
            self._digests = None  # nothing is recalled, now or from this record
            return ""


def _differences(old: Variables, new: Variables) -> Uses:
    return {path: {name for name, _ in old.get(path, {}).items() ^ new.get(path, {}).items()} for path in {*old, *new}}


def _behaviours(record: Record) -> dict[str, list[Behaviour]]:
    """Several servers may have a tool of one name. It is known if it does the same in all, in the servers' order."""
    by_name: dict[str, list[Behaviour]] = defaultdict(list)
    for tool in (tool for server in record.servers if not server.sdk.is_hand_written for tool in server.tools):
        if tool.behaviour and tool.name in record.tools:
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
