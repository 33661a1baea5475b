"""Analyse a package, and note which functions each part of the result rests on."""

from collections.abc import Iterable, Mapping

from agentguard.base import paths
from agentguard.features.mcp.analyser import analysis, dependencies, discovery
from agentguard.features.mcp.analyser.evaluator.machine import Call
from agentguard.features.mcp.analyser.model import Behaviour
from agentguard.features.mcp.analyser.reuse.record import Calls, Record, version
from agentguard.features.mcp.analyser.vocabulary import CONSTRUCTORS
from agentguard.git.stored import StoredSnapshot


def analyse_and_record(files: StoredSnapshot, package: discovery.Package, known: Mapping[str, Behaviour]) -> Record:
    """`known` are the tools that need not be traced."""
    servers, gaps, machines = analysis.analyse(files, package, known=known)
    shared = [machine.untraced for machine in machines]
    by_tool: dict[str, list[Call]] = {}
    for trace in (trace for machine in machines for trace in machine.traces):
        if trace.tool:
            by_tool.setdefault(trace.tool, []).append(trace.top)
        else:
            shared.append(trace.top)
    tools = {name: _with_inner(tops) for name, tops in by_tool.items()}
    # An instance that one run made may be handed to any other.
    shared += [call for call in set().union(*tools.values()) if _is_a_constructor(call)]
    reached = {path for machine in machines for path in machine.modules.consulted}
    consulted = {*package.sources, *reached}
    folders = {folder for path in consulted if not path.endswith(".py") for folder in paths.enclosing(path)}
    consulted.update(paths.join(folder, dependencies.MANIFEST) for folder in folders)
    return Record(
        servers,
        gaps,
        package.sources,
        inputs={path: version(files, path) for path in sorted(consulted)},
        reached=sorted(reached),
        sought=sorted({stem for machine in machines for stem in machine.modules.sought}),
        shared=_by_file(_with_inner(shared)),
        tools={name: _by_file(calls) for name, calls in tools.items()},
    )


def _is_a_constructor(call: Call) -> bool:
    return bool(call.closure and call.closure.function.name in CONSTRUCTORS)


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
