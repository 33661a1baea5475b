"""What is kept of one analysis."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import dependencies, discovery
from agentguard.features.mcp.analyser.model import Gap, Server
from agentguard.features.mcp.analyser.uses import Uses, joined, overlap
from agentguard.git.snapshot import SYMLINK
from agentguard.git.stored import StoredSnapshot

Moves = Mapping[str, Mapping[int, int]]  # in each edited file, where the unchanged lines now are


class Footing(NamedTuple):
    """What start-up declared for a tool, as digests."""

    shapes: frozenset[str]
    handlers: frozenset[str]


class Record(NamedTuple):
    servers: Sequence[Server]
    gaps: Sequence[Gap]
    sources: Sequence[str]  # the package's own
    inputs: Mapping[str, str]  # the version of each file that was consulted; empty for one that was not there
    reached: frozenset[str]  # the files that were started or imported
    sought: frozenset[str]  # where an import found no file, without the suffix
    variables: Mapping[str, Mapping[str, str]]  # for each module that start-up ran, the digests of what it left there
    imports: Mapping[str, frozenset[str]]  # what each module that loads with a stdio server imports
    silent: frozenset[str]  # those of them that might have printed as they started, and did not
    silent_uses: Uses
    bodies: Mapping[str, Mapping[int, int]]  # where the functions' bodies lie in each Python file
    set_up: Uses  # by start-up, and by all else that is run again in every analysis
    shared: Uses  # by later work that may have changed what any tool finds
    tools: Mapping[str, Uses]  # for the tools whose behaviour still holds
    footings: Mapping[str, Footing]
    is_out_of_steps: bool  # so some tools had no turn


def version(files: StoredSnapshot, path: str) -> str:
    """A blob's id. Of a package.json, only what the analyser reads in it, so that a release changes nothing."""
    entry = files.entry(path)
    if entry and entry.mode == SYMLINK:
        entry = files.entry(files.resolve(path) or "")
    if not entry:
        return ""
    if not path.endswith(dependencies.MANIFEST):
        return entry.object_id
    manifest = discovery.content(files, path)
    facts = [dependencies.requirement(manifest, key) for key in ("name", *dependencies.VERSIONED)]
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def without(record: Record, changed: Uses) -> Record:
    """What still holds of the tools and the silent modules."""
    tools = {name: uses for name, uses in record.tools.items() if not overlap(changed, uses)}
    if overlap(changed, record.silent_uses):
        return record._replace(tools=tools, silent=frozenset(), silent_uses={})
    return record._replace(tools=tools)


def relocated(record: Record, moves: Moves) -> Record:
    def moved(value: Any) -> Any:
        if type(value) is Location:
            lines = moves.get(value.path)
            return Location(value.path, lines.get(value.line, value.line)) if lines else value
        if not isinstance(value, (list, tuple)):
            return value
        return getattr(value, "_make", list)(map(moved, value))

    def moved_uses(uses: Uses) -> Uses:
        edited = {
            path: frozenset(moves[path].get(use, use) if isinstance(use, int) else use for use in uses[path])
            for path in moves
            if path in uses
        }
        return {**uses, **edited} if edited else uses

    if not moves:
        return record
    return record._replace(
        servers=moved(record.servers),
        silent_uses=moved_uses(record.silent_uses),
        set_up=moved_uses(record.set_up),
        shared=moved_uses(record.shared),
        tools={name: moved_uses(uses) for name, uses in record.tools.items()},
    )


def merged(kept: Record, fresh: Record) -> Record:
    """An analysis that left some work alone, with what the earlier one read for that work."""
    read = {path for server in kept.servers for path in server.files if kept.inputs.get(path)}
    gaps = [gap for server in kept.servers for gap in server.gaps]
    servers = [
        server._replace(
            files=sorted({*server.files, *filter(server.is_written_like, read)}),
            gaps=list(dict.fromkeys([*server.gaps, *gaps])),
        )
        for server in fresh.servers
    ]
    return fresh._replace(
        servers=servers,
        inputs={**kept.inputs, **fresh.inputs},
        reached=kept.reached | fresh.reached,
        sought=kept.sought | fresh.sought,
        shared=joined(kept.shared, fresh.shared),
    )
