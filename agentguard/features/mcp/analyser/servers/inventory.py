"""From what the registry noted to the picture of each server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from os.path import commonpath

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Data,
    Foreign,
    Obj,
    Shape,
    Value,
    either,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.libraries.registry import Declaration, Draft, Registry
from agentguard.features.mcp.analyser.picture import Prompt, Resource, Sdk, Server, Tool
from agentguard.features.mcp.analyser.servers import declared, gathered, listed, tracing
from agentguard.features.mcp.analyser.syntax.form import Const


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
            self.resources.update({(it.at, it.name): it for it in map(reader.resource, items.items) if it.name})
        for name, item in reader.named(items) if primitive != RESOURCES else ():
            if primitive == PROMPTS:
                self.prompts[name] = reader.prompt(name, item)
            elif name not in self.tools:
                self.tools[name] = reader.tool(name, item)
        if items.is_open:
            self.unlisted.add(primitive)

    def add_declared(self, machine: Machine, sdk: Sdk, said: Declaration, prefix: str) -> None:
        reader = declared.Reader(machine, sdk, said)
        if said.primitive == RESOURCES:
            resource = reader.resource()
            self.resources[resource.at, resource.name] = resource
            return
        if not reader.names:
            self.unlisted.add(said.primitive)
        # One with a computed name is still traced, under the place of its handler.
        unnamed = [f"at {reader.function.at}"] if reader.function else []
        for name in [prefix + it for it in reader.names] or unnamed:
            if said.primitive == PROMPTS:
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
    drafts = _drafts(registry)
    distinct = {_outline(draft): draft for draft in reversed(drafts)}  # one for each transport is still one server
    found = [_server(machine, registry, draft, texts) for draft in reversed(distinct.values())]
    # A server with nothing on it, beside one with something, is a base class or a placeholder.
    return [it for it in found if it.tools or it.resources or it.prompts] or found[:1]


def _outline(draft: Draft) -> object:
    handlers = {getattr(it, "function", None) for given in draft.handlers.values() for it in given}
    return declared.known_text(draft.name), frozenset(it.at for it in draft.declarations), frozenset(handlers)


def _drafts(registry: Registry) -> list[Draft]:
    drafts = list(registry.drafts.values())
    if not drafts and registry.typed_strays:  # it is handed a server that a library made
        drafts = [Draft(*registry.typed_strays[0])]
        drafts[0].name = drafts[0].version = UNKNOWN
    for is_python, stray in registry.strays.items():
        candidates = [it for it in drafts if it.sdk.is_python == is_python]
        for declaration in stray.declarations if candidates else ():
            _nearest([it for it in candidates if not _is_low(it)] or candidates, declaration.at).declarations.append(
                declaration
            )
        for owner in [it for it in candidates if _is_low(it)] or candidates[:1]:
            if not stray.handlers.keys() <= owner.handlers.keys() or stray.capabilities:
                owner.handlers = stray.handlers | owner.handlers
                owner.capabilities = owner.capabilities and [UNKNOWN]
    inner = {id(it) for draft in drafts for it, _ in draft.mounted}
    return [draft for draft in drafts if id(draft) not in inner] or drafts


def _is_low(draft: Draft) -> bool:
    return draft.sdk in (sdks.PYTHON_1_LOW, sdks.PYTHON_2_LOW, sdks.SCRIPT_LOW)


def _nearest(drafts: Sequence[Draft], at: Location) -> Draft:
    return max(drafts, key=lambda it: len(commonpath([it.at.path if it.at else "", at.path])))


def _declarations(draft: Draft, prefix: str = "", depth: int = 0) -> Iterator[tuple[Declaration, str]]:
    yield from ((declaration, prefix) for declaration in draft.declarations)
    for inner, name in {(id(it), string(name)): (it, string(name)) for it, name in draft.mounted if depth < 4}.values():
        yield from _declarations(inner, f"{prefix}{name}_" if name else prefix, depth + 1)


def _server(machine: Machine, registry: Registry, draft: Draft, texts: Mapping[str, str]) -> Server:
    at, sdk, contents = draft.at or Location(""), draft.sdk, Contents()
    high = sdk if not _is_low(draft) else sdks.PYTHON_FASTMCP if sdk.is_python else sdks.SCRIPT
    for declaration, prefix in list(_declarations(draft)):
        machine.attempt(partial(contents.add_declared, machine, high, declaration, prefix))
    low = sdk if _is_low(draft) else sdks.PYTHON_1_LOW if sdk.is_python else sdks.SCRIPT_LOW
    reader = listed.Reader(machine, low, at, partial(_ask, machine, draft, low))
    for method in [it for it in listed.METHODS if it in draft.handlers]:
        machine.attempt(partial(contents.add_listed, reader, method))
    if draft.is_computed or ("tools/call" in draft.handlers and not contents.tools):
        contents.unlisted.add(TOOLS)
    is_partial = TOOLS in contents.unlisted or not (contents.tools or contents.resources or contents.prompts)
    if is_partial and (lookalikes := gathered.tools(machine, registry, reader, contents.tools.keys(), texts)):
        contents.tools.update(lookalikes)
        contents.unlisted.add(TOOLS)
    name, version, capabilities = draft.name, draft.version, draft.capabilities
    for options in registry.options if _is_low(draft) and sdk.is_python else ():
        name, version = options.get(-1, "server_name"), options.get(-1, "server_version")
        given = options.get(-1, "capabilities")
        capabilities = (
            [given]
            if isinstance(given, Obj) or (isinstance(given, Foreign) and given.name == "ServerCapabilities")
            else None
        )
    handled = {method.partition("/")[0] for method in draft.handlers} & {TOOLS, RESOURCES, PROMPTS}
    undeclared = frozenset() if capabilities is None else omitted(capabilities, handled)
    return contents.of(Server(at, sdk, declared.known_text(name), declared.known_text(version), undeclared=undeclared))


def omitted(capabilities: Sequence[Value], handled: set[str]) -> frozenset[str] | None:
    """The handled primitives that hand-written capabilities leave out, or None if they are computed."""
    missing, is_known = set(handled), True
    for option in present(either(capabilities)):
        if isinstance(option, Foreign) and option.arguments and option.name == "ServerCapabilities":
            option = Obj(dict(option.arguments.keywords), option.arguments.at, rest=option.arguments.rest)
        missing -= option.fields.keys() if isinstance(option, Obj) else set()
        is_known &= tracing.is_literal(option)
    return frozenset(missing) if is_known or not missing else None


def _ask(
    machine: Machine, draft: Draft, sdk: Sdk, method: str, shape: Shape, params: Callable[[Data], dict[str, Value]]
) -> tracing.Outcome | None:
    at = draft.at or Location("")

    def request(given: Data) -> Arguments:
        fields = params(given)
        if sdk is sdks.PYTHON_1_LOW:
            return Arguments(list(fields.values()) or [UNKNOWN], at)
        message = Obj(fields, at, rest=UNKNOWN)
        message.is_map = False
        if sdk.is_python:
            return Arguments([UNKNOWN, message], at)
        return Arguments([Obj({"method": Const(method), "params": message}, at, rest=UNKNOWN), UNKNOWN], at)

    latest = {
        getattr(it, "function", it): it
        for handler in draft.handlers.get(method, ())
        for it in tracing.functions_in(handler)
    }
    return tracing.trace(machine, either(latest.values()), shape, request)
