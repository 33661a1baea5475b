"""Settle what the source left unknown, from what the running server listed."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from agentguard.base.model import Location
from agentguard.engine.project import Scope
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.analyser.model import (
    ITEM_KEYWORDS,
    Gap,
    Listing,
    Prompt,
    Resource,
    Schema,
    Sdk,
    Server,
    Tool,
)

Item = Mapping[str, object]
Found = tuple[list[Server], list[Gap]]
_LONGEST_NAME = 200  # which also bounds the nesting
_UNKNOWN_SDK = Sdk("not known", checks_arguments=False, catches_errors=False, wraps_results=False)


def settled(scope: Scope, listing: Listing, from_source: Callable[[Scope], Found]) -> Found:
    project = scope.project
    servers, gaps = from_source(scope)
    names = {item.get("name") for item in listing.items.get(TOOLS, ()) if isinstance(item.get("name"), str)}
    everywhere = [server for scope in project.scopes for server in from_source(scope)[0]]
    if everywhere:
        probed = max(
            everywhere,
            key=lambda server: (server.name == listing.name, len(names & {tool.name for tool in server.tools})),
        )
        return [_merged(server, listing) if server is probed else server for server in servers], gaps
    if scope is not project.scopes[0]:
        return [], gaps
    gaps = gaps or [Gap(Location(project.focus or "."), "the server's source was not found")]
    if listing.failure and not listing.is_running:
        return [], [*gaps, _not_probed(gaps[0].at, listing)]
    return [_merged(Server(gaps[0].at, _UNKNOWN_SDK, None, None, gaps=gaps), listing)], []


def _not_probed(at: Location, listing: Listing) -> Gap:
    return Gap(at, f"the server could not be probed: {listing.failure}", is_probe=True)


def _merged(server: Server, listing: Listing) -> Server:
    server = server._replace(listing=listing)
    if listing.failure:
        gap = _not_probed(server.at, listing)
        return server if listing.is_running else server._replace(gaps=[*server.gaps, gap])
    tools = {tool.name: tool for tool in server.tools}
    resources = {resource.name: resource for resource in server.resources if resource.uri}
    prompts = {prompt.name: prompt for prompt in server.prompts}
    for item in listing.items.get(TOOLS, ()):
        tools[_text(item, "name")] = _tool(item, tools.get(_text(item, "name")), server.at)
    for item in listing.items.get(RESOURCES, ()):
        uri = _text(item, "uriTemplate") or _text(item, "uri")
        resources[uri] = _resource(item, uri, resources.get(uri), server.at)
    for item in listing.items.get(PROMPTS, ()):
        prompts[_text(item, "name")] = _prompt(item, prompts.get(_text(item, "name")), server.at)
    return server._replace(
        name=listing.name if server.name is None else server.name,
        version=listing.version if server.version is None else server.version,
        tools=list(tools.values()),
        resources=list(resources.values()),
        prompts=list(prompts.values()),
        unlisted=frozenset(),
        undeclared=server.undeclared or frozenset(),
        transports=server.transports | {"stdio"},
        handshakes=frozenset({listing.handshake}),
        speaks_json_rpc=True,
    )


def _text(item: Item, key: str) -> str:
    value = item.get(key)
    return value if isinstance(value, str) else ""


def _list(item: Item, key: str) -> Sequence[object]:
    value = item.get(key)
    return value if isinstance(value, list) else ()


def _tool(item: Item, known: Tool | None, at: Location) -> Tool:
    written, schema = item.get("inputSchema"), Schema(is_absent=True)
    if isinstance(written, dict):
        properties = written.get("properties")
        properties = properties if isinstance(properties, dict) else {}
        required = [name for name in _list(written, "required") if isinstance(name, str)]
        undeclared = [] if written.keys() & {"allOf", "$ref"} else [name for name in required if name not in properties]
        schema = Schema(
            False, _text(written, "type"), bool(properties), undeclared, bare_arrays=list(_bare_arrays(written))
        )
    tool = known or Tool(_text(item, "name"), at, None, None, None)
    # The source shows faults that a listing hides, such as an untyped parameter.
    if tool.schema and not schema.is_absent:
        schema = tool.schema._replace(bare_arrays=schema.bare_arrays)
    return tool._replace(description=_text(item, "description"), schema=schema)


def _bare_arrays(schema: object, name: str = "") -> Iterator[str]:
    if not isinstance(schema, dict) or len(name) > _LONGEST_NAME:
        return
    if "array" in (schema.get("type"), *_list(schema, "type")) and schema.keys().isdisjoint(ITEM_KEYWORDS):
        yield name
    properties = schema.get("properties")
    for key, field in properties.items() if isinstance(properties, dict) else ():
        yield from _bare_arrays(field, f"{name}.{key}" if name else key or ".")
    yield from _bare_arrays(schema.get("items"), f"{name}[]")


def _resource(item: Item, uri: str, known: Resource | None, at: Location) -> Resource:
    resource = known or Resource(uri, at, None, uri, "uriTemplate" in item, None)
    return resource._replace(
        description=_text(item, "description"), mime_type=_text(item, "mimeType") or resource.mime_type
    )


def _prompt(item: Item, known: Prompt | None, at: Location) -> Prompt:
    prompt = known or Prompt(_text(item, "name"), at, None, None)
    listed = {
        _text(argument, "name"): _text(argument, "description")
        for argument in _list(item, "arguments")
        if isinstance(argument, dict)
    }
    arguments = {name: said or (prompt.arguments or {}).get(name) or "" for name, said in listed.items()}
    return prompt._replace(description=_text(item, "description"), arguments=arguments)
