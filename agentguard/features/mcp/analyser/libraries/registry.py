"""Stands in for the SDKs, and notes what a server declares to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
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
    ClassValue,
    Closure,
    External,
    Obj,
    Symbolic,
    Value,
    either,
    options,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.model import Sdk
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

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


class Registration:
    """All that was said to the server made at one place. With no place, to servers that could not be told."""

    def __init__(self, sdk: Sdk, at: Location | None) -> None:
        self.sdk = sdk
        self.at = at
        self.name: Value = NOTHING
        self.version: Value = NOTHING
        self.capabilities: list[Value] | None = None  # None where the SDK derives them
        self.declarations: list[Declaration] = []
        self.said: set[tuple[Location, str | None]] = set()  # where each method was called, and for which name
        self.handlers: dict[str, list[Value]] = {}
        self.mounted: list[tuple[Registration, Value]] = []
        self.is_computed = False
        self.instructions: Value = NOTHING
        self.lifespan: Value = NOTHING


class ServerObject(Obj):
    """A server object."""

    def __init__(self, registration: Registration, methods: Mapping[str, Value], at: Location) -> None:
        super().__init__(methods, at, rest=UNKNOWN)
        self.registration = registration
        self.is_map = False


class Registry:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.registrations: dict[Location, Registration] = {}
        self.unattributed = {
            True: Registration(sdks.PYTHON_FASTMCP, None),
            False: Registration(sdks.SCRIPT, None),
        }  # by "is Python"
        self.library_made: list[tuple[Sdk, Location]] = []  # where a server is used that a library may have made
        self.made: list[tuple[Registration, int]] = []  # each making of a server, and its declarations until then
        self.listed: list[External] = []  # every `Tool(...)`
        self.options: list[Arguments] = []  # every `InitializationOptions(...)`

    @property
    def handlers(self) -> list[Value]:
        """A name is often declared once for each transport or setting, and only its first handler is traced."""
        first: dict[object, Value] = {}
        for registration in self._all:
            for declaration in registration.declarations:
                name = string(declaration.name) or id(declaration)
                first.setdefault((registration, declaration.primitive, name), declaration.handler)
        return list(first.values())

    @property
    def dispatchers(self) -> list[Value]:
        return [handler for registration in self._all for handler in registration.handlers.get("tools/call", ())]

    @property
    def _all(self) -> list[Registration]:
        return [*self.registrations.values(), *self.unattributed.values()]

    def call(self, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> Value | None:
        """The result of a call that concerns a server, or None."""
        is_python = arguments.at.path.endswith(".py")
        if isinstance(callee, External):
            return self._library_call(callee, arguments, is_python)
        return self._unattributed(name, arguments, is_python) if isinstance(receiver, Symbolic) else None

    def construct(self, cls: ClassValue, arguments: Arguments) -> Value | None:
        sdk = sdks.of_bundled_class(cls)
        return self._server(sdk, arguments) if sdk else None

    def _library_call(self, callee: External, arguments: Arguments, is_python: bool) -> Value | None:
        if sdk := sdks.of_class(callee, is_python):
            return self._server(sdk, arguments)
        owner = callee.owner
        if owner and callee.name in _COMPUTED and (sdk := sdks.of_class(owner, is_python)):
            server = self._server(sdk, arguments._replace(positional=[]))
            server.registration.is_computed = True
            return server
        if owner and owner.name == "instance" and owner.owner and (sdk := sdks.of_class(owner.owner, is_python)):
            self.library_made.append((sdk, arguments.at))
            return self._unattributed(callee.name, arguments, is_python)
        if callee.name in ("StdioServerTransport", "serveStdio") and callee.package.startswith("@modelcontext"):
            self.library_made.append((sdks.SCRIPT, arguments.at))
        if callee.package in ("mcp", "fastmcp", "mcp_types") and is_python:
            return self._python_helper(callee, arguments)
        if callee.name.startswith(("wrap", "instrument")) and isinstance(arguments.get(0), ServerObject):
            return arguments.get(0)
        return self._unattributed(callee.name, arguments, is_python) if callee.name in _UNMISTAKABLE else None

    def _python_helper(self, callee: External, arguments: Arguments) -> Value | None:
        if callee.name == "InitializationOptions":
            self.options.append(arguments)
        elif callee.name == "Tool":
            self.listed.append(callee.called(arguments))
        elif callee.name == "from_function":
            return callee.called(arguments)
        elif callee.name.removeprefix("mcp_") in _PRIMITIVES:  # a mixin's, an extension's or a free-standing one
            return self._unattributed(callee.name.removeprefix("mcp_"), arguments, True)
        return None

    def _unattributed(self, name: str, arguments: Arguments, is_python: bool) -> Value | None:
        method = None if self.machine.trace else _methods(is_python).get(name)
        return method(self, self.unattributed[is_python], arguments) if method else None

    def _server(self, sdk: Sdk, arguments: Arguments) -> ServerObject:
        registration = self.registrations.setdefault(arguments.at, Registration(sdk, arguments.at))
        self.made.append((registration, len(registration.declarations)))
        methods = {
            name: Builtin(partial(self._declare, method, registration))
            for name, method in _methods(sdk.is_python).items()
        }
        server = ServerObject(registration, methods, arguments.at)
        for inner in ("server", "experimental", "tasks", "_mcp_server", "local_provider"):
            server.fields[inner] = server
        if sdk.is_python:
            name, version = arguments.get(0, "name"), arguments.get(1 if sdk is sdks.PYTHON_1_LOW else -1, "version")
            name, version = (
                UNKNOWN if setting == NOTHING and arguments.rest else setting for setting in (name, version)
            )
            self._python_options(registration, arguments)
            registration.instructions = arguments.get(1 if sdk.wraps_results else -1, "instructions")
            registration.lifespan = arguments.get(-1, "lifespan")
        else:
            name, version = (self.setting(arguments.get(0), key) for key in ("name", "version"))
            registration.instructions = self.setting(arguments.get(int(sdk is not sdks.SCRIPT_FASTMCP)), "instructions")
            if sdk is sdks.SCRIPT_LOW:  # releases before 0.5 took the capabilities in the first argument, or none
                given = (self.setting(arguments.get(place), "capabilities") for place in (0, 1))
                registration.capabilities = [*(registration.capabilities or []), *given]
        registration.name, registration.version = (
            either([registration.name, name]),
            either([registration.version, version]),
        )
        return server

    def setting(self, settings: Value, key: str) -> Value:
        """An empty record usually may be filled elsewhere, but one that the SDK is given now is empty."""
        is_empty = isinstance(settings, Obj) and not (settings.fields or settings.rest or settings.cls)
        return NOTHING if is_empty else self.machine.member(settings, key)

    def _declare(self, method: Method, registration: Registration, arguments: Arguments) -> Value:
        """A tool may set the server up again. That is no effect, or no summary would stand in for it."""
        declared = arguments.at, string(arguments.get(0))
        if not self.machine.trace or declared not in registration.said:
            self.machine.note_effect()
        registration.said.add(declared)
        return method(self, registration, arguments)

    def _python_options(self, registration: Registration, arguments: Arguments) -> None:
        for keyword, value in arguments.keywords.items():
            if keyword.startswith("on_") and (request := _REQUESTS.get(keyword[3:])):
                _request_handler(self, registration, arguments.of(Const(request), value))
            elif keyword in (TOOLS, RESOURCES):
                for item in members.elements(self.machine, value).items:
                    _python_added(keyword, self, registration, arguments.of(item))


Method = Callable[[Registry, Registration, Arguments], Value]


def _python_declare(primitive: str, registration: Registration, handler: Value, arguments: Arguments) -> Value:
    def given(position: int, *names: str) -> Value:
        found = arguments.get(position, *names)
        return UNKNOWN if found == NOTHING and arguments.rest else found

    is_resource = primitive == RESOURCES
    name = arguments.get(-1 if is_resource else 0, "name", "name_or_fn")
    uri = given(0, "uri", "uri_template") if is_resource else NOTHING
    about = given(-1, "description"), NOTHING, uri, given(-1, "mime_type")
    registration.declarations.append(Declaration(primitive, arguments.at, name, handler, *about))
    return handler


def _python_decorator(primitive: str, _registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    if any(isinstance(option, (Closure, Builtin)) for option in options(arguments.get(0))):
        return _python_declare(primitive, registration, arguments.get(0), arguments._replace(positional=[]))
    return Builtin(lambda inner: _python_declare(primitive, registration, inner.get(0), arguments))


def _python_added(primitive: str, _registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    for added in present(arguments.get(0, "fn", "tool", "resource", "prompt")):
        declaration = added.arguments if isinstance(added, External) and added.arguments else arguments
        handler = added if declaration is arguments else declaration.get(0, "fn")
        rest = declaration._replace(positional=declaration.positional[1:], at=arguments.at)
        _python_declare(primitive, registration, UNKNOWN if handler == NOTHING else handler, rest)
    return UNKNOWN


def _python_request(request: str, _registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    def register(inner: Arguments) -> Value:
        registration.handlers.setdefault(request, []).append(inner.get(0))
        return inner.get(0)

    return UNKNOWN if arguments.positional else Builtin(register)


def _mount(_registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    prefixes = [value for value in arguments.positional if isinstance(value, Const)]
    prefix = prefixes[0] if prefixes else arguments.get(-1, "prefix", "namespace")
    inner = [
        option.rest if isinstance(option, Obj) and option.cls else option
        for value in arguments.values
        for option in options(value)
    ]
    mounted = [
        (server.registration, prefix)
        for server in inner
        if isinstance(server, ServerObject) and server.registration is not registration
    ]
    registration.mounted.extend(mounted)
    registration.is_computed |= not mounted
    return UNKNOWN


def _request_handler(_registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    key = arguments.get(0)
    request = _REQUEST_SCHEMAS.get(key.name) if isinstance(key, External) else string(key)
    if request in _REQUESTS.values():
        registration.handlers.setdefault(str(request), []).append(arguments.positional[-1])
    registration.sdk = sdks.PYTHON_2_LOW if registration.sdk is sdks.PYTHON_1_LOW else registration.sdk
    return UNKNOWN


def _capabilities(_registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    if registration.capabilities is not None or not registration.at:
        registration.capabilities = [*(registration.capabilities or []), arguments.get(0)]
    return UNKNOWN


def _script_registered(primitive: str, registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    """`registerTool(name, config, handler)`, and `resource(name, uri, config?, handler)`."""
    padded: list[Value] = [*arguments.positional, *[UNKNOWN] * (2 - len(arguments.positional))]
    name, *middle, handler = padded
    uri = middle.pop(0) if middle and primitive == RESOURCES else NOTHING
    description, schema, mime_type = (
        registry.setting(middle[0], key) if middle else NOTHING
        for key in ("description", "inputSchema" if primitive == TOOLS else "argsSchema", "mimeType")
    )
    registration.declarations.append(
        Declaration(primitive, arguments.at, name, handler, description, schema, uri, mime_type)
    )
    return UNKNOWN


def _script_positional(primitive: str, _registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    """`tool(name, description?, shape?, annotations?, handler)`."""
    if len(arguments.positional) < 2 or not (
        registration.at or isinstance(options(arguments.positional[-1])[0], Closure)
    ):
        return UNKNOWN
    given = list(arguments.positional)
    if len(given) > 2 and isinstance(given[-1], Obj) and isinstance(given[-2], Closure):
        given.pop()  # the SDK ignores whatever follows the handler
    name, *middle, handler = given
    is_described = bool(middle) and not any(isinstance(option, Obj) for option in options(middle[0]))
    if len(middle) == 1 and isinstance(middle[0], External):  # a description or a shape
        middle, is_described = [UNKNOWN, middle[0]], True
    description = middle.pop(0) if is_described else NOTHING
    shapes = [argument for argument in middle if not _is_annotations(argument)]
    schema = shapes[0] if shapes else UNKNOWN if description == UNKNOWN else NOTHING
    registration.declarations.append(Declaration(primitive, arguments.at, name, handler, description, schema))
    return UNKNOWN


def _is_annotations(value: Value) -> bool:
    if not isinstance(value, Obj) or not value.fields:
        return False
    return all(key.endswith("Hint") or string(field) is not None for key, field in value.fields.items())


def _script_added(primitive: str, registry: Registry, registration: Registration, arguments: Arguments) -> Value:
    """The `addTool({...})` of npm's fastmcp, and its plural."""
    given = arguments.get(0)
    if registration.sdk is not sdks.SCRIPT_FASTMCP and registration.at:
        return UNKNOWN
    for item in [given] if isinstance(given, (Obj, Symbolic)) else members.elements(registry.machine, given).items:

        def field(*keys: str, item: Value = item) -> Value:
            return either(option for key in keys for option in present(registry.machine.member(item, key)))

        about = field("description"), field("parameters", "arguments"), field("uri", "uriTemplate"), field("mimeType")
        registration.declarations.append(
            Declaration(primitive, arguments.at, field("name"), field("execute", "load"), *about)
        )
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
