"""One `Shape` from any way of declaring arguments: zod, JSON Schema, type hints or a pydantic model."""

from collections.abc import Iterator, Mapping, Sequence

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import dependencies
from agentguard.features.mcp.analyser.evaluator import members, sanitizers
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    CLOSED,
    HAZARDS,
    HOLE,
    NO_ITEMS,
    UNKNOWN,
    UNRESOLVED,
    ZOD_ANY_ITEMS,
    ClassValue,
    Closure,
    Either,
    External,
    Frame,
    Guard,
    Obj,
    Seq,
    Shape,
    Symbolic,
    Value,
    either,
    forced,
    loaded,
    options,
    present,
    string,
    text_of,
    words,
)
from agentguard.features.mcp.analyser.model import ITEM_KEYWORDS
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

_DEEPEST = 5
_CLOSED_TYPES = words(
    "number integer int bigint boolean bool float enum nativeEnum literal Literal date datetime null undefined uuid "
    "UUID email ip ipv4 ipv6 "
    "cuid ulid base64url Decimal PositiveInt NonNegativeInt StrictInt StrictBool conint confloat"
)
_OPEN_TYPES = words("string str any Any unknown url dict Dict object Path constr StrictStr AnyUrl")
_LIST_TYPES = words("array list List Sequence set Set tuple Tuple record")
_CONVERTERS = ("zodToJsonSchema", "toJSONSchema", "zod-to-json-schema", "model_json_schema", "schema")
_PASSING_ON = ("optional", "nullable", "preprocess", "Required", "NotRequired")


def is_validator(value: External) -> bool:
    return value.package == "zod"


def description_in(value: Value) -> str | None:
    """A description's text; empty if there is none, and None if too little of it is known."""
    texts = [text_of(option) for option in present(value)]
    if any(HOLE in text and len(text.replace(HOLE, "")) < 10 for text in texts):
        return None
    return max(texts, key=len, default="").replace(HOLE, "...")


def parsed(machine: Machine, schema: Value, value: Value) -> Value:
    """An argument after a schema has accepted it."""
    sanitizers.note_validation(machine, value)
    shape = shape_of(machine, schema)

    def narrowed(option: Value, shape: Shape) -> Value:
        if isinstance(option, Obj) and shape.fields:
            known = {name: machine.member(option, name) for name in shape.fields}
            fields = {
                name: either(narrowed(option, shape.fields[name]) for option in options(known[name])) for name in known
            }
            return Obj(
                {name: UNKNOWN if field == NOTHING else field for name, field in fields.items()},
                option.at,
                rest=UNKNOWN,
            )
        if not isinstance(option, Symbolic) or not option.taints:
            return option
        machine.assume(_passed(option, shape))  # the handler may go on with the unparsed value
        return members.argument(machine, option.taints[0], shape) if option.shape else option

    return either(narrowed(option, shape) for option in options(value))


def _passed(value: Symbolic, shape: Shape) -> frozenset[Guard]:
    if not shape.fields:
        return sanitizers.passed(value, shape.safe)
    source = value.taints[0].source
    return frozenset(Guard((*source, name), hazard) for name, field in shape.fields.items() for hazard in field.safe)


def shape_of(machine: Machine, schema: Value, depth: int = 0) -> Shape:
    if depth > _DEEPEST:
        return UNRESOLVED
    if isinstance(schema, Either):
        return _union([shape_of(machine, option, depth) for option in present(schema)])
    if isinstance(schema, External):
        return _of_chain(machine, schema, depth + 1)
    if isinstance(schema, ClassValue):
        return _of_class(machine, schema, depth + 1)
    if isinstance(schema, Obj) and not schema.cls:
        return (
            _of_json(machine, schema, depth + 1) if is_json_schema(schema) else _of_fields(machine, schema, depth + 1)
        )
    return UNRESOLVED


def is_json_schema(schema: Obj) -> bool:
    return isinstance(forced(schema.fields.get("type")), (Const, Seq)) or isinstance(
        schema.fields.get("properties"), Obj
    )


def _union(shapes: Sequence[Shape]) -> Shape:
    if len(shapes) < 2:
        return shapes[0] if shapes else UNRESOLVED
    return Shape(
        {name: field for shape in shapes for name, field in shape.fields.items()},
        next((shape.inner for shape in shapes if shape.inner), None),
        frozenset.intersection(*(shape.safe for shape in shapes)),
        [check for shape in shapes for check in shape.checks],
        shapes[0].description,
        all(shape.resolved for shape in shapes),
    )


