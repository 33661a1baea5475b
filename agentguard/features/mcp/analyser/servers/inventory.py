"""From what the registry noted to the model of each server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from os.path import commonpath

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    External,
    Obj,
    Shape,
    Symbolic,
    Value,
    either,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.libraries.registry import Declaration, Registration, Registry
from agentguard.features.mcp.analyser.libraries.schemas import description_in
from agentguard.features.mcp.analyser.model import Prompt, Resource, Sdk, Server, Tool
from agentguard.features.mcp.analyser.servers import declared, listed, lookalikes, tracing
from agentguard.features.mcp.analyser.syntax.ir import Const


class Contents:
    """A server's items, each once."""

    def __init__(self) -> None:
        self.tools: dict[str, Tool] = {}
        self.resources: dict[object, Resource] = {}
        self.prompts: dict[str, Prompt] = {}
        self.unlisted: set[str] = set()

    def add_listed(self, reader: listed.Reader, method: str) -> None:
        primitive = method.partition("/")[0]
        keys = ("resourceTemplates", "resource_templates") if "templates" in method else (primitive,)
        items = reader.listing(method, *keys)
        if primitive == RESOURCES:
            self.resources.update(
                {
                    (resource.at, resource.name): resource
                    for resource in map(reader.resource, items.items)
                    if resource.name
                }
            )
        for name, item in reader.named(items) if primitive != RESOURCES else ():
            if primitive == PROMPTS:
                self.prompts[name] = reader.prompt(name, item)
            elif name not in self.tools:
                self.tools[name] = reader.tool(name, item)
        if items.is_open:
            self.unlisted.add(primitive)

    def add_declared(self, machine: Machine, sdk: Sdk, declaration: Declaration, prefix: str) -> None:
        reader = declared.Reader(machine, sdk, declaration)
        if declaration.primitive == RESOURCES:
            resource = reader.resource()
            self.resources[resource.at, resource.name] = resource
            return
        if not reader.names:
            self.unlisted.add(declaration.primitive)
        # One with a computed name is still traced, under the place of its handler.
        unnamed = [f"at {reader.function.at}"] if reader.function else []
        for name in [prefix + name for name in reader.names] or unnamed:
            if declaration.primitive == PROMPTS:
                self.prompts[name] = reader.prompt(name)
            elif name not in self.tools or not self.tools[name].behaviour:
                self.tools[name] = reader.tool(name)._replace(is_named=bool(reader.names))

    def of(self, server: Server) -> Server:
        return server._replace(
            tools=list(self.tools.values()),
            resources=list(self.resources.values()),
            prompts=list(self.prompts.values()),
            unlisted=frozenset(self.unlisted),
        )


def servers(machine: Machine, registry: Registry, texts: Mapping[str, str]) -> list[Server]:
    registrations = _registrations(registry)
    distinct = {
        _identity(registration): registration for registration in reversed(registrations)
    }  # one for each transport is still one server
    found = [_server(machine, registry, registration, texts) for registration in reversed(distinct.values())]
    # A server with nothing on it, beside one with something, is a base class or a placeholder.
    return [server for server in found if server.items] or found[:1]


def _identity(registration: Registration) -> object:
    handlers = {getattr(value, "function", None) for given in registration.handlers.values() for value in given}
    return (
        declared.known_text(registration.name),
        frozenset(declaration.at for declaration in registration.declarations),
        frozenset(handlers),
    )


def _registrations(registry: Registry) -> list[Registration]:
    registrations = list(registry.registrations.values())
    if not registrations and registry.library_made:  # it is handed a server that a library made
        registrations = [Registration(*registry.library_made[0])]
        registrations[0].name = registrations[0].version = UNKNOWN
    for is_python, unattributed in registry.unattributed.items():
        candidates = [registration for registration in registrations if registration.sdk.is_python == is_python]
        for declaration in unattributed.declarations if candidates else ():
            _nearest(
                [registration for registration in candidates if not _is_low(registration)] or candidates, declaration.at
            ).declarations.append(declaration)
        for owner in [registration for registration in candidates if _is_low(registration)] or candidates[:1]:
            if not unattributed.handlers.keys() <= owner.handlers.keys() or unattributed.capabilities:
                owner.handlers = unattributed.handlers | owner.handlers
                owner.capabilities = owner.capabilities and [UNKNOWN]
    inner = {id(inner) for registration in registrations for inner, _ in registration.mounted}
    return [registration for registration in registrations if id(registration) not in inner] or registrations


