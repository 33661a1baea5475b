"""Writing to records, lists and modules. Both sides of a branch share them, so a write may not have happened."""

from collections.abc import Sequence

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import members, sanitizers
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    MOST_ITEMS,
    ClassValue,
    Closure,
    Deferred,
    Frame,
    Guard,
    Module,
    Obj,
    Seq,
    Stored,
    Symbolic,
    Value,
    either,
    loaded,
    options,
    present,
    sanitized,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const


def absorb(machine: Machine, record: Obj, value: Value) -> None:
    """Spread a value into a record."""
    for option in present(value):
        if isinstance(option, (Obj, Module)):
            record.fields.update(members.entries(machine, option))
            record.rest = (option.rest if isinstance(option, Obj) else None) or record.rest
        elif not isinstance(option, Const):
            record.rest = either([record.rest, option]) if record.rest else option
            if isinstance(option, Symbolic) and option.shape:
                record.fields.update(members.entries(machine, option))


def remainder(machine: Machine, value: Value, taken: Sequence[Value], frame: Frame) -> Value:
    """The `rest` of `{ a, ...rest } = value`, or of `[a, ...rest] = value`."""
    if isinstance(value, Seq) and not (value.is_open or value.is_changed):
        return Seq(value.items[len(taken) :])
    is_a_record = type(value) is Obj and not value.cls
    if not (is_a_record or (isinstance(value, Symbolic) and value.shape and value.shape.fields)):
        return value
    record = Obj({}, value.at if isinstance(value, Obj) else Location(frame.module.path))
    record.maker = machine.maker
    absorb(machine, record, value)
    for name in filter(None, map(string, taken)):
        record.fields.pop(name, None)
    return record


def store(machine: Machine, owner: Value, key: Value, value: Stored) -> None:
    name = string(key)
    for option in options(owner):
        if isinstance(option, (Obj, ClassValue)):
            field = name if name is not None else f"{members.UNNAMED}{min(len(option.fields), MOST_ITEMS)}"
            option.fields[field] = overwritten(option.fields.get(field), value)
        elif isinstance(option, Module) and option.is_python and name:
            option.frame.variables[name] = overwritten(option.frame.variables.get(name), value)
            option.frame.stores += 1
        elif isinstance(option, Closure) and name:
            option.frame.attributes[option.function, name] = value
        elif isinstance(option, Seq):
            _store_item(option, loaded(value))
        elif isinstance(option, Symbolic) and option.taints and name and taints_of(value):
            # `args.name = quoted(args.name)`
            safe = frozenset.intersection(*(taint.safe for taint in taints_of(value)))
            machine.assume(sanitizers.passed(members.member(machine, option, name), safe))


def _store_item(items: Seq, value: Value) -> None:
    """The old item stays among the others. After `words[i] = quoted(words[i])` it counts as quoted too."""
    whole = (taint for taint in taints_of(value) if not taint.is_part)
    if cleaned := frozenset(Guard(taint.source, hazard) for taint in whole for hazard in taint.safe):
        items.items = [sanitized(item, cleaned) for item in items.items]
    members.extend(items, Seq([value], is_open=True))


def note_kept(machine: Machine, holder: Value, *values: Value) -> None:
    """At start-up, something that is put into a list or a table may be a tool on its way to the server."""
    for option in options(holder):
        machine.note_write(option)
    if not machine.trace and any(map(_may_be_a_tool, values)):
        machine.note_effect()


def _may_be_a_tool(value: Value) -> bool:
    if not isinstance(value, Obj):
        return isinstance(value, (Closure, ClassValue))
    if value.cls or "description" in value.fields:
        return True
    parts = (option for field in value.fields.values() if not isinstance(field, Deferred) for option in options(field))
    return any(isinstance(part, (Closure, ClassValue)) for part in parts)


def overwritten(old: Stored | None, new: Stored) -> Stored:
    """What shared state holds after a write that may not happen. A constant does not push out what was there."""
    if old is None or old == NOTHING or not isinstance(new, Const):
        return new
    return either([loaded(old), new])