def with_fields(fields: Mapping[str, Shape], others: Shape = CLOSED) -> Shape:
    safe = frozenset.intersection(others.safe, *(field.safe for field in fields.values()))
    return Shape(fields, others, safe)


def _of_fields(machine: Machine, record: Value, depth: int) -> Shape:
    fields = {name: shape_of(machine, field, depth) for name, field in members.entries(machine, record).items()}
    is_whole = isinstance(record, Obj) and not record.rest
    return with_fields(fields, CLOSED if is_whole else UNRESOLVED)


def _of_json(machine: Machine, schema: Obj, depth: int) -> Shape:
    found = members.entries(machine, schema)
    if "enum" in found or "const" in found or string(found.get("type")) in _CLOSED_TYPES:
        shape = CLOSED
    elif "properties" in found:
        shape = _of_fields(machine, found["properties"], depth)
        shape = shape._replace(inner=ANYTHING) if shape.inner is CLOSED else shape  # nothing strips other keys
    elif "items" in found:
        shape = _list_of(shape_of(machine, found["items"], depth))
    elif _is_bare_array(schema):
        shape = Shape(items_fault=NO_ITEMS)
    else:
        shape = Shape(safe=_pattern_safety(found["pattern"])) if "pattern" in found else ANYTHING
    return shape._replace(description=description_in(found.get("description", NOTHING)))


def _is_bare_array(schema: Obj) -> bool:
    types = loaded(schema.fields.get("type"))
    is_array = any(string(name) == "array" for name in (types.items if isinstance(types, Seq) else [types]))
    is_whole = not schema.rest and all(map(str.isprintable, schema.fields))
    return is_array and is_whole and schema.fields.keys().isdisjoint(ITEM_KEYWORDS)


def nested(shape: Shape, name: str = "") -> Iterator[tuple[str, Shape]]:
    """Every shape inside one, under a name such as `filters[].tags`."""
    inner = {f"{name}.{key}".lstrip("."): field for key, field in shape.fields.items()}
    if shape.inner and not shape.fields and name:
        inner[f"{name}[]"] = shape.inner
    for inner_name, field in inner.items() if name.count(".") < _DEEPEST else ():
        yield inner_name, field
        yield from nested(field, inner_name)


def descriptions(shape: Shape) -> dict[str, str]:
    return {name: field.description for name, field in nested(shape) if field.description}


def bare_arrays(machine: Machine, shape: Shape, at: Location) -> list[str]:
    """The arrays for which a client gets no `items`."""
    faults = {name: field.items_fault for name, field in nested(shape) if field.items_fault}
    is_zod_3 = ZOD_ANY_ITEMS in faults.values() and dependencies.is_zod_3(machine.modules.files, at.path)
    return [name for name, fault in faults.items() if fault == NO_ITEMS or is_zod_3]


def _list_of(item: Shape) -> Shape:
    return Shape(inner=item, safe=item.safe, items_fault=ZOD_ANY_ITEMS if item.is_zod_any else "")


def _pattern_safety(pattern: Value) -> frozenset[str]:
    source = sanitizers.regex_source(pattern)
    return HAZARDS if source is None else sanitizers.ruled_out(source)


def _of_chain(machine: Machine, schema: External, depth: int) -> Shape:
    """`z.string().regex(...)`, `Annotated[str, Field(...)]` and the like, from the first link to the last."""
    links: list[External] = []
    link: External | None = schema
    while link:
        if not links or not links[-1].arguments or link.arguments:
            links.append(link)
        link = link.owner
    shape = UNRESOLVED
    for link in reversed(links):
        shape = _linked(machine, shape, link, link.arguments.positional if link.arguments else (), depth)
    return shape


