"""What a stdio server writes to stdout as it starts: on the path to its transport, or in a module that it imports."""

from functools import cache

from agentguard.features.mcp.analyser import dependencies, discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.branches import Branch, goes_with
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.libraries.library import Library
from agentguard.features.mcp.analyser.libraries.stdout import DOTENV, Event
from agentguard.features.mcp.analyser.model import Output, Server
from agentguard.features.mcp.analyser.servers import startup

_NOISY_DOTENV = 17  # neither 16 nor 18 writes to stdout


class StartupOutput:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._imports = cache(self._imports_of)

    def of(self, server: Server, is_the_only_one: bool) -> list[Output]:
        stdout, found = self._library.stdout, []
        # With no call to start it, a server is started by a command that imports its module.
        connections = stdout.connections or [(Event(Branch(None, server.at.path), 0), False)]
        for connection, blocks in list(connections):
            loaded = self._loaded_with(connection.branch.module)
            if is_the_only_one or server.at.path in loaded:
                loaded |= self._loaded_with(server.at.path)
                self._start_those_that_print(loaded)
                found += [output for output, event in stdout.outputs if _is_beside(event, connection, blocks, loaded)]
        return [output for output in dict.fromkeys(found) if self._is_real(output, server)]

    def _loaded_with(self, path: str) -> set[str]:
        loaded, pending = {path}, [path]
        while pending:
            fresh = self._imports(pending.pop()) - loaded
            loaded |= fresh
            pending += fresh
        return loaded

    def _imports_of(self, path: str) -> frozenset[str]:
        modules, memory = self._library.machine.modules, self._library.machine.memory

        def find() -> frozenset[str]:
            return modules.resolver.loaded_by(path, _text(modules, path))

        return memory.loaded_by(path, find) if memory else find()

    def _start_those_that_print(self, loaded: set[str]) -> None:
        machine, memory = self._library.machine, self._library.machine.memory
        for path in sorted(loaded):
            if (memory and memory.is_silent(path)) or not vocabulary.may_print(_text(machine.modules, path)):
                continue
            startup.start_modules(machine, [path])
            if memory and all(event.branch.module != path for _, event in self._library.stdout.outputs):
                memory.note_silent(path)

    def _is_real(self, output: Output, server: Server) -> bool:
        if not server.is_written_like(output.at.path):
            return False
        if output.call != DOTENV:
            return True
        modules = self._library.machine.modules
        is_silenced = any(vocabulary.QUIET_DOTENV in text for text in modules.texts.values())
        return not is_silenced and dependencies.major_version(modules.files, output.at.path, "dotenv") == _NOISY_DOTENV


def _is_beside(event: Event, connection: Event, blocks: bool, loaded: set[str]) -> bool:
    is_later = event.branch.module == connection.branch.module and event.order > connection.order
    if event.branch.module not in loaded or (is_later and blocks):
        return False
    return goes_with(event.branch, connection.branch, is_later)


def _text(modules: Modules, path: str) -> str:
    return modules.texts.get(path) or discovery.content(modules.files, path).decode("utf-8", "replace")
