"""Abstract values. What the machine knows of a value is anything from all of it to only its taints."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import CODE, PATH, SHELL
from agentguard.features.mcp.analyser.model import Step
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

Source: TypeAlias = tuple[str, ...]  # an argument's name, then the keys inside it

HOLE = "\0"  # stands for the unknown part of a string
PARENTS = HOLE + "parents"  # the text of `path.parents`, which is searched to test containment
HAZARDS = frozenset({SHELL, CODE, PATH})
MOST_OPTIONS = 200
MOST_ITEMS = 2000
LONG_LIST = 20  # items
LONGEST_TEXT = 4000
_LONGEST_TRAIL = 8
_MOST_CONTAINERS, _DEEPEST_CONTAINER = 60, 4  # that are searched for taints
_MOST_ANCESTORS = 40


class Taint(NamedTuple):
    """A value's descent from one argument of one handler."""

    trace: Hashable  # the run that it belongs to; a value left in a global means nothing to the next
    source: Source
    trail: tuple[Step, ...] = ()
    safe: frozenset[str] = frozenset()  # the hazards that it can no longer cause
    doubt: str = ""  # why it may be harmless after all
    resolved: bool = False  # any `..` in it has been folded away
    is_part: bool = False  # only a piece of the argument, such as its first word
    is_embedded: bool = False  # it has been joined with other text


class Guard(NamedTuple):
    """A check that an argument has passed. `weakness` says why the check is not enough."""

    source: Source
    hazard: str
    weakness: str = ""


class Shape(NamedTuple):
    """What a schema says of an argument."""

    fields: Mapping[str, Shape] = MappingProxyType({})
    inner: Shape | None = None  # a list's items, or an object's undeclared keys
    safe: frozenset[str] = frozenset()
    checks: Sequence[Value] = ()  # validators, to be run on the argument
    description: str | None = ""  # None if it is computed
    resolved: bool = True
    items_fault: str = ""  # for a list: NO_ITEMS, or ZOD_ANY_ITEMS
    is_zod_any: bool = False


NO_ITEMS, ZOD_ANY_ITEMS = "no items", "z.any() items"  # zod 3 writes no `items` for the second
ANYTHING, CLOSED, UNRESOLVED = Shape(), Shape(safe=HAZARDS), Shape(description=None, resolved=False)


class Symbolic(NamedTuple):
    """A value that is not known. A test's result says which checks each outcome proves."""

    taints: tuple[Taint, ...] = ()
    text: str = ""  # for a string, as much of it as is known
    shape: Shape | None = None  # for an argument as it arrived
    if_true: frozenset[Guard] = frozenset()
    if_false: frozenset[Guard] = frozenset()
    is_assumed: bool = False  # it is the result of one check, which has been counted as passed already


UNKNOWN = Symbolic()


class Either(NamedTuple):
    options: Sequence[Value]


class Seq:
    maker: Hashable = None  # the run, or the path of the module, whose literal it is
    if_empty: frozenset[Guard] = frozenset()  # for what a filter has kept, the checks that all the rest have passed

    def __init__(self, items: Iterable[Value] = (), is_open: bool = False) -> None:
        self.items = list(items)
        self.is_open = is_open  # it may hold more than is known
        self.is_changed = False  # some items were added later, perhaps on a condition
        self.has_unknown_start = False  # its first known item may not be its first
        if len(self.items) > MOST_ITEMS:
            self.items, self.is_open = self.items[:MOST_ITEMS], True


class Obj:
    """A record, a map or an instance. `rest` answers for the members that it lacks."""

    maker: Hashable = None  # as for a list

    def __init__(
        self, fields: Mapping[str, Stored], at: Location, cls: ClassValue | None = None, rest: Value | None = None
    ) -> None:
        self.fields = dict(fields)
        self.at = at
        self.cls = cls
        self.rest = rest
        self.is_map = not cls and at.path.endswith(".py")  # a dict or a Map, whose keys are not its methods


class Frame:
    """A scope. `home` is the frame of its function, or of its module."""

    def __init__(self, parent: Frame | None, module: Module, in_block: bool = False) -> None:
        self.variables: dict[str, Stored] = {}
        self.attributes: dict[tuple[ir.Function, str], Stored] = {}  # set on the functions that were made here
        self.parent = parent
        self.module = module
        self.home: Frame = parent.home if parent and in_block else self
        self.is_at_top = parent is None  # it is the module's, or that of a definition there which was put off
        self.trace: Hashable = None  # the run that made it
        self.stores = 0  # how often a variable has been set


