"""Stands in for the SDKs, and notes what a server declares to them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from agentguard.base.model import Location
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    UNKNOWN,
    Arguments,
    Builtin,
    Closure,
    Data,
    Foreign,
    Kind,
    Obj,
    Value,
    either,
    options,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.picture import Sdk
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Const

_PRIMITIVES = {"tool": TOOLS, "resource": RESOURCES, "prompt": PROMPTS}
# The low-level request that each Python decorator, constructor argument and TypeScript schema stands for.
_REQUESTS = {
    "list_tools": "tools/list",
    "call_tool": "tools/call",
    "list_resources": "resources/list",
    "list_resource_templates": "resources/templates/list",
    "read_resource": "resources/read",
    "list_prompts": "prompts/list",
    "get_prompt": "prompts/get",
}
_REQUEST_SCHEMAS = {name.title().replace("_", "") + "RequestSchema": method for name, method in _REQUESTS.items()}
_UNMISTAKABLE = ("registerTool", "registerResource", "registerPrompt", "setRequestHandler")
_COMPUTED = ("from_openapi", "from_fastapi", "as_proxy", "add_provider")


class Declaration(NamedTuple):
    primitive: str
    at: Location
    name: Value
    handler: Value
    description: Value = NOTHING
    schema: Value = NOTHING
    uri: Value = NOTHING
    mime_type: Value = NOTHING


class Draft:
    """All that was said to the server made at one place. With no place, to servers that could not be told."""

    def __init__(self, sdk: Sdk, at: Location | None) -> None:
        self.sdk = sdk
        self.at = at
        self.name: Value = NOTHING
        self.version: Value = NOTHING
        self.capabilities: list[Value] | None = None  # None where the SDK derives them
        self.declarations: list[Declaration] = []
        self.handlers: dict[str, list[Value]] = {}
        self.mounted: list[tuple[Draft, Value]] = []
        self.is_computed = False


class Host(Obj):
    """A server object."""

    def __init__(self, draft: Draft, methods: dict[str, Value], at: Location) -> None:
        super().__init__(methods, at, rest=UNKNOWN)
        self.draft = draft
        self.is_map = False


class Registry:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.drafts: dict[Location, Draft] = {}
        self.strays = {True: Draft(sdks.PYTHON_FASTMCP, None), False: Draft(sdks.SCRIPT, None)}  # by "is Python"
        self.typed_strays: list[tuple[Sdk, Location]] = []  # where a server is used that a library may have made
        self.listed: list[Foreign] = []  # every `Tool(...)`
        self.options: list[Arguments] = []  # every `InitializationOptions(...)`

    def call(self, callee: Value, receiver: Value, name: str, arguments: Arguments) -> Value:
        """The result of a call that concerns a server, or None."""
        is_python = arguments.at.path.endswith(".py")
        if isinstance(callee, Foreign):
            return self._library_call(callee, arguments, is_python)
        return self._stray(name, arguments, is_python) if isinstance(receiver, Data) else None

    def construct(self, kind: Kind, arguments: Arguments) -> Value:
        sdk = sdks.of_bundled_class(kind)
        return self._server(sdk, arguments) if sdk else None

    def _library_call(self, callee: Foreign, arguments: Arguments, is_python: bool) -> Value:
        if sdk := sdks.of_class(callee, is_python):
            return self._server(sdk, arguments)
        owner = callee.owner
        if owner and callee.name in _COMPUTED and (sdk := sdks.of_class(owner, is_python)):
            host = self._server(sdk, arguments._replace(positional=[]))
            host.draft.is_computed = True
            return host
        if owner and owner.name == "instance" and owner.owner and (sdk := sdks.of_class(owner.owner, is_python)):
            self.typed_strays.append((sdk, arguments.at))
            return self._stray(callee.name, arguments, is_python)
        if callee.name in ("StdioServerTransport", "serveStdio") and callee.package.startswith("@modelcontext"):
            self.typed_strays.append((sdks.SCRIPT, arguments.at))
        if callee.package in ("mcp", "fastmcp", "mcp_types") and is_python:
            return self._python_helper(callee, arguments)
        if callee.name.startswith(("wrap", "instrument")) and isinstance(arguments.get(0), Host):
            return arguments.get(0)
        return self._stray(callee.name, arguments, is_python) if callee.name in _UNMISTAKABLE else None

    def _python_helper(self, callee: Foreign, arguments: Arguments) -> Value:
        if callee.name == "InitializationOptions":
            self.options.append(arguments)
        elif callee.name == "Tool":
            self.listed.append(callee.called(arguments))
        elif callee.name == "from_function":
            return callee.called(arguments)
        elif callee.name.removeprefix("mcp_") in _PRIMITIVES:  # a mixin's, an extension's or a free-standing one
            return self._stray(callee.name.removeprefix("mcp_"), arguments, True)
        return None

    def _stray(self, name: str, arguments: Arguments, is_python: bool) -> Value:
        method = None if self.machine.trace else _methods(is_python).get(name)
        return method(self, self.strays[is_python], arguments) if method else None

    def _server(self, sdk: Sdk, arguments: Arguments) -> Host:
        draft = self.drafts.setdefault(arguments.at, Draft(sdk, arguments.at))
        methods = {
            name: Builtin(partial(self._declare, method, draft)) for name, method in _methods(sdk.is_python).items()
        }
        host = Host(draft, dict(methods), arguments.at)
        for inner in ("server", "experimental", "tasks", "_mcp_server", "local_provider"):
            host.fields[inner] = host
        if sdk.is_python:
            name, version = arguments.get(0, "name"), arguments.get(1 if sdk is sdks.PYTHON_1_LOW else -1, "version")
            name, version = (UNKNOWN if it == NOTHING and arguments.rest else it for it in (name, version))
            self._python_options(draft, arguments)
        else:
            name, version = (self.setting(arguments.get(0), key) for key in ("name", "version"))
            if sdk is sdks.SCRIPT_LOW:  # releases before 0.5 took the capabilities in the first argument, or none
                given = (self.setting(arguments.get(place), "capabilities") for place in (0, 1))
                draft.capabilities = [*(draft.capabilities or []), *given]
        draft.name, draft.version = either([draft.name, name]), either([draft.version, version])
        return host

    def setting(self, settings: Value, key: str) -> Value:
        """An empty record usually may be filled elsewhere, but one that the SDK is given now is empty."""
        is_empty = isinstance(settings, Obj) and not (settings.fields or settings.rest or settings.kind)
        return NOTHING if is_empty else self.machine.member(settings, key)

    def _declare(self, method: Method, draft: Draft, arguments: Arguments) -> Value:
        self.machine.effects += 1
        return method(self, draft, arguments)

    def _python_options(self, draft: Draft, arguments: Arguments) -> None:
        for keyword, value in arguments.keywords.items():
            if keyword.startswith("on_") and (request := _REQUESTS.get(keyword[3:])):
                _request_handler(self, draft, arguments.of(Const(request), value))
            elif keyword in (TOOLS, RESOURCES):
                for item in members.elements(self.machine, value).items:
                    _python_added(keyword, self, draft, arguments.of(item))


Method = Callable[[Registry, Draft, Arguments], Value]


def _python_declare(primitive: str, draft: Draft, handler: Value, arguments: Arguments) -> Value:
    def given(position: int, *names: str) -> Value:
        found = arguments.get(position, *names)
        return UNKNOWN if found == NOTHING and arguments.rest else found

    is_resource = primitive == RESOURCES
    name = arguments.get(-1 if is_resource else 0, "name", "name_or_fn")
    uri = given(0, "uri", "uri_template") if is_resource else NOTHING
    about = given(-1, "description"), NOTHING, uri, given(-1, "mime_type")
    draft.declarations.append(Declaration(primitive, arguments.at, name, handler, *about))
    return handler


def _python_decorator(primitive: str, _registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    if any(isinstance(it, Closure | Builtin) for it in options(arguments.get(0))):
        return _python_declare(primitive, draft, arguments.get(0), arguments._replace(positional=[]))
    return Builtin(lambda inner: _python_declare(primitive, draft, inner.get(0), arguments))


def _python_added(primitive: str, _registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    for added in present(arguments.get(0, "fn", "tool", "resource", "prompt")):
        said = added.arguments if isinstance(added, Foreign) and added.arguments else arguments
        handler = added if said is arguments else said.get(0, "fn")
        rest = said._replace(positional=said.positional[1:], at=arguments.at)
        _python_declare(primitive, draft, UNKNOWN if handler == NOTHING else handler, rest)
    return UNKNOWN


def _python_request(request: str, _registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    def register(inner: Arguments) -> Value:
        draft.handlers.setdefault(request, []).append(inner.get(0))
        return inner.get(0)

    return UNKNOWN if arguments.positional else Builtin(register)


def _mount(_registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    prefixes = [it for it in arguments.positional if isinstance(it, Const)]
    prefix = prefixes[0] if prefixes else arguments.get(-1, "prefix", "namespace")
    inner = [it.rest if isinstance(it, Obj) and it.kind else it for value in arguments.values for it in options(value)]
    mounted = [(it.draft, prefix) for it in inner if isinstance(it, Host) and it.draft is not draft]
    draft.mounted.extend(mounted)
    draft.is_computed |= not mounted
    return UNKNOWN


def _request_handler(_registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    key = arguments.get(0)
    request = _REQUEST_SCHEMAS.get(key.name) if isinstance(key, Foreign) else string(key)
    if request in _REQUESTS.values():
        draft.handlers.setdefault(str(request), []).append(arguments.positional[-1])
    draft.sdk = sdks.PYTHON_2_LOW if draft.sdk is sdks.PYTHON_1_LOW else draft.sdk
    return UNKNOWN


def _capabilities(_registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    if draft.capabilities is not None or not draft.at:
        draft.capabilities = [*(draft.capabilities or []), arguments.get(0)]
    return UNKNOWN


def _script_registered(primitive: str, registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    """`registerTool(name, config, handler)`, and `resource(name, uri, config?, handler)`."""
    padded: list[Value] = [*arguments.positional, *[UNKNOWN] * (2 - len(arguments.positional))]
    name, *middle, handler = padded
    uri = middle.pop(0) if middle and primitive == RESOURCES else NOTHING
    description, schema, mime_type = (
        registry.setting(middle[0], key) if middle else NOTHING
        for key in ("description", "inputSchema" if primitive == TOOLS else "argsSchema", "mimeType")
    )
    draft.declarations.append(Declaration(primitive, arguments.at, name, handler, description, schema, uri, mime_type))
    return UNKNOWN


def _script_positional(primitive: str, _registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    """`tool(name, description?, shape?, annotations?, handler)`."""
    if len(arguments.positional) < 2 or not (draft.at or isinstance(options(arguments.positional[-1])[0], Closure)):
        return UNKNOWN
    given = list(arguments.positional)
    if len(given) > 2 and isinstance(given[-1], Obj) and isinstance(given[-2], Closure):
        given.pop()  # the SDK ignores whatever follows the handler
    name, *middle, handler = given
    is_described = bool(middle) and not any(isinstance(it, Obj) for it in options(middle[0]))
    if len(middle) == 1 and isinstance(middle[0], Foreign):  # a description or a shape
        middle, is_described = [UNKNOWN, middle[0]], True
    description = middle.pop(0) if is_described else NOTHING
    shapes = [it for it in middle if not _is_annotations(it)]
    schema = shapes[0] if shapes else UNKNOWN if description == UNKNOWN else NOTHING
    draft.declarations.append(Declaration(primitive, arguments.at, name, handler, description, schema))
    return UNKNOWN


def _is_annotations(value: Value) -> bool:
    if not isinstance(value, Obj) or not value.fields:
        return False
    return all(key.endswith("Hint") or string(it) is not None for key, it in value.fields.items())


def _script_added(primitive: str, registry: Registry, draft: Draft, arguments: Arguments) -> Value:
    """The `addTool({...})` of npm's fastmcp, and its plural."""
    given = arguments.get(0)
    if draft.sdk is not sdks.SCRIPT_FASTMCP and draft.at:
        return UNKNOWN
    for item in [given] if isinstance(given, Obj | Data) else members.elements(registry.machine, given).items:

        def field(*keys: str, item: Value = item) -> Value:
            return either(it for key in keys for it in present(registry.machine.member(item, key)))

        about = field("description"), field("parameters", "arguments"), field("uri", "uriTemplate"), field("mimeType")
        draft.declarations.append(Declaration(primitive, arguments.at, field("name"), field("execute", "load"), *about))
    return UNKNOWN


