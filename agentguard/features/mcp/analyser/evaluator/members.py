"""Reading the members of values."""

from collections.abc import Sequence

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PATH, PROGRAM
from agentguard.features.mcp.analyser.evaluator import sanitizers
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    HAZARDS,
    MOST_ITEMS,
    PARENTS,
    UNKNOWN,
    Arguments,
    ClassValue,
    Closure,
    Either,
    External,
    Module,
    Obj,
    Seq,
    Shape,
    Super,
    Symbolic,
    Taint,
    Value,
    derived,
    either,
    forced,
    loaded,
    options,
    present,
    retainted,
    string,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import verdict_of
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const
from agentguard.features.mcp.analyser.uses import ALL_EXPORTS, ALL_IMPORTS, EXPORT

UNNAMED = "\0"  # starts the key of a field whose name is not known
_SAME_MODULE = ("default", "promises", "posix")  # `fs.promises.readFile` is `fs.readFile` to us
_LONGEST_ALPHABET = 32
_HARMLESS_PARTS = {"length": HAZARDS, "size": HAZARDS, **dict.fromkeys(("name", "stem", "suffix"), frozenset({PATH}))}
NOWHERE = Location("")


def member(machine: Machine, owner: Value, name: str) -> Value:
    if isinstance(owner, Either):
        return either(member(machine, option, name) for option in present(owner))
    if isinstance(owner, Obj):
        return _of_object(machine, owner, name)
    if isinstance(owner, External):
        return _of_library(owner, name)
    if isinstance(owner, Symbolic):
        return _of_data(machine, owner, name)
    if isinstance(owner, Module):
        return exported(machine, owner, name) or UNKNOWN
    if isinstance(owner, ClassValue):
        return inherited(machine, owner.mro, owner, name) or (
            Const(owner.definition.name) if name in ("name", "__name__") else UNKNOWN
        )
    if isinstance(owner, Super):
        return inherited(machine, owner.cls.mro[1:], owner.this, name) or UNKNOWN
    if isinstance(owner, Closure):
        return _of_function(owner, name)
    if isinstance(owner, Seq) and name in ("length", "size"):
        return verdict_of(owner)
    return owner if owner == NOTHING or (isinstance(owner, Const) and name == "value") else UNKNOWN  # an enum's


def _of_function(owner: Closure, name: str) -> Value:
    function = owner.function
    if value := owner.frame.attributes.get((function, name)):
        return loaded(value)
    built_in: dict[str, Value] = {
        "__name__": Const(function.name),
        "__doc__": Const(function.doc),
        "__signature__": NOTHING,
        "fn": owner,
        "constructor": External("Function", "Function", "Function"),
    }
    return built_in.get(name, UNKNOWN)


def _of_object(machine: Machine, owner: Obj, name: str) -> Value:
    if owner.cls:
        machine.note_member(owner, name)
    if name in owner.fields:
        value = loaded(owner.fields[name])
        return widened(value) if owner.cls else value
    if owner.cls and (found := inherited(machine, owner.cls.mro, owner, name)):
        return found
    unnamed = [loaded(value) for key, value in owner.fields.items() if key.startswith(UNNAMED)]
    if owner.rest:
        return either([*unnamed, member(machine, owner.rest, name)])
    return either([*unnamed, UNKNOWN]) if unnamed or owner.cls or not owner.fields or name == "size" else NOTHING


def _of_library(owner: External, name: str) -> Value:
    if owner.arguments and name in owner.arguments.keywords:
        return owner.arguments.keywords[name]
    if owner.package == "zod" and (part := _of_zod(owner, name)):
        return part
    if name == "sep" and owner.package in ("os", "path"):
        return Const("/")
    return owner if name in _SAME_MODULE and not owner.owner else owner.member(name)


def _of_zod(schema: External, name: str) -> Value | None:
    """What was put into a schema, where a server reads it back: an object's shape, a literal's value."""
    makers = {"shape": ("object", "strictObject"), "value": ("literal",), "description": ("describe",)}.get(name, ())
    link: External | None = schema
    while link and link.name not in ("extend", "merge", "omit", "pick"):
        if link.arguments and link.name in makers:
            return link.arguments.get(0)
        link = link.owner
    return None


