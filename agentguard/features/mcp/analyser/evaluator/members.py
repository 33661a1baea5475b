"""Reading and writing the members of values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PATH
from agentguard.features.mcp.analyser.evaluator import guards
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    HAZARDS,
    MOST_ITEMS,
    PARENTS,
    UNKNOWN,
    Arguments,
    Closure,
    Data,
    Either,
    Foreign,
    Kind,
    Module,
    Obj,
    Parent,
    Seq,
    Shape,
    Taint,
    Value,
    derived,
    either,
    options,
    present,
    settled,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Const

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine

_UNNAMED = "\0"  # starts the key of a field whose name is not known
_SAME_MODULE = ("default", "promises", "posix")  # `fs.promises.readFile` is `fs.readFile` to us
_LONGEST_ALPHABET = 32
NOWHERE = Location("")


def member(machine: Machine, owner: Value, name: str) -> Value:
    if isinstance(owner, Either):
        return either(member(machine, option, name) for option in present(owner))
    if isinstance(owner, Obj):
        return _of_object(machine, owner, name)
    if isinstance(owner, Foreign):
        return _of_library(owner, name)
    if isinstance(owner, Data):
        return _of_data(machine, owner, name)
    if isinstance(owner, Module):
        return exported(machine, owner, name) or UNKNOWN
    if isinstance(owner, Kind):
        return inherited(machine, owner.lineage, owner, name) or (
            Const(owner.definition.name) if name in ("name", "__name__") else UNKNOWN
        )
    if isinstance(owner, Parent):
        return inherited(machine, owner.kind.lineage[1:], owner.this, name) or UNKNOWN
    if isinstance(owner, Closure):
        return _of_function(owner, name)
    return owner if owner == NOTHING or (isinstance(owner, Const) and name == "value") else UNKNOWN  # an enum's


def _of_function(owner: Closure, name: str) -> Value:
    function = owner.function
    if value := owner.frame.attributes.get((function, name)):
        return value
    return {
        "__name__": Const(function.name),
        "__doc__": Const(function.doc),
        "__signature__": NOTHING,
        "fn": owner,
    }.get(name, UNKNOWN)


def _of_object(machine: Machine, owner: Obj, name: str) -> Value:
    if name in owner.fields:
        value = settled(owner.fields[name]) or UNKNOWN
        return changeable(value) if owner.kind else value
    if owner.kind and (found := inherited(machine, owner.kind.lineage, owner, name)):
        return found
    unnamed = [value for key, value in owner.fields.items() if key.startswith(_UNNAMED)]
    if owner.rest:
        return either([*unnamed, member(machine, owner.rest, name)])
    return either([*unnamed, UNKNOWN]) if unnamed or owner.kind or not owner.fields or name == "size" else NOTHING


def _of_library(owner: Foreign, name: str) -> Value:
    if owner.arguments and name in owner.arguments.keywords:
        return owner.arguments.keywords[name]
    if owner.package == "zod" and (part := _of_zod(owner, name)):
        return part
    if name == "sep" and owner.package in ("os", "path"):
        return Const("/")
    return owner if name in _SAME_MODULE and not owner.owner else owner.member(name)


def _of_zod(schema: Foreign, name: str) -> Value:
    """What was put into a schema, where a server reads it back: an object's shape, a literal's value."""
    makers = {"shape": ("object", "strictObject"), "value": ("literal",), "description": ("describe",)}.get(name, ())
    link: Foreign | None = schema
    while link and link.name not in ("extend", "merge", "omit", "pick"):
        if link.arguments and link.name in makers:
            return link.arguments.get(0)
        link = link.owner
    return None


def _of_data(machine: Machine, owner: Data, name: str) -> Value:
    if not owner.taints:
        return UNKNOWN
    shape = owner.shape
    if not shape or (name in ("length", "size") and name not in shape.fields):
        safe = HAZARDS if name in ("length", "size") else [PATH] if name in ("name", "stem", "suffix") else []
        part = derived(owner, safe=safe, is_part=True)
        return part._replace(text=PARENTS) if name == "parents" else part
    taint = owner.taints[0]._replace(source=(*owner.taints[0].source, name))
    if machine.trace:
        machine.trace.read.add(taint.source)
        machine.trace.catches |= bool(machine.catching)
    return argument(machine, taint, shape.fields.get(name) or _inside(shape))


def _inside(shape: Shape) -> Shape:
    return shape.inner or (ANYTHING if shape.fields else shape)


def argument(machine: Machine, taint: Taint, shape: Shape) -> Data:
    """An argument as the handler gets it, once its schema has had its say."""
    is_whole = bool(shape.fields or shape.inner)
    doubt = "" if shape.resolved else "its schema could not be read"
    value = Data((taint._replace(safe=taint.safe if is_whole else taint.safe | shape.safe, doubt=doubt),), shape=shape)
    for check in shape.checks:
        verdict = machine.call(check, Arguments([value._replace(shape=shape._replace(checks=()))], NOWHERE))
        machine.marks = machine.marks.union(*(it.if_true for it in options(verdict) if isinstance(it, Data)))
    return value


def inherited(machine: Machine, lineage: Sequence[Kind], this: Value, name: str) -> Value:
    """A member of a class, bound to `this`, or None."""
    kind = next((kind for kind in lineage if name in kind.fields), None)
    if kind is None:
        return None
    value = settled(kind.fields[name]) or UNKNOWN
    if not isinstance(value, Closure) or value.has_decorator("staticmethod"):
        return value if isinstance(this, Kind) else changeable(value)
    if value.has_decorator("classmethod"):
        this = this.kind if isinstance(this, Obj) else this
    elif isinstance(this, Kind) and kind.frame.module.is_python:
        return value
    bound = value._replace(this=this)
    return machine.call(bound, Arguments([], bound.at)) if name in kind.getters else bound


def exported(machine: Machine, module: Module, name: str) -> Value:
    """A module's member, or None."""
    machine.start(module)
    if module.is_python:
        found = settled(module.frame.variables.get(name)) or machine.modules.submodule(module, name)
        return changeable(found) if found else from_everything(machine, module, name)
    exports = exports_of(machine, module)
    if isinstance(exports, Obj) and name in exports.fields:
        return settled(exports.fields[name])
    if name == "default":
        return exports
    return from_everything(machine, module, name) if isinstance(exports, Obj) else member(machine, exports, name)