def _linked(machine: Machine, shape: Shape, link: External, given: Sequence[Value], depth: int) -> Shape:
    name, first = link.name, given[0] if given else NOTHING
    if name in shape.fields and link.owner and link.owner.name == "shape":
        return shape.fields[name]
    if name in _CLOSED_TYPES:
        return CLOSED._replace(description=shape.description or "")
    if name in _LIST_TYPES:
        written_before = shape if link.arguments else ANYTHING  # as in `z.string().array()`
        listed = _list_of(shape_of(machine, given[-1], depth) if given else written_before)
        return listed if name == "array" else listed._replace(items_fault="")
    if name in ("object", "strictObject", "looseObject", "extend", "merge") and given:
        more = _of_fields(machine, first, depth) if isinstance(first, Obj) else shape_of(machine, first, depth)
        return with_fields(
            {**shape.fields, **more.fields}, (more.inner or UNRESOLVED) if name != "looseObject" else ANYTHING
        )
    if name == "any" and is_validator(link):
        return Shape(is_zod_any=True)
    if name in _OPEN_TYPES:
        return constrained(shape if shape.resolved else ANYTHING, link)
    if given and name in (*_CONVERTERS, *_PASSING_ON):
        return shape_of(machine, given[-1] if name == "preprocess" else first, depth)
    if name in ("Annotated", "Optional", "Union", "union", "discriminatedUnion", "or"):
        return _combined(machine, shape, name, given, depth)
    return _refined(shape, name, first)


def _combined(machine: Machine, shape: Shape, name: str, given: Sequence[Value], depth: int) -> Shape:
    if name == "Annotated":
        return constrained(shape_of(machine, either(given[:1]), depth), *given[1:])
    choices = [choice for value in given for choice in (value.items if isinstance(value, Seq) else [value])]
    shapes = [shape_of(machine, choice, depth) for choice in choices if not isinstance(choice, Const)]
    return _union([shape, *shapes] if name == "or" else shapes)


def _refined(shape: Shape, name: str, argument: Value) -> Shape:
    if name == "describe":
        return shape._replace(description=description_in(argument))
    if name == "regex":
        return shape._replace(safe=shape.safe | _pattern_safety(argument))
    if name in ("refine", "superRefine", "transform"):
        return shape._replace(checks=[*shape.checks, argument], resolved=shape.resolved and name != "transform")
    if name in ("passthrough", "loose", "catchall"):
        return shape._replace(inner=ANYTHING, safe=frozenset())
    return (
        shape._replace(description=None, resolved=name == "meta" and shape.resolved)
        if name in ("meta", "pipe")
        else shape
    )


def constrained(shape: Shape, *extras: Value) -> Shape:
    """A shape with what a `Field(...)`, a validator or a plain string beside the type adds."""
    for extra in extras:
        if string(extra):
            shape = shape._replace(description=string(extra))
        elif isinstance(extra, External) and (arguments := extra.arguments):
            if "description" in arguments.keywords:
                shape = shape._replace(description=description_in(arguments.keywords["description"]))
            if (pattern := arguments.get(-1, "pattern", "regex")) != NOTHING:
                shape = shape._replace(safe=shape.safe | _pattern_safety(pattern))
            if extra.name.endswith("Validator"):
                shape = shape._replace(checks=[*shape.checks, arguments.get(0)])
    return shape


def declared(
    machine: Machine, annotation: ir.Node | None, default: ir.Node | None, frame: Frame, depth: int = 0
) -> Shape:
    """The shape of a Python parameter or field."""
    shape = shape_of(machine, machine.evaluate(annotation, frame), depth) if annotation else ANYTHING
    shape = shape if shape.resolved else shape._replace(description=shape.description or "")
    return constrained(shape, machine.evaluate(default, frame)) if isinstance(default, ir.Call) else shape


def _of_class(machine: Machine, cls: ClassValue, depth: int) -> Shape:
    machine.note_member(cls)
    if cls.extends("Enum"):
        return CLOSED
    if cls.shape:
        return cls.shape
    cls.shape = UNRESOLVED  # until it is worked out, since a model may contain itself
    fields = {
        field.name: declared(machine, field.annotation, field.value, ancestor.frame, depth)
        for ancestor in reversed(cls.mro)
        for field in ancestor.definition.fields
        if field.annotation
    }
    methods = [value for ancestor in cls.mro for value in ancestor.fields.values() if isinstance(value, Closure)]
    for method in methods:
        for decorator in (decorator for decorator in method.decorators if decorator.name.endswith("validator")):
            named = [string(argument) for argument in decorator.arguments.positional] if decorator.arguments else []
            for name, field in fields.items():
                if name in named:
                    fields[name] = field._replace(checks=[*field.checks, method._replace(this=cls)])
                elif not named:
                    fields[name] = field._replace(resolved=False)
    cls.shape = with_fields(fields, UNRESOLVED)
    return cls.shape
