"""What is kept of one analysis."""

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import dependencies, discovery, model
from agentguard.features.mcp.analyser.model import Gap, Server
from agentguard.git.stored import StoredSnapshot

Calls = Mapping[str, Sequence[int]]  # in each file, the first lines of the functions that were called
Moves = Mapping[str, Mapping[int, int]]


class Record(NamedTuple):
    servers: Sequence[Server]
    gaps: Sequence[Gap]
    sources: Sequence[str]  # the package's own
    inputs: Mapping[str, str]  # the version of each file that was consulted; empty for one that was not there
    reached: Sequence[str]  # the files that were started or imported
    sought: Sequence[str]  # where an import found no file, without the suffix
    shared: Calls  # those that any tool may rest on
    tools: Mapping[str, Calls]


_MODELS = tuple(value for value in vars(model).values() if hasattr(value, "_fields"))
_BY_NAME = {kind.__name__: kind for kind in _MODELS}
_TAG = "\0"  # no path or name is this


def version(files: StoredSnapshot, path: str) -> str:
    """A blob's id. Of a package.json, only what the analyser reads in it, so that a release changes nothing."""
    real = files.resolve(path) if files.mode(path) else None
    if not (entry := files.entry(real) if real else None):
        return ""
    if not path.endswith(dependencies.MANIFEST):
        return entry.object_id
    manifest = discovery.content(files, path)
    facts = [dependencies.requirement(manifest, key) for key in ("name", *dependencies.VERSIONED)]
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def relocated(record: Record, moves: Moves) -> Record:
    def moved(value: Any) -> Any:
        if isinstance(value, Location):
            return Location(value.path, moves.get(value.path, {}).get(value.line, value.line))
        if isinstance(value, list | tuple):
            return type(value)(*map(moved, value)) if isinstance(value, _MODELS) else list(map(moved, value))
        return value

    def moved_calls(calls: Calls) -> Calls:
        edited = {path: [moves[path].get(line, line) for line in calls[path]] for path in moves if path in calls}
        return {**calls, **edited}

    tools = {name: moved_calls(calls) for name, calls in record.tools.items()}
    return record._replace(servers=moved(record.servers), shared=moved_calls(record.shared), tools=tools)


def merged(kept: Record, fresh: Record) -> Record:
    """An analysis that left some tools alone, with what the earlier one read and called for those."""
    names = {tool.name for server in fresh.servers for tool in server.tools}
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
        reached=sorted({*kept.reached, *fresh.reached}),
        sought=sorted({*kept.sought, *fresh.sought}),
        shared=_joined(kept.shared, fresh.shared),
        tools={name: _joined(kept.tools.get(name, {}), fresh.tools.get(name, {})) for name in sorted(names)},
    )


def _joined(one: Calls, other: Calls) -> Calls:
    return {**one, **{path: sorted({*one.get(path, ()), *lines}) for path, lines in other.items()}}


def strings_in(value: object) -> set[str]:
    found, pending = set(), [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.add(item)
        elif isinstance(item, list | tuple | dict):
            pending += item.items() if isinstance(item, dict) else item
    return found


def serialised(record: Record) -> str:
    """Two lines of JSON. The first is enough to tell whether the record is of use."""
    head = record.sources, record.inputs
    rest = record._replace(servers=_tagged(record.servers), gaps=_tagged(record.gaps), sources=(), inputs={})
    return "\n".join(json.dumps(part, separators=(",", ":")) for part in (head, rest))


def head_of(text: str) -> tuple[list[str], dict[str, str]]:
    """The sources and the inputs of a serialised record."""
    sources, inputs = json.loads(text.partition("\n")[0])
    return sources, inputs


def parsed(text: str) -> Record:
    sources, inputs = head_of(text)
    rest = Record(*json.loads(text.partition("\n")[2], object_hook=_untagged))
    return rest._replace(sources=sources, inputs=inputs)


def _tagged(value: object) -> Any:
    """JSON has no sets and no named tuples, so each becomes an object that says what it was."""
    if isinstance(value, frozenset):
        return {_TAG: ["set", sorted(value)]}
    if isinstance(value, dict):
        return {_TAG: ["dict", list(value.items())]}
    if isinstance(value, list | tuple):
        items = [_tagged(item) for item in value]
        return {_TAG: [type(value).__name__, items]} if isinstance(value, _MODELS) else items
    return value


def _untagged(value: dict[str, Any]) -> object:
    if not isinstance(value.get(_TAG), list):
        return value
    kind, fields = value[_TAG]
    if kind in ("set", "dict"):
        return frozenset(fields) if kind == "set" else dict(fields)
    return _BY_NAME[kind](*fields)
