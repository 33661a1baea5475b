"""The functions of both standard libraries, and of a few common packages, that carry an argument or check it."""

from collections.abc import Callable

from agentguard.features.mcp.analyser import CODE, PATH, SHELL
from agentguard.features.mcp.analyser.evaluator import members, sanitizers, templates, verdicts, writes
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    HOLE,
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Deferred,
    External,
    Obj,
    Seq,
    Symbolic,
    Value,
    derived,
    either,
    loaded,
    options,
    present,
    string,
    taints_of,
    text_of,
)
from agentguard.features.mcp.analyser.libraries import containers, strings
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const, Regex

Function = Callable[[Machine, Arguments], Value | None]


def partial(machine: Machine, function: Value, given: Arguments) -> Builtin:
    def run(more: Arguments) -> Value:
        positional = [*given.positional, *more.positional]
        return machine.call(
            function, more._replace(positional=positional, keywords={**given.keywords, **more.keywords})
        )

    return Builtin(run)


def after(arguments: Arguments, count: int) -> Arguments:
    return arguments._replace(positional=arguments.positional[count:])


def _wraps(machine: Machine, arguments: Arguments) -> Value:
    original = next((option for option in options(arguments.get(0)) if isinstance(option, Closure)), None)

    def decorate(inner: Arguments) -> Value:
        wrapper = inner.get(0)
        if not isinstance(wrapper, Closure):
            return wrapper
        for name in ("__name__", "__doc__", "__signature__"):
            writes.store(machine, wrapper, Const(name), machine.member(original or UNKNOWN, name))
        return wrapper._replace(wraps=original.wraps or original) if original else wrapper

    return Builtin(decorate)


def _converted(machine: Machine, arguments: Arguments) -> Value:
    sanitizers.note_validation(machine, arguments.get(0))
    return UNKNOWN


def _strictly_parsed(machine: Machine, arguments: Arguments) -> Value:
    """A conversion that fails, or a test that is false, for anything but a number, a date or the like."""
    machine.assume(sanitizers.passed(arguments.get(0)))
    return _converted(machine, arguments)


def _asserted(machine: Machine, arguments: Arguments) -> Value:
    machine.assume(verdicts.proves(arguments.get(0), True))
    return _converted(machine, arguments)


def _text(machine: Machine, arguments: Arguments) -> Value:
    sanitizers.note_validation(machine, value := arguments.get(0))
    return value if isinstance(value, Const) else Symbolic(taints_of(value), text_of(value))


def _is_instance(machine: Machine, arguments: Arguments) -> Value:
    types = arguments.get(1)
    names = {
        option.name if isinstance(option, External) else ""
        for option in (types.items if isinstance(types, Seq) else options(types))
    }
    _note_type_test(machine, value := arguments.get(0))
    if names == {"str"} and isinstance(value, (Const, Closure, Seq)):
        return Const(string(value) is not None)
    if "list" in names and isinstance(value, Seq):
        return Const(True)
    return Symbolic(if_true=sanitizers.passed(value)) if names <= {"int", "float", "bool"} else UNKNOWN


def _is_array(machine: Machine, arguments: Arguments) -> Value:
    sanitizers.note_validation(machine, value := arguments.get(0))
    return Const(isinstance(value, Seq)) if isinstance(value, (Seq, Const)) else UNKNOWN


def _note_type_test(machine: Machine, value: Value) -> None:
    sanitizers.note_validation(machine, value)
    if machine.trace and any(
        isinstance(option, (Obj, Const)) or (isinstance(option, Symbolic) and option.text) for option in present(value)
    ):
        machine.trace.sorts_by_type = True


def _is_function(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0)
    return Const(isinstance(value, Closure)) if isinstance(value, (Closure, Const)) else UNKNOWN


def _type_name(machine: Machine, arguments: Arguments) -> Value:
    _note_type_test(machine, value := arguments.get(0))
    if isinstance(value, (Closure, Seq)):
        return Const("function" if isinstance(value, Closure) else "object")
    return sanitizers.type_name(value) if string(value) is None else Const("string")


def _started(machine: Machine, arguments: Arguments) -> Value | None:
    """A thread or a process is taken to start as it is made. At start-up it is only a callback."""
    if not machine.trace:
        return None
    given = members.elements(machine, arguments.get(-1, "args")).items
    machine.call(arguments.get(-1, "target"), arguments.of(*given))
    return UNKNOWN


