"""Analyse a package, and note which functions and variables each part of the result rests on."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from agentguard.base import paths
from agentguard.features.mcp.analyser import PATH, analysis, dependencies, discovery
from agentguard.features.mcp.analyser.evaluator.machine import Call, Machine
from agentguard.features.mcp.analyser.memory import Memory
from agentguard.features.mcp.analyser.reuse.record import Record, merged, version
from agentguard.features.mcp.analyser.uses import ANY_CLASS, START, Use, Uses, joined
from agentguard.git.stored import StoredSnapshot


def recorded(files: StoredSnapshot, package: discovery.Package) -> Record:
    return _analysed(files, package, Memory())


def renewed(files: StoredSnapshot, package: discovery.Package, kept: Record) -> Record | None:
    """Run start-up again, and trace the tools that `kept` lacks. None means that the others cannot be trusted."""
    if kept.is_out_of_steps:
        return None  # with steps to spare, a few tools would show faults that they have always had
    memory = Memory(kept)
    fresh = _analysed(files, package, memory)
    if _owners(fresh, memory.recalled) != _owners(kept, memory.recalled):
        return None  # a tool of the same name may be another server's
    if memory.recalled and _shared_starts(fresh) - _shared_starts(kept):
        return None
    if memory.recalled and _blocking_flows(fresh) - _blocking_flows(kept):
        return None  # it may rest on state that the other tools would have changed, and a block must be sure
    return merged(kept, fresh)


def _analysed(files: StoredSnapshot, package: discovery.Package, memory: Memory) -> Record:
    servers, gaps, machines = analysis.analyse(files, package, memory=memory)
    uses_of = _Collector(memory.variables)
    runs: dict[str, list[Call]] = defaultdict(list)
    for trace in (trace for machine in machines for trace in machine.traces):
        runs[trace.tool].append(trace.top)
    set_up = [*runs.pop("", ()), *(call for machine in machines for call in (machine.start_up, machine.untraced))]
    tools = {name: uses_of(calls) for name, calls in runs.items()}
    starts = (start for machine in machines for start in machine.starts.items())
    silent = frozenset(memory.silent)
    silent_uses = uses_of(call for module, call in starts if call.is_late and module.path in silent)
    if kept := memory.kept:
        tools |= {name: joined(kept.tools.get(name, {}), tools.get(name, {})) for name in memory.recalled}
        silent, silent_uses = silent | kept.silent, joined(kept.silent_uses, silent_uses)
    resolvers = [machine.modules.resolver for machine in machines]
    reached = frozenset(path for resolver in resolvers for path in resolver.consulted)
    return Record(
        servers,
        gaps,
        package.sources,
        inputs={path: version(files, path) for path in _with_manifests({*package.sources, *reached})},
        reached=reached,
        sought=frozenset(stem for resolver in resolvers for stem in resolver.sought),
        variables=memory.variables,
        imports=memory.imports,
        bodies=memory.bodies,
        silent=silent,
        silent_uses=silent_uses,
        set_up=uses_of(set_up),
        shared=uses_of(_shared_work(machines)),
        tools=tools,
        footings={name: memory.footing_of(name) for name in tools},
        is_out_of_steps=any(machine.is_out_of_steps for machine in machines),
    )


def _shared_work(machines: Sequence[Machine]) -> Iterator[Call]:
    """The listings and the late starts of modules that may have filled a table, which any tool can use."""
    for machine in machines:
        candidates = [trace.top for trace in machine.traces if trace.is_a_listing]
        candidates += (start for start in machine.starts.values() if start.is_late)
        yield from (work for work in candidates if any(call.writes for call in _with_inner([work])))


def _shared_starts(record: Record) -> set[str]:
    return {path for path, uses in record.shared.items() if START in uses}


def _blocking_flows(record: Record) -> set[tuple[str, str, str]]:
    tools = (tool for server in record.servers for tool in server.tools)
    flows = ((tool.name, flow) for tool in tools if tool.behaviour for flow in tool.behaviour.flows)
    return {(name, flow.argument, flow.sink) for name, flow in flows if flow.hazard != PATH and flow.is_sure}


def _owners(record: Record, names: Container[str]) -> list[tuple[str, str]]:
    owned = ((tool.name, server.at.path) for server in record.servers for tool in server.tools)
    return sorted((name, path) for name, path in owned if name in names)


def _with_manifests(consulted: set[str]) -> list[str]:
    own = {paths.folder_of(path) for path in consulted if not path.endswith(".py")}
    folders = {folder for inner in own for folder in (inner, *paths.enclosing(inner))}
    return sorted(consulted.union(paths.join(folder, dependencies.MANIFEST) for folder in folders))


def _with_inner(calls: Iterable[Call]) -> set[Call]:
    found: set[Call] = set()
    fresh = set(calls)
    while fresh:
        found |= fresh
        fresh = {inner for call in fresh for inner in call.inner} - found
    return found


class _Collector:
    """Gives what some calls, and all those inside them, have used. `started` are the modules that start-up ran."""

    def __init__(self, started: Container[str]) -> None:
        self._started = started
        self._distinct: dict[frozenset[Use], frozenset[Use]] = {}  # most tools use the same things in a file

    def __call__(self, tops: Iterable[Call]) -> Uses:
        calls = _with_inner(tops)
        members = {member for call in calls for member in call.members}
        classes = {ancestor for cls in {cls for cls, _ in members} for ancestor in cls.mro}
        found: set[tuple[str, Use]] = {read for call in calls for read in call.reads}
        found.update((call.closure.frame.module.path, call.closure.function.line) for call in calls if call.closure)
        found.update((cls.frame.module.path, cls.definition.name) for cls in classes)
        by_path: dict[str, set[Use]] = defaultdict(set)
        for path, use in found:
            by_path[path].add(use)
        for path, uses in by_path.items():
            if path not in self._started:
                uses.add(START)  # also where another run happened to start it
        by_path[ANY_CLASS] = {name for _, name in members}
        return {path: self._distinct.setdefault(frozen := frozenset(uses), frozen) for path, uses in by_path.items()}