def _of_data(machine: Machine, owner: Symbolic, name: str) -> Value:
    if not owner.taints:
        return UNKNOWN
    shape = owner.shape
    if not shape or (name in ("length", "size") and name not in shape.fields):
        part = derived(owner, safe=_HARMLESS_PARTS.get(name, ()), is_part=True)
        return part._replace(text=PARENTS) if name == "parents" else part
    taint = owner.taints[0]._replace(source=(*owner.taints[0].source, name))
    if machine.trace:
        machine.trace.read.add(taint.source)
        machine.trace.catches |= bool(machine.catching)
    return argument(machine, taint, shape.fields.get(name) or _inside(shape))


def _inside(shape: Shape) -> Shape:
    return shape.inner or (ANYTHING if shape.fields else shape)


def argument(machine: Machine, taint: Taint, shape: Shape) -> Symbolic:
    """An argument as the handler gets it, once its schema has had its say."""
    is_whole = bool(shape.fields or shape.inner)
    doubt = "" if shape.resolved else "its schema could not be read"
    value = Symbolic(
        (taint._replace(safe=taint.safe if is_whole else taint.safe | shape.safe, doubt=doubt),), shape=shape
    )
    for check in shape.checks:
        verdict = machine.call(check, Arguments([value._replace(shape=shape._replace(checks=()))], NOWHERE))
        for option in options(verdict):
            if isinstance(option, Symbolic):
                machine.assume(option.if_true)
    return value


def inherited(machine: Machine, mro: Sequence[ClassValue], this: Value, name: str) -> Value | None:
    """A member of a class, bound to `this`, or None."""
    if mro:
        machine.note_member(mro[0], name)
    cls = next((cls for cls in mro if name in cls.fields), None)
    if cls is None:
        return None
    value = loaded(cls.fields[name])
    if not isinstance(value, Closure) or value.has_decorator("staticmethod"):
        return value if isinstance(this, ClassValue) else widened(value)
    if value.has_decorator("classmethod"):
        this = (this.cls or this) if isinstance(this, Obj) else this
    elif isinstance(this, ClassValue) and cls.frame.module.is_python:
        return value
    bound = value._replace(this=this)
    return machine.call(bound, Arguments([], bound.at)) if name in cls.getters else bound


def exported(machine: Machine, module: Module, name: str) -> Value | None:
    """A module's member, or None."""
    machine.start(module)
    machine.note_read(module, name if module.is_python else EXPORT + name)
    if module.is_python:
        found = forced(module.frame.variables.get(name)) or machine.modules.submodule(module, name)
        return widened(found) if found else from_star_imports(machine, module, name)
    exports = _exports_of(machine, module)
    if isinstance(exports, Obj) and name in exports.fields:
        return forced(exports.fields[name])
    if isinstance(exports, Obj) and name != "default":
        return from_star_imports(machine, module, name)
    whole = all_exports_of(machine, module)
    return whole if name == "default" else member(machine, whole, name)


def all_exports_of(machine: Machine, module: Module) -> Value:
    machine.note_read(module, ALL_EXPORTS)
    machine.note_read(module, ALL_IMPORTS)
    return _exports_of(machine, module)


def _exports_of(machine: Machine, module: Module) -> Value:
    machine.start(module)
    return member(machine, loaded(module.frame.variables.get("module")), "exports")


def from_star_imports(machine: Machine, module: Module, name: str) -> Value | None:
    machine.note_read(module, ALL_IMPORTS)
    if not module.star_imports:
        return None
    sources, module.star_imports = module.star_imports, []  # which ends a cycle of imports
    try:
        return next(
            filter(None, (exported(machine, source, name) for source in sources if isinstance(source, Module))), None
        )
    finally:
        module.star_imports = sources