def _is_low(registration: Registration) -> bool:
    return registration.sdk in (sdks.PYTHON_1_LOW, sdks.PYTHON_2_LOW, sdks.SCRIPT_LOW)


def _nearest(registrations: Sequence[Registration], at: Location) -> Registration:
    return max(
        registrations,
        key=lambda registration: len(commonpath([registration.at.path if registration.at else "", at.path])),
    )


def _declarations(registration: Registration, prefix: str = "", depth: int = 0) -> Iterator[tuple[Declaration, str]]:
    yield from ((declaration, prefix) for declaration in registration.declarations)
    for inner, name in {
        (id(inner), string(name)): (inner, string(name)) for inner, name in registration.mounted if depth < 4
    }.values():
        yield from _declarations(inner, f"{prefix}{name}_" if name else prefix, depth + 1)


def _server(machine: Machine, registry: Registry, registration: Registration, texts: Mapping[str, str]) -> Server:
    at, sdk, contents = registration.at or Location(""), registration.sdk, Contents()
    high, low = (sdks.PYTHON_FASTMCP, sdks.PYTHON_1_LOW) if sdk.is_python else (sdks.SCRIPT, sdks.SCRIPT_LOW)
    high, low = (high, sdk) if _is_low(registration) else (sdk, low)  # either level can be reached from the other
    for declaration, prefix in list(_declarations(registration)):
        machine.attempt(partial(contents.add_declared, machine, high, declaration, prefix))
    reader = listed.Reader(machine, low, at, partial(_ask, machine, registration, low))
    for method in [method for method in listed.METHODS if method in registration.handlers]:
        machine.attempt(partial(contents.add_listed, reader, method))
    if registration.is_computed or ("tools/call" in registration.handlers and not contents.tools):
        contents.unlisted.add(TOOLS)
    is_partial = TOOLS in contents.unlisted or not (contents.tools or contents.resources or contents.prompts)
    if is_partial and (found := lookalikes.tools(machine, registry, reader, contents.tools.keys(), texts)):
        contents.tools.update(found)
        contents.unlisted.add(TOOLS)
    name, version, capabilities = registration.name, registration.version, registration.capabilities
    for options in registry.options if _is_low(registration) and sdk.is_python else ():
        name, version = options.get(-1, "server_name"), options.get(-1, "server_version")
        given = options.get(-1, "capabilities")
        capabilities = (
            [given]
            if isinstance(given, Obj) or (isinstance(given, External) and given.name == "ServerCapabilities")
            else None
        )
    handled = {method.partition("/")[0] for method in registration.handlers} & {TOOLS, RESOURCES, PROMPTS}
    undeclared = frozenset() if capabilities is None else omitted(capabilities, handled)
    return contents.of(
        Server(
            at,
            sdk,
            declared.known_text(name),
            declared.known_text(version),
            undeclared=undeclared,
            instructions=description_in(registration.instructions),
        )
    )


def omitted(capabilities: Sequence[Value], handled: set[str]) -> frozenset[str] | None:
    """The handled primitives that hand-written capabilities leave out, or None if they are computed."""
    missing, is_known = set(handled), True
    for option in present(either(capabilities)):
        if isinstance(option, External) and option.arguments and option.name == "ServerCapabilities":
            option = Obj(dict(option.arguments.keywords), option.arguments.at, rest=option.arguments.rest)
        missing -= option.fields.keys() if isinstance(option, Obj) else set()
        is_known &= tracing.is_literal(option)
    return frozenset(missing) if is_known or not missing else None


def _ask(
    machine: Machine,
    registration: Registration,
    sdk: Sdk,
    method: str,
    shape: Shape,
    params: Callable[[Symbolic], dict[str, Value]],
) -> tracing.Outcome | None:
    at = registration.at or Location("")

    def request(given: Symbolic) -> Arguments:
        fields = params(given)
        if sdk is sdks.PYTHON_1_LOW:
            return Arguments(list(fields.values()) or [UNKNOWN], at)
        message = Obj(fields, at, rest=UNKNOWN)
        message.is_map = False
        if sdk.is_python:
            return Arguments([UNKNOWN, message], at)
        return Arguments([Obj({"method": Const(method), "params": message}, at, rest=UNKNOWN), UNKNOWN], at)

    latest = {
        getattr(function, "function", function): function
        for handler in registration.handlers.get(method, ())
        for function in tracing.functions_in(handler)
    }
    return tracing.trace(machine, either(latest.values()), shape, request)
