"""What a stdio server writes to stdout as it starts: on the path to its transport, or in a module that it imports."""

import re
from collections.abc import Iterator
from functools import cache

from agentguard.features.mcp.analyser import dependencies, discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.branches import Branch, goes_with
from agentguard.features.mcp.analyser.evaluator.modules import Modules
from agentguard.features.mcp.analyser.evaluator.values import Module
from agentguard.features.mcp.analyser.libraries.library import Library
from agentguard.features.mcp.analyser.libraries.stdout import DOTENV, Event
from agentguard.features.mcp.analyser.model import Output, Server
from agentguard.features.mcp.analyser.servers import startup

_NOISY_DOTENV = 17  # neither 16 nor 18 writes to stdout
# Only the imports at the top level, which run at start. `import type` does not.
_SCRIPT_IMPORT = r"""(?mx)
    ^ (?: (?:import|export) \s (?!type\b) [^;'"()=]{0,2000}? \b from
        | import
        | (?:const|let|var)? [^\n(]{0,200}? \b require \( )
    \s* ['"] (?P<module> [^'"\n]+ )
"""
_PYTHON_IMPORT = r"""(?mx)
    ^ from \s+ (?P<package> [\w.]+ ) \s+ import \s+ (?P<names> \( [^()]* \) | .* )
  | ^ import \s+ (?P<modules> .* )
"""


class StartupOutput:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._imports = cache(lambda path: list(_imports(library.machine.modules, path)))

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
            fresh = set(self._imports(pending.pop())) - loaded
            loaded |= fresh
            pending += fresh
        return loaded

    def _start_those_that_print(self, loaded: set[str]) -> None:
        machine = self._library.machine
        waiting = (path for path in sorted(loaded) if not machine.modules.at(path).started)
        startup.start_modules(machine, (path for path in waiting if vocabulary.may_print(_text(machine.modules, path))))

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


def _imports(modules: Modules, path: str) -> Iterator[str]:
    """The repository's files that a module imports as it starts. Reading the text spares parsing them all."""
    importer, text = modules.at(path), _text(modules, path)
    specifiers = _python_imports(text) if importer.is_python else re.findall(_SCRIPT_IMPORT, text)
    for specifier in specifiers:
        if isinstance(module := modules.imported(specifier, importer), Module):
            yield module.path


def _python_imports(text: str) -> Iterator[str]:
    for package, names, modules in re.findall(_PYTHON_IMPORT, text):
        listed = re.findall(r"(?:^|[,(])\s*([\w.]+)", re.sub(r"#.*", "", names or modules))
        for name in listed:
            dotted = f"{package}{'' if package.endswith('.') or not package else '.'}{name}"
            # `a.b.c` runs the `__init__.py` of `a` and of `a.b` too.
            yield from (dotted[: dot.start()] for dot in re.finditer(r"(?<=\w)\.|$", dotted))
