"""Read one package: its servers, and what stood in the way."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from agentguard import paths
from agentguard.model import Location
from agentguard.readers.mcp import discovery, hand_written, inventory, sdks, startup
from agentguard.readers.mcp.library import Library
from agentguard.readers.mcp.machine import Machine
from agentguard.readers.mcp.modules import Modules
from agentguard.readers.mcp.picture import Gap, Server
from agentguard.readers.mcp.registry import Registry
from agentguard.sources.snapshot import Snapshot

_TRANSPORTS = {
    "stdio": "StdioServerTransport( stdio_server( serveStdio run_stdio 'stdio' \"stdio\" sys.stdin process.stdin",
    "http": "StreamableHTTPServerTransport( StreamableHTTPSessionManager( streamable-http http_app( createMcpHandler "
    "run_http run_streamable_http httpStream transport='http' transport=\"http\"",
    "sse": "SSEServerTransport( SseServerTransport( sse_app( run_sse 'sse' \"sse\"",
}
_OTHER_TRANSPORTS = ".connect( .start( .listen( .run( .run_async( .serve_forever("
_LATEST = (sdks.PYTHON_2, sdks.PYTHON_2_LOW, sdks.PYTHON_FASTMCP)
_ONLY_SOURCE = frozenset({"dist", "build", "out"})
_DEEPEST_STACK = 6000


def analyse(files: Snapshot, package: discovery.Package) -> tuple[list[Server], list[Gap]]:
    """The servers, or else the reasons why none could be read. Built output is read only if the source has none."""

    def is_built(path: str) -> bool:
        return not _ONLY_SOURCE.isdisjoint(paths.below(path, package.root).split("/")[:-1])

    gaps: list[Gap] = []
    with _deep_stack():
        for built in (False, True):
            if marked := [path for path in package.marked if is_built(path) == built]:
                sources = [path for path in package.sources if is_built(path) == built]
                servers, gaps = _analyse(files, discovery.Package(package.root, sources, marked))
                if servers or gaps:
                    return servers, gaps
    return [], gaps


@contextmanager
def _deep_stack() -> Iterator[None]:
    """Each call that is followed takes some twenty Python frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _analyse(files: Snapshot, package: discovery.Package) -> tuple[list[Server], list[Gap]]:
    texts = {path: discovery.content(files, path).decode("utf-8", "replace") for path in package.sources}
    machine = Machine(Modules(files, package.root))
    registry = Registry(machine)
    library = machine.library = Library(machine, registry)
    startup.start_up(machine, texts, package.marked)
    servers = inventory.servers(machine, registry, texts)
    taken = {server.at.path for server in servers}
    for path in package.marked:
        is_candidate = path not in taken and re.search("tools/list|serverInfo", texts[path])
        if (
            is_candidate
            and not discovery.names_an_sdk(texts[path])
            and (found := hand_written.server(library, path, texts))
        ):
            servers.append(found)
    gaps = [Gap(error.at, error.cause) for error in machine.modules.unreadable]
    if not servers:
        return [], [
            *(gap for gap in gaps if _is_server_text(texts.get(gap.at.path, ""))),
            *_unsupported(texts, package),
        ]
    if machine.cut_short:
        gaps.append(Gap(servers[0].at, "part of it is too intricate to follow"))
    read = sorted(machine.modules.texts)
    return [_completed(it, texts)._replace(files=_own(it, read), gaps=gaps) for it in servers], []


def _own(server: Server, files: list[str]) -> list[str]:
    return [path for path in files if path.endswith(".py") == server.sdk.is_python]


def _completed(server: Server, texts: Mapping[str, str]) -> Server:
    """How it is served is read from the text, since that is often chosen at run time and in another file."""
    own = [texts[path] for path in _own(server, list(texts))]

    def mentions(*words: str) -> bool:
        return any(word in text for text in own for word in words)

    found = {name for name, words in _TRANSPORTS.items() if mentions(*words.split())}
    if not found and mentions(*_OTHER_TRANSPORTS.split()):
        found = {"stdio" if server.sdk.is_python else "custom"}
    if server.sdk in _LATEST or mentions("serveStdio", "createMcpHandler"):
        server = server._replace(handshakes=server.handshakes | {"server/discover"})
    if mentions("console.log =", "redirect_stdout", "sys.stdout ="):
        tools = [it._replace(behaviour=it.behaviour and it.behaviour._replace(prints=())) for it in server.tools]
        server = server._replace(tools=tools)
    return server._replace(transports=frozenset(found))


def _is_server_text(text: str) -> bool:
    return bool(re.search(r"(?:Server|FastMCP)\(|tools/list", text))


def _unsupported(texts: Mapping[str, str], package: discovery.Package) -> Iterator[Gap]:
    for name in discovery.UNSUPPORTED:
        for path in package.marked:
            if found := re.search(rf"(?:from |require\()[\"']{re.escape(name)}[\"'/]", texts[path]):
                line = texts[path].count("\n", 0, found.start()) + 1
                yield Gap(Location(path, line), f"it uses {name}, a framework that is not supported")
                break
