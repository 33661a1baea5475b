"""The methods of lists, sets, dicts and maps, under their names in both languages."""

from collections.abc import Callable

from agentguard.features.mcp.analyser import SHELL
from agentguard.features.mcp.analyser.evaluator import members, operators, sanitizers, verdicts, writes
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    HOLE,
    UNKNOWN,
    Arguments,
    External,
    Obj,
    Seq,
    Symbolic,
    Value,
    concatenated,
    derived,
    either,
    options,
    string,
    taints_of,
    worth_visiting,
)
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

Method = Callable[[Machine, Value, Arguments], Value]


def _visits(machine: Machine, receiver: Value, arguments: Arguments) -> list[tuple[Value, Value]]:
    """Each item with the callback's answer. An empty list may be filled elsewhere, so the callback still runs."""
    if isinstance(receiver, Obj):  # a Map's forEach
        given = [(value, members.key_value(key)) for key, value in members.entries(machine, receiver).items()]
    else:
        given = [(item, UNKNOWN) for item in members.elements(machine, receiver).items]
    callback = arguments.get(0)
    return [(pair[0], machine.call(callback, arguments.of(*pair))) for pair in given or [(UNKNOWN, UNKNOWN)]]


def _map(machine: Machine, receiver: Value, arguments: Arguments) -> Seq:
    source = members.elements(machine, receiver)
    answers = [answer for _, answer in _visits(machine, receiver, arguments)]
    return Seq(answers if source.items else [], source.is_open)


def flattened(machine: Machine, receiver: Value) -> Seq:
    source = members.elements(machine, receiver)
    result = Seq(is_open=source.is_open)
    for item in (option for value in source.items for option in options(value)):
        members.extend(result, item if isinstance(item, Seq) else Seq([item]))
    return result


def _filter(machine: Machine, receiver: Value, arguments: Arguments) -> Seq:
    source = members.elements(machine, receiver)
    kept = Seq(is_open=source.is_open)
    for item, answer in _visits(machine, receiver, arguments):
        if sanitizers.sifted(machine, answer, kept) and source.items:
            kept.items.append(item)
    kept.is_changed = kept.has_unknown_start = True
    return kept


