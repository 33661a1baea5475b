"""The modules of one package, and their lowered form."""

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.evaluator.values import UNKNOWN, External, Module, Value
from agentguard.features.mcp.analyser.imports import Resolver
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Bodies, Node
from agentguard.git.snapshot import Snapshot
from agentguard.parse.text import Text, read_text


class Modules:
    """`root` is the package's folder. `bodies` are those of the Python files that have been parsed before."""

    def __init__(self, files: Snapshot, root: str, bodies: dict[str, Bodies]) -> None:
        self.files = files
        self._bodies = bodies
        self.resolver = Resolver(files, root)
        self.texts: dict[str, str] = {}  # of the files that were lowered
        self.unreadable: list[UnreadableError] = []
        self._modules: dict[str, Module] = {}

    def at(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(path)
            self.resolver.consulted.add(path)
        return self._modules[path]

    def body(self, module: Module) -> Node:
        try:
            if not (text := read_text(self.files, module.path, limits.SOURCE_BYTES)):
                return NOTHING  # a Python package with no __init__.py
            body = self._lowered(module, text)
        except UnreadableError as error:
            self.unreadable.append(error)
            return NOTHING
        self.texts[module.path] = text.content
        return body

    def _lowered(self, module: Module, text: Text) -> Node:
        if not module.is_python:
            from agentguard.features.mcp.analyser.syntax import lower_script

            return lower_script.lower(text)
        from agentguard.features.mcp.analyser.syntax import lower_python, python_bodies

        if module.path in self._bodies:
            return lower_python.lower(text, left_out=self._bodies[module.path])
        body = lower_python.lower(text)
        self._bodies[module.path] = python_bodies.bodies_in(text)
        return body

    def imported(self, specifier: str, by: Module) -> Value:
        path, package = self.resolver.target(specifier, by.path)
        if path:
            return self.at(path)
        if not package:
            return UNKNOWN
        dotted = specifier if by.is_python else package
        return External(package, dotted, dotted.rpartition(".")[2] if by.is_python else package)

    def submodule(self, package: Module, name: str) -> Module | None:
        path = self.resolver.submodule(package.path, name)
        return self.at(path) if path else None