def exports_of(machine: Machine, module: Module) -> Value:
    machine.start(module)
    return member(machine, module.frame.variables.get("module"), "exports")


def from_everything(machine: Machine, module: Module, name: str) -> Value:
    sources, module.everything_from = module.everything_from, []  # which ends a cycle of imports
    try:
        return next(filter(None, (exported(machine, it, name) for it in sources if isinstance(it, Module))), None)
    finally:
        module.everything_from = sources


def index(machine: Machine, owner: Value, key: Value) -> Value:
    if (name := string(key)) is not None:
        return member(machine, owner, name)
    if isinstance(owner, Either):
        return either(index(machine, option, key) for option in present(owner))
    if isinstance(owner, Obj | Module):
        if all(string(it) is not None for it in options(key)):
            return either(index(machine, owner, it) for it in options(key))
        if found := entries(machine, owner):
            machine.marks |= guards.passed(key)  # only a key of the table gets anything out of it
        return either([*found.values(), UNKNOWN])
    position = key.value if isinstance(key, Const) and isinstance(key.value, int) else -1
    if isinstance(owner, Seq) and not owner.is_open and 0 <= position < len(owner.items):
        return owner.items[position]
    every = elements(machine, owner)
    return either([*every.items, *[UNKNOWN] * (every.is_open and not every.items)])