_PYTHON_METHODS: dict[str, Method] = {
    **{name: partial(_python_decorator, primitive) for name, primitive in _PRIMITIVES.items()},
    **{f"add_{name}": partial(_python_added, primitive) for name, primitive in _PRIMITIVES.items()},
    **{name: partial(_python_request, request) for name, request in _REQUESTS.items()},
    "add_template": partial(_python_added, RESOURCES),
    "add_request_handler": _request_handler,
    **dict.fromkeys(("mount", "import_server", "add_provider"), _mount),
}
_SCRIPT_METHODS: dict[str, Method] = {
    **{f"register{name.title()}": partial(_script_registered, primitive) for name, primitive in _PRIMITIVES.items()},
    **{
        f"add{name.title()}{ending}": partial(_script_added, primitive)
        for name, primitive in _PRIMITIVES.items()
        for ending in ("", "s", "Template", "Templates")
    },
    "registerToolTask": partial(_script_registered, TOOLS),
    "tool": partial(_script_positional, TOOLS),
    "prompt": partial(_script_positional, PROMPTS),
    "resource": partial(_script_registered, RESOURCES),
    "setRequestHandler": _request_handler,
    "registerCapabilities": _capabilities,
}


def _methods(is_python: bool) -> dict[str, Method]:
    return _PYTHON_METHODS if is_python else _SCRIPT_METHODS