def _joined_path(resolves: bool) -> Function:
    def join(machine: Machine, arguments: Arguments) -> Value:
        ends_open = arguments.at.path.endswith(".py") and arguments.positional[-1:] == [Const("")]  # join(base, "")
        return Symbolic(derived(*arguments.positional, resolved=resolves).taints, HOLE + "/" * ends_open)

    return join


def _common_path(machine: Machine, arguments: Arguments) -> Value:
    sanitizers.contained(machine, Seq(arguments.positional))
    return UNKNOWN


def _substituted(machine: Machine, arguments: Arguments) -> Value | None:
    source = sanitizers.regex_source(arguments.get(0))
    pattern = arguments.get(0) if source is None else Regex(source)
    return strings.call(machine, arguments.get(2, "string"), "replaceAll", arguments.of(pattern, arguments.get(1)))


def _attribute(machine: Machine, arguments: Arguments) -> Value:
    return either([members.index(machine, arguments.get(0), arguments.get(1)), *arguments.positional[2:]])


def _define_property(machine: Machine, arguments: Arguments) -> Value:
    owner, key, descriptor = arguments.get(0), arguments.get(1), arguments.get(2)
    if isinstance(descriptor, Obj) and string(key) != "__esModule":
        if getter := descriptor.fields.get("get"):
            writes.store(machine, owner, key, Deferred(lambda: machine.call(loaded(getter), arguments.of())))
        else:
            writes.store(machine, owner, key, descriptor.fields.get("value", UNKNOWN))
    return owner


def _new_map(machine: Machine, arguments: Arguments) -> Value:
    made = containers.mapping(machine, arguments)
    made.is_map = True
    return made


def _promise(machine: Machine, arguments: Arguments) -> Value:
    results: list[Value] = []

    def resolve(given: Arguments) -> Value:
        results.append(given.get(0))
        return NOTHING

    machine.call(arguments.get(0), arguments.of(Builtin(resolve), Builtin(lambda _: NOTHING)))
    return either(results) if results else UNKNOWN


def _zipped(machine: Machine, *columns: Value) -> Seq:
    lists = [members.elements(machine, column) for column in columns]
    return Seq(
        map(Seq, zip(*(column.items for column in lists), strict=False)), any(column.is_open for column in lists)
    )


def _cleans(*hazards: str) -> Function:
    return lambda machine, arguments: derived(arguments.get(0), safe=hazards)


def _as_method(name: str, receiver: int) -> Function:
    """A function that does what a list's method does, such as Python's `map(function, items)`."""
    return lambda machine, arguments: containers.METHODS[name](
        machine, arguments.get(receiver), arguments.of(arguments.get(1 - receiver))
    )