def index(machine: Machine, owner: Value, key: Value) -> Value:
    if (name := string(key)) is not None:
        return member(machine, owner, name)
    if isinstance(owner, Either):
        return either(index(machine, option, key) for option in present(owner))
    if isinstance(owner, (Obj, Module)):
        if all(string(option) is not None for option in options(key)):
            return either(index(machine, owner, option) for option in options(key))
        found, is_a_key = entries(machine, owner), sanitizers.passed(key)
        if found:
            machine.assume(is_a_key)  # only a key of the table gets anything out of it
        return either([*found.values(), Symbolic(if_true=is_a_key)])
    position = key.value if isinstance(key, Const) and isinstance(key.value, int) else -1
    if isinstance(owner, Seq) and position == 0 and (owner.is_open or owner.has_unknown_start):
        return any_as_first(owner)
    if isinstance(owner, Seq) and not owner.is_open and 0 <= position < len(owner.items):
        return owner.items[position]
    every = elements(machine, owner)
    if every.is_open and not every.items:
        return Symbolic(if_true=sanitizers.passed(key))  # a table that is loaded at run time
    return either(every.items)


def any_as_first(items: Seq) -> Value:
    """Any item of a list, where the first is asked for. Only one that is surely the first can name a program."""

    def no_program(taint: Taint) -> Taint:
        return taint._replace(safe=taint.safe | {PROGRAM})

    first = [] if items.has_unknown_start else items.items[:1]
    others = (retainted(item, no_program) for item in items.items[len(first) :])
    return either([*first, *others]) if items.items else UNKNOWN


def entries(machine: Machine, owner: Value) -> dict[str, Value]:
    """The known members of a record, a module or an argument."""
    if isinstance(owner, Either):
        return {name: value for option in owner.options for name, value in entries(machine, option).items()}
    if isinstance(owner, Module) and not owner.is_python:
        sources, owner.star_imports = owner.star_imports, []
        own = entries(machine, all_exports_of(machine, owner))
        sources, owner.star_imports = [*sources, *owner.star_imports], []
        found = entries(machine, Either(sources)) | own
        owner.star_imports = sources
        return found
    if isinstance(owner, Symbolic) and owner.shape:
        return {name: member(machine, owner, name) for name in owner.shape.fields}
    if not isinstance(owner, (Obj, ClassValue)):
        return {}
    machine.note_member(owner)
    return {name: loaded(value) for name, value in dict(owner.fields).items()}


def key_value(name: str) -> Value:
    return UNKNOWN if name.startswith(UNNAMED) else Const(name)


def elements(machine: Machine, value: Value) -> Seq:
    """What a loop over the value would see."""
    if isinstance(value, Seq):
        copy = Seq(value.items, value.is_open)
        copy.has_unknown_start = value.has_unknown_start
        return copy
    if isinstance(value, Either):
        result = Seq()
        for option in present(value):
            extend(result, elements(machine, option))
        result.items = list({id(item): item for item in result.items}.values())
        return result
    if isinstance(value, Obj) and not value.cls:
        pairs = entries(machine, value).items()
        is_python = value.at.path.endswith(".py")  # a dict gives its keys, and a Map its entries
        return Seq(
            (key_value(key) if is_python else Seq([key_value(key), item]) for key, item in pairs), bool(value.rest)
        )
    if (text := string(value)) and len(text) <= _LONGEST_ALPHABET:
        return Seq(map(Const, text))
    if isinstance(value, ClassValue):
        return Seq(member for member in entries(machine, value).values() if isinstance(member, Const))
    if isinstance(value, Symbolic) and value.taints:
        item = argument(machine, value.taints[0], _inside(value.shape)) if value.shape else derived(value)
        return Seq([item], is_open=True)
    return Seq(is_open=value != NOTHING)


def extend(target: Seq, more: Seq) -> None:
    if not target.items:
        target.has_unknown_start |= more.has_unknown_start or (more.is_open and not more.items)
    target.is_open |= more.is_open or len(target.items) + len(more.items) > MOST_ITEMS
    target.items = (target.items + more.items)[:MOST_ITEMS]


def widened(value: Value) -> Value:
    """A setting as another function sees it. Code that was never reached may have switched it on or off."""
    is_switch = isinstance(value, Const) and (isinstance(value.value, bool) or not value.value)
    return Either([value, UNKNOWN]) if is_switch else value