class Module:
    """A file or a Python package. It is run when one of its members is first needed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.is_python = not path.endswith(("js", "ts", "jsx", "tsx"))
        self.frame = Frame(None, self)
        self.star_imports: list[Value] = []


class Closure(NamedTuple):
    function: ir.Function
    frame: Frame
    this: Value | None = None
    owner: ClassValue | None = None
    decorators: tuple[External, ...] = ()  # those from libraries, which are taken to change nothing
    wraps: Closure | None = None

    @property
    def at(self) -> Location:
        return Location(self.frame.module.path, self.function.line)

    def has_decorator(self, name: str) -> bool:
        return any(decorator.name == name for decorator in self.decorators)


class ClassValue:
    def __init__(self, definition: ir.Class, frame: Frame, bases: Sequence[Value]) -> None:
        self.definition = definition
        self.frame = frame
        self.fields: dict[str, Stored] = {}
        self.getters = {field.name for field in definition.fields if field.is_getter}
        local = [base for base in bases if isinstance(base, ClassValue)]
        ancestors = dict.fromkeys(cls for base in local for cls in base.mro)
        self.mro: list[ClassValue] = [self, *ancestors][:_MOST_ANCESTORS]
        external = {
            id(base): base
            for base in (*bases, *(inherited for base in local for inherited in base.library_bases))
            if base not in local
        }
        self.library_bases: list[Value] = list(external.values())[:_MOST_ANCESTORS]
        self.instance: Obj | None = None  # the latest
        self.shape: Shape | None = None  # as a schema, once that is worked out

    def extends(self, *endings: str) -> bool:
        return any(isinstance(base, External) and base.name.endswith(endings) for base in self.library_bases)


class Super(NamedTuple):
    """What `super` stands for."""

    cls: ClassValue
    this: Value


class Arguments(NamedTuple):
    positional: Sequence[Value]
    at: Location
    keywords: Mapping[str, Value] = MappingProxyType({})
    rest: Value | None = None  # a `**mapping` whose keys are not known

    @staticmethod
    def unknown(at: Location) -> Arguments:
        """Arguments for a function whose real caller is not known."""
        return Arguments([UNKNOWN] * 8, at, rest=UNKNOWN)

    def get(self, position: int, *names: str) -> Value:
        """The argument given by name or else by position, or NOTHING. Position -1 means by name only."""
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return self.positional[position] if 0 <= position < len(self.positional) else NOTHING

    @property
    def values(self) -> list[Value]:
        return [*self.positional, *self.keywords.values(), *([self.rest] if self.rest else [])]

    def of(self, *positional: Value) -> Arguments:
        return Arguments(positional, self.at)


class External(NamedTuple):
    """Something from a library, as the chain of members and calls that led to it."""

    package: str
    dotted: str
    name: str
    owner: External | None = None
    arguments: Arguments | None = None  # set when it is the result of calling `owner`

    def member(self, name: str) -> External:
        return External(self.package, f"{self.dotted[:200]}.{name}", name, self)

    def called(self, arguments: Arguments) -> External:
        return External(self.package, f"{self.dotted[:200]}()", self.name, self, arguments)


class Builtin(NamedTuple):
    run: Callable[[Arguments], Value]


class Deferred:
    """A binding that is worked out when it is first read. Reading it from inside itself gives None."""

    def __init__(
        self, compute: Callable[[], Value], node: ir.Node = NOTHING, on_read: Callable[[], None] = lambda: None
    ) -> None:
        self.node = node
        self.result: Value | None = None
        self._compute: Callable[[], Value] | None = compute
        self._on_read = on_read

    def force(self) -> Value | None:
        if compute := self._compute:
            self._compute = None
            self.result = compute()
        self._on_read()
        return self.result


Value: TypeAlias = (
    Const | ir.Regex | Symbolic | Either | Seq | Obj | Closure | ClassValue | Super | Module | External | Builtin
)
Stored: TypeAlias = Value | Deferred  # what a variable or field holds; `loaded` makes it a value

_CONTAINERS = (Either, Seq, Obj)


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def forced(value: Stored | None) -> Value | None:
    return value.force() if isinstance(value, Deferred) else value


def loaded(value: Stored | None) -> Value:
    """What a variable or field holds, or UNKNOWN."""
    return forced(value) or UNKNOWN


def options(value: Value) -> Sequence[Value]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    given = list(values)
    if len(given) == 1:
        return given[0]
    found: dict[Hashable, Value] = {}
    for value in given:
        if type(value) is Either:
            for option in value.options:
                found.setdefault(_identity(option), option)
        else:
            found.setdefault(_identity(value), value)
    if len(found) > MOST_OPTIONS:
        return Symbolic(taints_of(*found.values()))
    kept = list(found.values())
    if len(kept) > 1:
        return Either(kept)
    return kept[0] if kept else NOTHING


def _identity(value: Value) -> Hashable:
    """Options with the same identity behave alike, so one of them stands for all."""
    if type(value) is Const:
        return value
    if type(value) is Symbolic:
        taints, text, shape, if_true, if_false, _ = value
        states = [(taint.trace, taint.source, taint.safe, taint.resolved) for taint in taints] if taints else ()
        return *states, text[-8:], id(shape), if_true, if_false
    if type(value) is External and not (value.arguments and (value.arguments.positional or value.arguments.keywords)):
        return value.dotted, id(value.owner) * (value.package == "zod")
    return id(value)


def worth_visiting(items: list[Value]) -> list[Value]:
    """Of a long list, one of each that behave alike. Nested loops can fill it with thousands of equal items.

    Pairs and other rows are compared by what they hold.
    """
    if len(items) <= LONG_LIST:
        return items
    found: dict[Hashable, Value] = {}
    for item in items:
        row = item.items if isinstance(item, Seq) and item.items else [item]
        cells = tuple(tuple(map(_identity, options(cell))) for cell in row)
        found.setdefault((isinstance(item, Seq), cells), item)
    return list(found.values())


def present(value: Value) -> list[Value]:
    """The options other than null."""
    if type(value) is Either:
        return [option for option in value.options if option != NOTHING]
    return [] if value == NOTHING else [value]


def string(value: Stored | None) -> str | None:
    """The string that a value is known to be."""
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def text_of(value: Value) -> str:
    """The value as text, with a hole for each part that is not known."""
    if isinstance(value, Const):
        return str(value.value)
    return value.text if isinstance(value, Symbolic) and value.text else HOLE


def concatenated(values: Sequence[Value]) -> Value:
    text = "".join(map(text_of, values))
    if len(text) > LONGEST_TEXT:
        text = text[: LONGEST_TEXT // 2] + HOLE + text[-20:]
    return Symbolic(joined_taints(*values), text) if HOLE in text else Const(text)


def taints_of(*values: Stored | None) -> tuple[Taint, ...]:
    """The taints in these values and in what they contain, one for each argument and state."""
    if len(values) == 1 and not isinstance(values[0], _CONTAINERS):
        return values[0].taints if type(values[0]) is Symbolic else ()
    taints: list[Taint] = []
    level: Sequence[Stored | None] = values
    seen: set[int] = set()
    for _ in range(_DEEPEST_CONTAINER):
        inner: list[Stored | None] = []
        for value in level:
            if type(value) is Symbolic:
                taints += value.taints
            elif isinstance(value, _CONTAINERS) and id(value) not in seen and len(seen) < _MOST_CONTAINERS:
                seen.add(id(value))
                inner += _contents(value)
        if not (level := inner):
            break
    return distinct(taints) if len(taints) > 1 else tuple(taints)


def distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    found: dict[Hashable, Taint] = {}
    for taint in taints:
        found.setdefault((taint.trace, taint.source, taint.safe, taint.is_part), taint)
    return tuple(found.values())[:MOST_OPTIONS]


def joined_taints(*values: Value) -> tuple[Taint, ...]:
    """The taints of a text that is made of these pieces."""
    taints = taints_of(*values)
    if len(values) < 2:
        return taints
    return tuple(taint if taint.is_embedded else taint._replace(is_embedded=True) for taint in taints)


def _contents(value: Either | Seq | Obj) -> Iterable[Stored | None]:
    if isinstance(value, Obj):
        return (*value.fields.values(), value.rest)
    return value.options if isinstance(value, Either) else value.items


def derived(*values: Value, safe: Iterable[str] = (), resolved: bool = False, is_part: bool = False) -> Symbolic:
    """An unknown value that was made from these."""
    if not (taints := joined_taints(*values)):
        return Symbolic()
    if not (safe or resolved or is_part):
        return Symbolic(taints)
    return Symbolic(
        tuple(
            taint._replace(
                safe=taint.safe.union(safe), resolved=taint.resolved or resolved, is_part=taint.is_part or is_part
            )
            for taint in taints
        )
    )


def retainted(value: Value, change: Callable[[Taint], Taint]) -> Value:
    if isinstance(value, Either):
        return Either([retainted(option, change) for option in value.options])
    if isinstance(value, Symbolic) and value.taints:
        return Symbolic(tuple(map(change, value.taints)), *value[1:])
    return value


def may_be_tainted(value: Value) -> bool:
    """Whether `retainted` could change it."""
    return type(value) is Either or (type(value) is Symbolic and bool(value.taints))


def passed_to(value: Value, name: str, at: Location) -> Value:
    """The value, with one more step on the way of each argument in it."""

    def step(taint: Taint) -> Taint:
        if taint.trail and taint.trail[-1].at == at:
            return taint
        return taint._replace(trail=(*taint.trail[: _LONGEST_TRAIL - 1], Step(name, at)))

    return retainted(value, step)


def guards_on(taint: Taint, guards: frozenset[Guard]) -> list[Guard]:
    """Those on its argument, and on whatever that is a part of."""
    by_source, source = _by_source(guards), taint.source
    return [guard for length in range(len(source) + 1) for guard in by_source.get(source[:length], ())]


@lru_cache(maxsize=16)
def _by_source(guards: frozenset[Guard]) -> Mapping[Source, list[Guard]]:
    found = defaultdict(list)
    for guard in guards:
        found[guard.source].append(guard)
    return found


def sanitized(value: Value, guards: frozenset[Guard]) -> Value:
    """The value, made safe by the checks that hold where it was assigned."""

    def sanitize(taint: Taint) -> Taint:
        hazards = {guard.hazard for guard in guards_on(taint, guards) if not guard.weakness}
        return taint if hazards <= taint.safe else taint._replace(safe=taint.safe | hazards)

    return retainted(value, sanitize) if guards else value
