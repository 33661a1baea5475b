"""Read one package: its servers, and what stood in the way."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.model import Location
from agentguard.features.mcp.analyser import discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.machine import Machine, Memory
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.libraries.library import Library
from agentguard.features.mcp.analyser.model import Gap, Server
from agentguard.features.mcp.analyser.room import with_room
from agentguard.features.mcp.analyser.servers import hand_written, inventory, startup
from agentguard.features.mcp.analyser.servers.startup_output import StartupOutput
from agentguard.git.snapshot import Snapshot

_CUT_SHORT = "part of it is too intricate to follow"
_LATEST = (sdks.PYTHON_2, sdks.PYTHON_2_LOW, sdks.PYTHON_FASTMCP)
_SOURCE, _BUILT, _BUNDLE = range(3)
_BUILT_FOLDERS = frozenset({"dist", "build", "out"})


class Analysis(NamedTuple):
    servers: list[Server]
    gaps: list[Gap]  # why there are none
    machines: list[Machine]


def analyse(
    files: Snapshot, package: discovery.Package, uses_summaries: bool = True, memory: Memory | None = None
) -> Analysis:
    """Built output is read only if the source has no server. The tools that `memory` knows are not traced."""
    files.read_ahead(package.sources)
    texts = {path: discovery.content(files, path).decode("utf-8", "replace") for path in package.sources}
    # A build often holds the same code twice, as an ES module and as CommonJS.
    twins = {path for path in texts if path.endswith(".cjs") and texts.keys() & {path[:-3] + "js", path[:-3] + "mjs"}}
    grades = {path: _grade(paths.below(path, package.root), text) for path, text in texts.items() if path not in twins}
    servers: list[Server] = []
    gaps: list[Gap] = []
    machines: list[Machine] = []
    for grade in (_SOURCE, _BUILT, _BUNDLE):
        if gaps or any(not discovery.is_aside(server.at.path) for server in servers):
            break
        read = {path: texts[path] for path in grades if grades[path] == grade}
        if marked := [path for path, text in read.items() if discovery.is_marked_text(text)]:
            library = Library(Modules(files, package.root, memory.bodies if memory else {}), uses_summaries, memory)
            machines.append(library.machine)
            found, gaps = with_room(partial(_analyse, library, read, marked, grade != _BUNDLE))
            servers.extend(
                other for other in found if other.name not in [server.name for server in servers] or grade == _SOURCE
            )
    return Analysis(servers, gaps, machines)


def _grade(path: str, text: str) -> int:
    if not path.endswith(".py") and discovery.is_bundle(text):
        return _BUNDLE
    return _SOURCE if _BUILT_FOLDERS.isdisjoint(path.split("/")[:-1]) else _BUILT


def _analyse(
    library: Library, texts: Mapping[str, str], marked: list[str], may_be_by_hand: bool
) -> tuple[list[Server], list[Gap]]:
    machine, registry, modules = library.machine, library.registry, library.machine.modules
    startup.start_up(machine, texts, marked)
    if not registry.registrations and (unread := [*_unreadable_servers(modules, texts), *_unsupported(texts, marked)]):
        return [], unread
    machine.finish_start_up()
    started = {**modules.texts, **texts}  # a server that another package makes may be connected there too
    if machine.memory:
        machine.memory.note_start_up(machine, registry.handlers, registry.dispatchers)
    servers = inventory.servers(machine, registry, texts)
    for path in marked if may_be_by_hand else ():
        if hand_written.may_be_in(texts[path]) and (found := hand_written.server(library, path, texts)):
            servers.append(found)
    if not servers:
        return [], _unreadable_servers(modules, texts)
    output = StartupOutput(library)
    servers = [
        _completed(server, texts if server.at.path in texts else started, output, len(servers) == 1)
        for server in servers
    ]
    gaps = [Gap(error.at, error.cause) for error in modules.unreadable]
    if machine.cut_short:
        gaps.append(Gap(servers[0].at, _CUT_SHORT))
    read = sorted(machine.modules.texts)
    return [server._replace(files=_own(server, read), gaps=gaps) for server in servers], []


def _own(server: Server, files: list[str]) -> list[str]:
    return [path for path in files if server.is_written_like(path)]


def _completed(server: Server, texts: Mapping[str, str], output: StartupOutput, is_the_only_one: bool) -> Server:
    own = [texts[path] for path in _own(server, list(texts))]

    def mentions(*words: str) -> bool:
        return any(word in text for text in own for word in words)

    found = {name for name, words in vocabulary.TRANSPORTS.items() if mentions(*words.split())}
    if not found and mentions(*vocabulary.OTHER_TRANSPORTS):
        found = {"stdio" if server.sdk.is_python else "custom"}
    if server.sdk in _LATEST or mentions("serveStdio", "createMcpHandler"):
        server = server._replace(handshakes=server.handshakes | {"server/discover"})
    if mentions(*vocabulary.REDIRECTS):
        tools = [
            tool._replace(behaviour=tool.behaviour and tool.behaviour._replace(prints=())) for tool in server.tools
        ]
        server = server._replace(tools=tools)
    elif "stdio" in found and not server.sdk.is_hand_written:  # a hand-written server's prints are its protocol
        server = server._replace(startup_output=output.of(server, is_the_only_one))
    return server._replace(transports=frozenset(found))


def _unreadable_servers(modules: Modules, texts: Mapping[str, str]) -> list[Gap]:
    gaps = (Gap(error.at, error.cause) for error in modules.unreadable)
    return [gap for gap in gaps if re.search(r"(?:Server|FastMCP)\(|tools/list", texts.get(gap.at.path, ""))]


def _unsupported(texts: Mapping[str, str], marked: list[str]) -> Iterator[Gap]:
    for name in discovery.UNSUPPORTED:
        for path in marked:
            if found := re.search(rf"(?:from |require\()[\"']{re.escape(name)}[\"'/]", texts[path]):
                line = texts[path].count("\n", 0, found.start()) + 1
                yield Gap(Location(path, line), f"it uses {name}, a framework that is not supported")
                break
