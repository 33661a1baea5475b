"""A server that uses no SDK. It is found by sending requests through its dispatcher and seeing what comes back."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import product

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS, discovery
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Obj,
    Seq,
    Shape,
    Symbolic,
    Value,
    either,
    loaded,
    options,
)
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.libraries.library import Library
from agentguard.features.mcp.analyser.model import Server
from agentguard.features.mcp.analyser.servers import declared, inventory, listed, startup, tracing
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import Const

_HANDSHAKES = ("initialize", "server/discover")
_ANSWERS = {
    "initialize": "capabilities",
    "server/discover": "capabilities",
    "resources/templates/list": "resourceTemplates",
}
_MOST_DISPATCHERS = 12


def may_be_in(text: str) -> bool:
    is_for_a_browser = "document.querySelector" in text and not re.search(r"stdin|\.listen\(|\.serve\(", text)
    return bool(re.search("tools/list|serverInfo", text)) and not discovery.names_an_sdk(text) and not is_for_a_browser


def server(library: Library, path: str, texts: Mapping[str, str]) -> Server | None:
    machine, text = library.machine, texts[path]
    startup.start_modules(machine, [path])
    module = machine.modules.at(path)
    whole = Closure(ir.Function("", 1, [], partial(machine.modules.body, module), lambda: text), module.frame)
    own = sorted(
        (function for function in machine.closures.values() if function.at.path == path),
        key=lambda closure: len(closure.function.source()),
    )
    candidates = [*[function for function in own if "method" in function.function.source()][:_MOST_DISPATCHERS], whole]
    methods = [method for method in listed.METHODS if method in text] or listed.METHODS
    dispatcher = next((function for function in candidates if _dispatches(library, function, methods)), None)
    if not dispatcher:
        return _without_dispatch(library, whole, text)
    ask = partial(_ask, library, dispatcher)
    sdk = sdks.BY_HAND._replace(is_python=module.is_python)
    contents, reader = inventory.Contents(), listed.Reader(machine, sdk, dispatcher.at, ask)
    handled = [method for method in listed.METHODS if _answer(ask, method)]
    for method in handled:
        machine.attempt(partial(contents.add_listed, reader, method))
    if not contents.tools and not contents.resources and not contents.prompts:
        return None  # a proxy, or a client
    greetings = {method: answer for method in _HANDSHAKES if (answer := _answer(ask, method))}
    everything = "\n".join([*texts.values(), *machine.modules.texts.values()])  # another file may wrap its answers
    found = _identified(library, Server(dispatcher.at, sdk, None, None), either(greetings.values()), handled)
    return contents.of(found)._replace(
        speaks_json_rpc=bool(re.search(r"(?i)json[-_]?rpc|modelcontextprotocol/|from mcp", everything)),
        handshakes=frozenset(
            method for method in _HANDSHAKES if method in greetings or re.search(f"[\"']{method}[\"']", everything)
        ),
        survives_errors=not _dies_of_errors(library, [*own, whole], contents, text),
    )


def _dispatches(library: Library, function: Closure, methods: Iterable[str]) -> bool:
    """Whether it answers a list request with a list, and another request without one."""
    ask = partial(_ask, library, function)
    return any(_answer(ask, method) and not _answer(partial(ask, sent="ping"), method) for method in methods)


def _answer(ask: listed.Ask, method: str) -> Value | None:
    outcome = ask(method, ANYTHING, lambda _: {})
    return outcome.result if outcome and isinstance(options(outcome.result)[0], Obj) else None


def _ask(
    library: Library,
    function: Closure,
    method: str,
    shape: Shape,
    params: Callable[[Symbolic], dict[str, Value]],
    sent: str = "",
) -> tracing.Outcome | None:
    """Send one request. The result is each record made on the way that has the key which the answer needs."""
    machine, at = library.machine, function.at
    key = _ANSWERS.get(method) or {"get": "messages", "read": "contents"}.get(
        method.split("/")[-1], method.split("/")[0]
    )

    def send(arguments: Arguments) -> Value:
        given, start = arguments.get(0), len(machine.records)
        assert isinstance(given, Symbolic)
        machine.forget_summaries()  # the answer is made on the way, so no call may be skipped
        named: dict[str, Value] = {"method": Const(sent or method), "params": Obj(params(given), at), "id": UNKNOWN}
        library.request = message = Obj({"jsonrpc": Const("2.0"), **named}, at)
        callee = startup.bound(machine, function)
        names = [
            parameter.name
            for parameter in function.function.parameters[bool(callee.this) and callee.frame.module.is_python :]
        ]
        values = [named.get(name, UNKNOWN if "method" in names else message) for name in names]
        result = machine.call(callee, Arguments(values, at))
        library.request = None
        made = machine.trace.records if machine.trace else []
        return either(_holding(key, [result, *made, *machine.records[start:]]))

    return tracing.trace(machine, Builtin(send), shape, lambda given: Arguments([given], at))


def _holding(key: str, values: list[Value]) -> Iterator[Obj]:
    records = [option for value in values for option in options(value) if isinstance(option, Obj)]
    results = [
        option
        for record in records
        for option in options(loaded(record.fields.get("result")))
        if isinstance(option, Obj)
    ]
    for record in (*records, *results):
        if key == "capabilities":
            is_answer = bool(record.fields.keys() & {key, "serverInfo", "protocolVersion"})
        else:
            is_answer = any(isinstance(option, Seq) for option in options(loaded(record.fields.get(key))))
        if is_answer:
            yield record


def _identified(library: Library, found: Server, greeting: Value, handled: list[str]) -> Server:
    machine = library.machine
    if not isinstance(greeting, Obj):
        return found._replace(undeclared=None)
    info = declared.field(machine, greeting, "serverInfo", "_meta")
    if "serverInfo" not in greeting.fields and "_meta" in greeting.fields:
        info = machine.member(info, "io.modelcontextprotocol/serverInfo")
    name, version = (declared.known_text(machine.member(info, key)) for key in ("name", "version"))
    primitives = {method.partition("/")[0] for method in handled} & {TOOLS, RESOURCES, PROMPTS}
    primitives -= {
        primitive for primitive in primitives if primitive != TOOLS
    }  # many answer these with an empty list, only to be polite
    undeclared = inventory.omitted([declared.field(machine, greeting, "capabilities")], primitives)
    return found._replace(name=name, version=version, undeclared=undeclared)


def _dies_of_errors(library: Library, functions: list[Closure], contents: inventory.Contents, text: str) -> bool:
    """Whether a stdio loop runs its tools with no `try` anywhere on the way. A web framework catches for its routes."""
    if "stdin" not in text or re.search("uncaughtException|unhandledRejection", text) or not contents.tools:
        return False
    if not any(re.search(r"\b(?:except|catch)\b", value) for value in library.machine.modules.texts.values()):
        return True
    loops = [
        function
        for function in functions
        if "stdin" in function.function.source() or re.search(r"JSON\.parse|json\.loads", function.function.source())
    ]
    runs_a_tool = False
    for loop, name in product(loops[:_MOST_DISPATCHERS], contents.tools):
        if outcome := _ask(library, loop, "tools/call", ANYTHING, partial(listed.call_params, name)):
            if outcome.trace.catches:
                return False
            runs_a_tool |= bool(outcome.trace.read)
    return runs_a_tool


def _without_dispatch(library: Library, whole: Closure, text: str) -> Server | None:
    """A program that reads stdin and introduces itself as a server, but never looks at a request's method."""
    greeting = next(
        (record for record in library.machine.records if record.fields.keys() >= {"serverInfo", "protocolVersion"}),
        None,
    )
    if (
        not greeting
        or greeting.at.path != whole.at.path
        or "stdin" not in text
        or re.search(r"(?i)method|jsonrpc", text)
    ):
        return None
    sdk = sdks.BY_HAND._replace(is_python=whole.frame.module.is_python)
    found = Server(
        Location(whole.at.path, greeting.at.line), sdk, None, None, speaks_json_rpc=False, handshakes=frozenset()
    )
    return _identified(library, found, greeting, [])
