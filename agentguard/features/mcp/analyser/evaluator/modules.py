"""From an import to the file that it means, and from a file to its lowered form."""

import json
import posixpath
import sys
from collections.abc import Iterator
from functools import cached_property

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.discovery import is_source
from agentguard.features.mcp.analyser.evaluator.values import UNKNOWN, External, Module, Value
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Node
from agentguard.git.snapshot import Snapshot
from agentguard.parse.text import read_text

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".jsx")
_ALIASES = ("~/", "@/", "#/", "#", "src/", "@src/")
_MOST_WORKSPACES = 300


class Modules:
    """The modules of one package. `root` is its folder."""

    def __init__(self, files: Snapshot, root: str) -> None:
        self.files = files
        self.root = root
        self.texts: dict[str, str] = {}  # of the files that were lowered
        self.unreadable: list[UnreadableError] = []
        self.consulted: set[str] = set()  # the files that imports led to, or would have if they were there
        self.sought: set[str] = set()  # where an import found no file, without the suffix
        self._modules: dict[str, Module] = {}
        self._python_modules: dict[str, Module | None] = {}
        self._resolved: dict[tuple[str, str], Value] = {}

    def at(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(path)
            self.consulted.add(path)
        return self._modules[path]

    @property
    def started(self) -> list[Module]:
        return [module for module in self._modules.values() if module.started]

    def body(self, module: Module) -> Node:
        try:
            if not (text := read_text(self.files, module.path, limits.SOURCE_BYTES)):
                return NOTHING  # a Python package with no __init__.py
            if module.is_python:
                from agentguard.features.mcp.analyser.syntax.lower_python import lower
            else:
                from agentguard.features.mcp.analyser.syntax.lower_script import lower
            body = lower(text)
        except UnreadableError as error:
            self.unreadable.append(error)
            return NOTHING
        self.texts[module.path] = text.content
        return body

    def imported(self, specifier: str, by: Module) -> Value:
        key = specifier, by.path
        if key not in self._resolved:
            find = self._python_import if by.is_python else self._script_import
            self._resolved[key] = find(specifier, paths.folder_of(by.path))
        return self._resolved[key]

    def submodule(self, package: Module, name: str) -> Module | None:
        is_package = paths.name_of(package.path) == "__init__.py"
        return self._python_module(paths.join(paths.folder_of(package.path), name)) if is_package else None

    def _python_import(self, specifier: str, folder: str) -> Value:
        dotted = specifier.lstrip(".")
        below, top = dotted.replace(".", "/"), dotted.partition(".")[0]
        if dotted != specifier:
            for _ in range(len(specifier) - len(dotted) - 1):
                folder = paths.folder_of(folder)
            if not below:
                return self.at(paths.join(folder, "__init__.py"))
            return self._python_module(paths.join(folder, below)) or UNKNOWN
        if top not in sys.stdlib_module_names and top not in ("mcp", "fastmcp"):
            for base in self._search_path(folder):
                if module := self._python_module(paths.join(base, below)):
                    return module
        return External(top, dotted, dotted.rpartition(".")[2])

    def _search_path(self, folder: str) -> Iterator[str]:
        """A package's own folder is not on the path, so its `git.py` does not hide the library `git`."""
        for base in paths.enclosing(paths.join(folder, "_")):
            if not self.files.mode(paths.join(base, "__init__.py")) or base == self.root:
                yield from (base, paths.join(base, "src"))

    def _python_module(self, stem: str) -> Module | None:
        if stem not in self._python_modules:
            self._python_modules[stem] = self._find_python_module(stem)
        return self._python_modules[stem]

    def _find_python_module(self, stem: str) -> Module | None:
        package = f"{stem}/__init__.py"
        if self._has(f"{stem}.py") and not self._has(package):
            return self.at(f"{stem}.py")
        is_a_package = self.files.mode(package) or any(path.endswith(".py") for path in self.files.under(stem))
        return self.at(package) if is_a_package else None

    def _script_import(self, specifier: str, folder: str) -> Value:
        if specifier.startswith("."):
            return self._script_module(posixpath.normpath(posixpath.join(folder, specifier))) or UNKNOWN
        if alias := next((prefix for prefix in _ALIASES if specifier.startswith(prefix)), None):
            stems = (paths.join(base, specifier.removeprefix(alias)) for base in self._source_folders(folder))
            return next(filter(None, map(self._script_module, stems)), UNKNOWN)
        name = specifier.removeprefix("node:").removeprefix("npm:")
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        if (home := self._workspaces.get(package)) is not None and not package.startswith("@modelcontextprotocol/"):
            inside = name[len(package) + 1 :] or "index"
            if module := self._script_module(paths.join(home, f"src/{inside}")):
                return module
        package = package[:1] + package[1:].partition("@")[0]  # Deno writes the version into the name
        return External(package, package, package)

    def _source_folders(self, folder: str) -> Iterator[str]:
        yield paths.join(self.root, "src")
        yield from reversed(
            [base for base in paths.enclosing(paths.join(folder, "_")) if paths.within(base, self.root)]
        )

    def _script_module(self, written: str) -> Module | None:
        stem, suffix = posixpath.splitext(written)
        stem = stem if suffix in _SCRIPT_SUFFIXES else written
        exact = [written] if suffix in _SCRIPT_SUFFIXES else []
        index = "index" if written == "." else f"{written}/index"
        candidates = [*exact, *(base + ending for base in (stem, index) for ending in _SCRIPT_SUFFIXES)]
        return next((self.at(path) for path in candidates if self._has(path)), None)

    def _has(self, path: str) -> bool:
        """A file that comes to be among the package's own sources shows in the list of those."""
        if self.files.mode(path):
            return True
        self.sought.add(path.rpartition(".")[0])
        if not (paths.within(path, self.root) and is_source(path)):
            self.consulted.add(path)
        return False

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        """The folder of each npm package in the repository, by its name."""
        found = {}
        manifests = [path for path in self.files.named("package.json") if "node_modules/" not in path]
        self.consulted.update(manifests[:_MOST_WORKSPACES])
        for path in manifests[:_MOST_WORKSPACES]:
            try:
                found[json.loads(self.files.read(path) or b"")["name"]] = paths.folder_of(path)
            except (UnreadableError, ValueError, LookupError, TypeError, RecursionError):
                continue  # then imports of it count as a library's
        return found