def _find(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    source = members.elements(machine, receiver)
    source.items = worth_visiting(source.items)
    for item in source.items:
        if (holds := verdicts.truth(machine.call(arguments.get(0), arguments.of(item, UNKNOWN)))) is not False:
            if holds:
                return item
            break
    kept = _filter(machine, source, arguments)
    is_certain = len(kept.items) == 1 and not (kept.is_open or kept.if_empty)
    return either(kept.items if is_certain else [*kept.items, verdicts.verdict_of(kept)])


def _reduce(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    total = arguments.get(1)
    for item in members.elements(machine, receiver).items:
        total = machine.call(arguments.get(0), arguments.of(total, item, UNKNOWN))
    return total


def _add(machine: Machine, receiver: Value, more: Seq) -> Value:
    if isinstance(receiver, Seq):
        members.extend(receiver, more)
        receiver.is_changed = True
        writes.note_kept(machine, receiver, *more.items)
    return UNKNOWN


def _insert(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    if isinstance(receiver, Seq):
        receiver.has_unknown_start = True  # the new items are kept at the end
    return _add(machine, receiver, Seq(arguments.positional))


def joined(machine: Machine, items: Value, separator: Value) -> Value:
    source = members.elements(machine, items)
    if source.is_open or source.is_changed:
        is_quoting = string(separator) in sanitizers.ESCAPED_QUOTES  # between the pieces of `split("'")`
        return Symbolic(derived(source, separator, safe=[SHELL] * is_quoting).taints, HOLE)
    return concatenated([part for item in source.items for part in (separator, item)][1:])


def _get(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    if isinstance(arguments.get(0), Const):
        machine.note_dispatch()
    guards, found = machine.guards, members.index(machine, receiver, arguments.get(0))
    if len(arguments.positional) < 2:
        return found
    sanitizers.fell_back(machine, found, arguments.get(1), guards)
    is_sure = all(option != NOTHING and not isinstance(option, Symbolic) for option in options(found))
    return found if is_sure else either([*(option for option in options(found) if option != NOTHING), arguments.get(1)])


def _set(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    writes.store(machine, receiver, arguments.get(0), arguments.get(1))
    writes.note_kept(machine, receiver, arguments.get(1))
    return arguments.get(1)


def update(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    for value in (*arguments.positional, Obj(dict(arguments.keywords), arguments.at, rest=arguments.rest)):
        if isinstance(receiver, Obj):
            writes.absorb(machine, receiver, value)
            machine.note_write(receiver)
        else:
            _add(machine, receiver, members.elements(machine, value))
    return receiver


def view(machine: Machine, owner: Value, part: str) -> Seq:
    """The keys, values or entries of a record."""
    if isinstance(owner, Seq):
        return Seq([Seq([UNKNOWN, item]) if part == "entries" else item for item in owner.items], owner.is_open)
    pairs = [(members.key_value(key), value) for key, value in members.entries(machine, owner).items()]
    if not pairs and taints_of(owner):
        pairs = [(item, item) for item in members.elements(machine, owner).items]
    is_open = any(
        isinstance(option, (Symbolic, External)) or (isinstance(option, Obj) and option.rest)
        for option in options(owner)
    )
    if part == "entries":
        return Seq(map(Seq, pairs), is_open)
    return Seq((key if part == "keys" else value for key, value in pairs), is_open)


def mapping(machine: Machine, arguments: Arguments) -> Obj:
    """`dict(...)`, `new Map(...)` and `Object.fromEntries(...)`."""
    result, source = Obj({}, arguments.at), arguments.get(0)
    result.maker = machine.maker
    if isinstance(source, Seq):
        for pair in source.items:
            writes.store(machine, result, *(members.index(machine, pair, Const(place)) for place in (0, 1)))
        result.rest = UNKNOWN if source.is_open else None
        arguments = arguments._replace(positional=[])
    update(machine, result, arguments)
    return result


def _copy(machine: Machine, receiver: Value, arguments: Arguments) -> Value:
    if isinstance(receiver, Obj):
        return mapping(machine, arguments.of(receiver))
    return receiver if isinstance(receiver, Symbolic) else members.elements(machine, receiver)


_BY_NAMES: dict[str, Method] = {
    "map forEach": _map,
    "flatMap": lambda machine, receiver, arguments: flattened(machine, _map(machine, receiver, arguments)),
    "flat": lambda machine, receiver, arguments: flattened(machine, receiver),
    "concat": lambda machine, receiver, arguments: flattened(machine, Seq([receiver, *arguments.positional])),
    "filter": _filter,
    "find findLast findIndex": _find,
    "some every": lambda machine, receiver, arguments: verdicts.verdict_of(
        either(answer for _, answer in _visits(machine, receiver, arguments))
    ),
    "reduce": _reduce,
    "unshift insert": _insert,
    "push append add": lambda machine, receiver, arguments: _add(machine, receiver, Seq(arguments.positional)),
    "extend update": update,
    "join": lambda machine, receiver, arguments: joined(machine, receiver, arguments.get(0)),
    "includes has": lambda machine, receiver, arguments: operators.contains(machine, receiver, arguments.get(0)),
    "hasOwnProperty": lambda machine, receiver, arguments: operators.contains(machine, receiver, arguments.get(0)),
    "indexOf lastIndexOf index": lambda machine, receiver, arguments: sanitizers.looked_for(
        machine, receiver, arguments.get(0)
    ),
    "get pop": _get,
    "at": lambda machine, receiver, arguments: members.index(machine, receiver, UNKNOWN),
    "shift": lambda machine, receiver, arguments: members.any_as_first(members.elements(machine, receiver)),
    "issubset issuperset difference intersection isdisjoint": lambda machine, receiver, arguments: (
        sanitizers.compared_as_sets(machine, receiver, arguments.get(0))
    ),
    "set setdefault": _set,
    "keys": lambda machine, receiver, arguments: view(machine, receiver, "keys"),
    "values": lambda machine, receiver, arguments: view(machine, receiver, "values"),
    "entries items": lambda machine, receiver, arguments: view(machine, receiver, "entries"),
    "slice sort toSorted reverse copy model_dump dict": _copy,
}
METHODS = {name: method for names, method in _BY_NAMES.items() for name in names.split()}
