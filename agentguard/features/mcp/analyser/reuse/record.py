"""What is kept of one analysis."""

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import dependencies, discovery, model
from agentguard.features.mcp.analyser.model import Gap, Server
from agentguard.git.stored import StoredSnapshot

Calls = Mapping[str, Sequence[int]]  # in each file, the first lines of the functions that were called
Reads = Mapping[str, Sequence[str]]  # in each file, the module's variables that were read
Moves = Mapping[str, Mapping[int, int]]
Item = TypeVar("Item", int, str)


class Footing(NamedTuple):
    """What a tool's run was given by start-up, as digests."""

    shapes: Sequence[str]
    handlers: Sequence[str]
    reads: Reads
    state: str  # of the values that it read


class Record(NamedTuple):
    servers: Sequence[Server]
    gaps: Sequence[Gap]
    sources: Sequence[str]  # the package's own
    inputs: Mapping[str, str]  # the version of each file that was consulted; empty for one that was not there
    reached: Sequence[str]  # the files that were started or imported
    sought: Sequence[str]  # where an import found no file, without the suffix
    started: Sequence[str]  # the files that start-up ran
    start_up: Calls
    shared: Calls  # the later ones that any tool may rest on
    shared_reads: Reads  # by those that are constructors
    shared_state: str
    tools: Mapping[str, Calls]
    footings: Mapping[str, Footing]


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
    start_up, shared = moved_calls(record.start_up), moved_calls(record.shared)
    return record._replace(servers=moved(record.servers), start_up=start_up, shared=shared, tools=tools)


def merged(kept: Record, fresh: Record) -> Record:
    """An analysis that left some tools alone, with what the earlier one read and called for those."""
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
        shared=joined(kept.shared, fresh.shared),
    )


def joined(one: Mapping[str, Sequence[Item]], other: Mapping[str, Sequence[Item]]) -> dict[str, Sequence[Item]]:
    both = dict(one)
    for path, items in other.items():
        both[path] = sorted(set(items).union(one.get(path, ())))
    return both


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
    numbers: dict[tuple[str, tuple[object, ...]], int] = {}

    def numbered(by_file: Calls | Reads) -> list[int]:
        """Most tools call and read the same things in a file, so each such list is written once."""
        return [numbers.setdefault((path, tuple(items)), len(numbers)) for path, items in by_file.items()]

    rest = record._asdict() | {
        "servers": _tagged(record.servers),
        "gaps": _tagged(record.gaps),
        "tools": {tool: numbered(calls) for tool, calls in record.tools.items()},
        "footings": {
            tool: footing._asdict() | {"reads": numbered(footing.reads)} for tool, footing in record.footings.items()
        },
    }
    head = rest.pop("sources"), rest.pop("inputs")
    return "\n".join(json.dumps(part, separators=(",", ":")) for part in (head, (list(numbers), rest)))


def head_of(text: str) -> tuple[list[str], dict[str, str]]:
    """The sources and the inputs of a serialised record."""
    sources, inputs = json.loads(text.partition("\n")[0])
    return sources, inputs


def parsed(text: str) -> Record:
    lists, rest = json.loads(text.partition("\n")[2], object_hook=_untagged)

    def by_file(numbers: list[int]) -> dict[str, Any]:
        return dict(lists[number] for number in numbers)

    rest["sources"], rest["inputs"] = head_of(text)
    rest["tools"] = {tool: by_file(numbers) for tool, numbers in rest["tools"].items()}
    rest["footings"] = {
        tool: Footing(**fields | {"reads": by_file(fields["reads"])}) for tool, fields in rest["footings"].items()
    }
    return Record(**rest)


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