def entries(machine: Machine, owner: Value) -> dict[str, Value]:
    """The known members of a record, a module or an argument."""
    if isinstance(owner, Either):
        return {name: value for option in owner.options for name, value in entries(machine, option).items()}
    if isinstance(owner, Module) and not owner.is_python:
        sources, owner.everything_from = owner.everything_from, []
        own = entries(machine, exports_of(machine, owner))
        sources, owner.everything_from = [*sources, *owner.everything_from], []
        found = entries(machine, Either(sources)) | own
        owner.everything_from = sources
        return found
    if isinstance(owner, Data) and owner.shape:
        return {name: member(machine, owner, name) for name in owner.shape.fields}
    fields = dict(owner.fields) if isinstance(owner, Obj | Kind) else {}
    return {name: settled(value) or UNKNOWN for name, value in fields.items()}


def key_value(name: str) -> Value:
    return UNKNOWN if name.startswith(_UNNAMED) else Const(name)


def elements(machine: Machine, value: Value) -> Seq:
    """What a loop over the value would see."""
    if isinstance(value, Seq):
        return Seq(value.items, value.is_open)
    if isinstance(value, Either):
        result = Seq()
        for option in present(value):
            extend(result, elements(machine, option))
        return Seq({id(item): item for item in result.items}.values(), result.is_open)
    if isinstance(value, Obj) and not value.kind:
        pairs = entries(machine, value).items()
        is_python = value.at.path.endswith(".py")  # a dict gives its keys, and a Map its entries
        return Seq((key_value(it) if is_python else Seq([key_value(it), item]) for it, item in pairs), bool(value.rest))
    if (text := string(value)) and len(text) <= _LONGEST_ALPHABET:
        return Seq(map(Const, text))
    if isinstance(value, Kind):
        return Seq(it for it in entries(machine, value).values() if isinstance(it, Const))
    if isinstance(value, Data) and value.taints:
        item = argument(machine, value.taints[0], _inside(value.shape)) if value.shape else derived(value)
        return Seq([item], is_open=True)
    return Seq(is_open=value != NOTHING)


def extend(target: Seq, more: Seq) -> None:
    target.is_open |= more.is_open or len(target.items) + len(more.items) > MOST_ITEMS
    target.items = (target.items + more.items)[:MOST_ITEMS]


def absorb(machine: Machine, record: Obj, value: Value) -> None:
    """Spread a value into a record."""
    for option in present(value):
        if isinstance(option, Obj | Module):
            record.fields.update(entries(machine, option))
            record.rest = (option.rest if isinstance(option, Obj) else None) or record.rest
        elif not isinstance(option, Const):
            record.rest = either([record.rest, option]) if record.rest else option
            if isinstance(option, Data) and option.shape:
                record.fields.update(entries(machine, option))


def store(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    name = string(key)
    for option in options(owner):
        if isinstance(option, Obj | Kind):
            field = name if name is not None else f"{_UNNAMED}{min(len(option.fields), MOST_ITEMS)}"
            option.fields[field] = overwritten(option.fields.get(field), value)
        elif isinstance(option, Module) and option.is_python and name:
            option.frame.variables[name] = overwritten(option.frame.variables.get(name), value)
        elif isinstance(option, Closure) and name:
            option.frame.attributes[option.function, name] = value
        elif isinstance(option, Seq):
            extend(option, Seq([value], is_open=True))
        elif (
            isinstance(option, Data) and option.taints and name and taints_of(value)
        ):  # `args.name = quoted(args.name)`
            safe = frozenset.intersection(*(taint.safe for taint in taints_of(value)))
            machine.marks |= guards.passed(member(machine, option, name), safe)


def note_kept(machine: Machine, *values: Value) -> None:
    """At start-up, something that is put into a list or a table may be a tool on its way to the server."""
    if not machine.trace:
        machine.effects += any(isinstance(it, Obj | Closure | Kind) for it in values)


def overwritten(old: Value, new: Value) -> Value:
    """What shared state holds after a write that may not happen. A constant does not push out what was there."""
    if old is None or old == NOTHING or not isinstance(new, Const):
        return new
    return either([settled(old) or UNKNOWN, new])


def changeable(value: Value) -> Value:
    """A setting as another function sees it. Code that was never reached may have switched it on or off."""
    is_switch = isinstance(value, Const) and (isinstance(value.value, bool) or not value.value)
    return Either([value, UNKNOWN]) if is_switch else value
