"""Analyse a package, and note which functions and variables each part of the result rests on."""

from collections.abc import Container, Iterable

from agentguard.base import paths
from agentguard.features.mcp.analyser import analysis, dependencies, discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.machine import Call, Machine
from agentguard.features.mcp.analyser.memory import Memory
from agentguard.features.mcp.analyser.reuse.impact import Impact
from agentguard.features.mcp.analyser.reuse.record import Calls, Reads, Record, joined, merged, version
from agentguard.git.stored import StoredSnapshot


def recorded(files: StoredSnapshot, package: discovery.Package) -> Record:
    return _analysed(files, package, Memory())


def renewed(files: StoredSnapshot, package: discovery.Package, kept: Record, impact: Impact) -> Record | None:
    """Run start-up again, and trace only the stale tools. None means that the others cannot be trusted after all."""
    if any(gap.cause == analysis.CUT_SHORT for server in kept.servers for gap in server.gaps):
        return None  # with steps to spare, a few tools would show faults that they have always had
    memory = Memory(kept, impact.stale_tools, compares_state=impact.changes_start_up)
    fresh = _analysed(files, package, memory)
    if not memory.recalled:
        return fresh
    if _owners(fresh, memory.recalled) != _owners(kept, memory.recalled):
        return None  # a tool of the same name may be another server's
    newly_loaded = (discovery.content(files, path) for path in {*fresh.reached} - {*kept.reached, *fresh.started})
    if any(vocabulary.acts_as_it_loads(text.decode(errors="replace")) for text in newly_loaded):
        return None
    return merged(kept, fresh)


def _analysed(files: StoredSnapshot, package: discovery.Package, memory: Memory) -> Record:
    servers, gaps, machines = analysis.analyse(files, package, memory=memory)
    runs = _runs_by_tool(machines)
    other_runs = runs.pop("", set())
    # An instance that one run made may be handed to any other.
    constructors = _with_inner(call for call in other_runs.union(*runs.values()) if _is_a_constructor(call))
    shared = _with_inner(machine.untraced for machine in machines) | other_runs | constructors
    tools = {name: _by_file(calls) for name, calls in runs.items()}
    reads = {name: _reads(calls) for name, calls in runs.items()}
    shared_reads = _reads(constructors)
    if memory.kept and memory.recalled:
        shared_reads = joined(memory.kept.shared_reads, shared_reads)
        for name in memory.recalled:
            tools[name] = joined(memory.kept.tools[name], tools.get(name, {}))
            reads[name] = joined(memory.kept.footings[name].reads, reads.get(name, {}))
    reached = {path for machine in machines for path in machine.modules.consulted}
    return Record(
        servers,
        gaps,
        package.sources,
        inputs={path: version(files, path) for path in _with_manifests({*package.sources, *reached})},
        reached=sorted(reached),
        sought=sorted({stem for machine in machines for stem in machine.modules.sought}),
        started=sorted(memory.started),
        start_up=_by_file(_with_inner(machine.start_up for machine in machines)),
        shared=_by_file(shared),
        shared_reads=shared_reads,
        shared_state=memory.state_of(shared_reads),
        tools=tools,
        footings={name: memory.footing_of(name, reads[name]) for name in tools},
    )


def _owners(record: Record, names: Container[str]) -> list[tuple[str, str]]:
    owned = ((tool.name, server.at.path) for server in record.servers for tool in server.tools)
    return sorted((name, path) for name, path in owned if name in names)


def _runs_by_tool(machines: Iterable[Machine]) -> dict[str, set[Call]]:
    """The runs of other handlers are under the empty name."""
    tops: dict[str, list[Call]] = {}
    for trace in (trace for machine in machines for trace in machine.traces):
        tops.setdefault(trace.tool, []).append(trace.top)
    return {name: _with_inner(calls) for name, calls in tops.items()}


def _with_manifests(consulted: set[str]) -> list[str]:
    folders = {folder for path in consulted if not path.endswith(".py") for folder in paths.enclosing(path)}
    return sorted(consulted.union(paths.join(folder, dependencies.MANIFEST) for folder in folders))


def _is_a_constructor(call: Call) -> bool:
    return bool(call.closure and call.closure.function.name in vocabulary.CONSTRUCTORS)


def _with_inner(calls: Iterable[Call]) -> set[Call]:
    found: set[Call] = set()
    fresh = set(calls)
    while fresh:
        found |= fresh
        fresh = {inner for call in fresh for inner in call.inner} - found
    return found


def _by_file(calls: Iterable[Call]) -> Calls:
    lines: dict[str, set[int]] = {}
    for closure in {call.closure.function: call.closure for call in calls if call.closure}.values():
        lines.setdefault(closure.at.path, set()).add(closure.at.line)
    return {path: sorted(lines[path]) for path in sorted(lines)}


def _reads(calls: Iterable[Call]) -> Reads:
    names: dict[str, list[str]] = {}
    for path, name in sorted({read for call in calls for read in call.reads}):
        names.setdefault(path, []).append(name)
    return names