_BY_NAMES: dict[str, Function] = {
    "Proxy util.promisify Object.freeze Object.getPrototypeOf Promise.resolve "
    "Promise.all structuredClone copy.copy copy.deepcopy textwrap.dedent "
    "inspect.cleandoc asyncio.run asyncio.wait_for asyncio.create_task dataclasses.asdict "
    "dedent": lambda machine, arguments: arguments.get(0),
    "Reflect.apply": lambda machine, arguments: machine.call(
        arguments.get(0), arguments.of(*members.elements(machine, arguments.get(2)).items)
    ),
    "typing.cast": lambda machine, arguments: arguments.get(1),
    "functools.partial": lambda machine, arguments: partial(machine, arguments.get(0), after(arguments, 1)),
    "functools.wraps": _wraps,
    "asyncio.to_thread anyio.run anyio.to_thread.run_sync": lambda machine, arguments: machine.call(
        arguments.get(0), after(arguments, 1)
    ),
    "String str": _text,
    "threading.Thread multiprocessing.Process": _started,
    "util.format": templates.with_util_format,
    "parseInt parseFloat Number.parseInt": _converted,
    "assert assert.ok assert/strict assert/strict.ok invariant tiny-invariant": _asserted,
    "Array.isArray": _is_array,
    "len": lambda machine, arguments: verdicts.verdict_of(arguments.get(0)),
    "Boolean bool": lambda machine, arguments: verdicts.negated(verdicts.negated(arguments.get(0))),
    "int float Number isNaN Number.isNaN Number.isInteger Number.isFinite Number.isSafeInteger uuid.UUID net.isIP "
    "ipaddress.ip_address ipaddress.ip_network ipaddress.IPv4Address ipaddress.IPv6Address decimal.Decimal "
    "datetime.datetime.strptime datetime.datetime.fromisoformat datetime.date.fromisoformat "
    "pwd.getpwnam grp.getgrnam bytes.fromhex "
    "packaging.version.Version": _strictly_parsed,
    "isinstance": _is_instance,
    "callable inspect.isfunction inspect.isroutine": _is_function,
    "typeof": _type_name,
    "shlex.quote shlex.join pipes.quote shell-quote.quote shell-escape shescape.quote": _cleans(SHELL),
    "encodeURIComponent urllib.parse.quote urllib.parse.quote_plus sanitize-filename slugify": _cleans(*HAZARDS),
    "path.basename os.path.basename werkzeug.utils.secure_filename": _cleans(PATH),
    "JSON.stringify json.dumps repr": _cleans(CODE),
    "JSON.parse json.loads URL url.fileURLToPath decodeURIComponent urllib.parse.unquote urllib.parse.urlparse compile "
    "json.load tomllib.load yaml.safe_load base64.b64decode atob encodeURI html.unescape textwrap.shorten path.parse "
    "shutil.which os.fspath os.path.expanduser os.path.expandvars os.path.dirname path.dirname "
    "string.Template": lambda machine, arguments: derived(arguments.get(0)),
    "shlex.split os.path.splitext": lambda machine, arguments: Seq([derived(arguments.get(0), is_part=True)], True),
    "os.path.join pathlib.Path pathlib.PurePath anyio.Path": _joined_path(False),
    "path.join path.resolve path.normalize path.relative fs.realpath fs.realpathSync os.path.realpath os.path.abspath "
    "os.path.normpath os.path.relpath": _joined_path(True),
    "os.path.commonpath is-path-inside path-is-inside werkzeug.utils.safe_join": _common_path,
    "os.path.commonprefix": lambda machine, arguments: strings.call(
        machine, derived(arguments.get(0)), "startswith", arguments.of(UNKNOWN)
    ),
    "re.match re.search re.findall": lambda machine, arguments: sanitizers.matched(
        machine, arguments.get(1), arguments.get(0)
    ),
    "re.fullmatch": lambda machine, arguments: sanitizers.matched(
        machine, arguments.get(1), arguments.get(0), whole=True
    ),
    "re.sub": _substituted,
    "re.split": lambda machine, arguments: strings.call(machine, arguments.get(1), "split", arguments),
    "ast.parse": lambda machine, arguments: _strictly_parsed(
        machine, arguments.of(Symbolic(derived(arguments.get(0), safe=[SHELL, PATH]).taints))
    ),
    "list tuple set frozenset sorted reversed iter Set Array.from": lambda machine, arguments: members.elements(
        machine, arguments.get(0)
    ),
    "itertools.chain": lambda machine, arguments: containers.flattened(machine, Seq(arguments.positional)),
    "next": lambda machine, arguments: either([*members.elements(machine, arguments.get(0)).items, UNKNOWN]),
    "enumerate": lambda machine, arguments: containers.view(
        machine, members.elements(machine, arguments.get(0)), "entries"
    ),
    "zip": lambda machine, arguments: _zipped(machine, *arguments.positional),
    "any all": lambda machine, arguments: verdicts.verdict_of(
        either(members.elements(machine, arguments.get(0)).items)
    ),
    "map": _as_method("map", 1),
    "filter": _as_method("filter", 1),
    "Object.hasOwn Object.prototype.hasOwnProperty.call Reflect.has hasattr": _as_method("has", 0),
    "dict Object.fromEntries collections.OrderedDict": containers.mapping,
    "Map": _new_map,
    "Object.assign": lambda machine, arguments: containers.update(machine, arguments.get(0), after(arguments, 1)),
    "Object.keys Object.getOwnPropertyNames": lambda machine, arguments: containers.view(
        machine, arguments.get(0), "keys"
    ),
    "Object.values": lambda machine, arguments: containers.view(machine, arguments.get(0), "values"),
    "Object.entries": lambda machine, arguments: containers.view(machine, arguments.get(0), "entries"),
    "Object.defineProperty": _define_property,
    "getattr": _attribute,
    "Promise": _promise,
}
FUNCTIONS = {name: function for names, function in _BY_NAMES.items() for name in names.split()}
