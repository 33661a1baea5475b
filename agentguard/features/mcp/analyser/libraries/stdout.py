"""What writes to stdout, and where a server takes stdout for the protocol."""

from collections import Counter
from typing import NamedTuple

from agentguard.features.mcp.analyser.evaluator.branches import Branch
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Closure,
    External,
    Obj,
    Value,
    options,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries.registry import ServerObject
from agentguard.features.mcp.analyser.model import Output
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

DOTENV = "dotenv.config"
_CONSOLE = frozenset(f"console.{name}" for name in ("log", "info", "debug", "dir", "table"))
_ECHOES = ("print", "click.echo", "click.secho", "typer.echo", "typer.secho", "rich.print", "pprint.pprint")
_LOG_SET_UPS = {"logging.basicConfig": -1, "logging.StreamHandler": 0}  # the position of the stream
_EXITS = ("process.exit", "sys.exit", "exit", "os._exit")
_TRANSPORTS = ("StdioServerTransport", "serveStdio", "stdio_server")
_MOST_TRANSPORTS = 3
_SDK_PACKAGES = ("@modelcontextprotocol/", "mcp")


class Event(NamedTuple):
    branch: Branch
    order: int


class Stdout:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outputs: list[tuple[Output, Event]] = []  # at start-up; a handler's go into its trace
        self.connections: list[tuple[Event, bool]] = []  # and whether the call returns only when the session is over
        self._times: Counter[Output] = Counter()

    def inspect(self, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> None:
        machine = self.machine
        if not isinstance(callee, External):
            if not machine.trace and (server := _started_on_stdio(machine, receiver, name, arguments)):
                self._run_lifespan(server, arguments)
                self._connect(blocks=server.registration.sdk.is_python)
        elif _writes(machine, callee.dotted, arguments):
            output = Output(arguments.at, callee.dotted)
            if not machine.trace:
                self._note_at_start_up(output)
            elif callee.dotted not in (DOTENV, *_LOG_SET_UPS):
                machine.trace.prints.append(arguments.at)
        elif callee.name in _TRANSPORTS and callee.package.startswith(_SDK_PACKAGES) and not machine.trace:
            self._connect(blocks=False)
        elif callee.dotted in _EXITS and machine.branch.parent:
            machine.branch.has_left = True

    def _note_at_start_up(self, output: Output) -> None:
        self.outputs.append((output, self._now()))
        self._times[output] += 1
        if self._times[output] < _MOST_TRANSPORTS:
            self.machine.note_effect()  # so no summary hides it on the next path, which may be stdio's

    @property
    def event_count(self) -> int:
        return len(self.outputs) + len(self.connections)

    def _now(self) -> Event:
        return Event(self.machine.branch, self.event_count)

    def _connect(self, blocks: bool) -> None:
        self.machine.note_effect()
        self.connections.append((self._now(), blocks))

    def _run_lifespan(self, server: ServerObject, arguments: Arguments) -> None:
        for lifespan in options(server.registration.lifespan):
            if isinstance(lifespan, Closure) and "print(" in lifespan.function.source():
                self.machine.call(lifespan, arguments.of(server))


def _writes(machine: Machine, name: str, arguments: Arguments) -> bool:
    if not arguments.at.path.endswith(".py"):
        if name == DOTENV:
            return _is_unset(machine, arguments.get(0), "quiet")
        return name in _CONSOLE or name == "process.stdout.write"
    if name in _ECHOES:
        stream = arguments.get(-1, "file", "stream")
        return _is_stdout(stream) or (stream == NOTHING and not arguments.rest and "err" not in arguments.keywords)
    if name in _LOG_SET_UPS:
        return _is_stdout(arguments.get(_LOG_SET_UPS[name], "stream"))
    return name == "sys.stdout.write"


def _is_stdout(stream: Value) -> bool:
    return isinstance(stream, External) and stream.dotted == "sys.stdout"


def _is_unset(machine: Machine, settings: Value, key: str) -> bool:
    if not isinstance(settings, Obj):
        return settings == NOTHING
    return not settings.rest and (key not in settings.fields or machine.member(settings, key) == Const(False))


def _started_on_stdio(machine: Machine, receiver: Value | None, name: str, arguments: Arguments) -> ServerObject | None:
    """The server, if this is a high-level server's `run()` or `start()` and its transport may be stdio."""
    server = receiver.rest if isinstance(receiver, Obj) and receiver.cls else receiver
    if not isinstance(server, ServerObject) or name not in ("run", "run_async", "run_stdio_async", "start"):
        return None
    transport = machine.member(arguments.get(0), "transportType") if name == "start" else arguments.get(0, "transport")
    names = [string(option) for option in present(transport)]
    is_low_level = len(arguments.positional) > 2  # it is given its streams
    return server if not is_low_level and (not names or "stdio" in names or None in names) else None
