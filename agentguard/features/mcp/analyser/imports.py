"""From an import to the file that it means."""

import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.discovery import is_source
from agentguard.git.snapshot import Snapshot

PACKAGE_FILE = "__init__.py"

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".jsx")
_ALIASES = ("~/", "@/", "#/", "#", "src/", "@src/")
_MOST_WORKSPACES = 300
# Only the imports at the top level, which run at start. `import type` does not.
_SCRIPT_IMPORT = r"""(?x)
    \n (?: (?:import|export) \s (?!type\b) [^;'"()=]{0,2000}? \b from | import )
    \s* ['"] (?P<module> [^'"\n]+ )
"""
_REQUIRE = r"""(?x) \n [^\n(]{0,200}+ (?<= \b require ) \( \s* ['"] (?P<module> [^'"\n]+ )"""
_PYTHON_IMPORT = r"""(?x)
    \n (?: from \s+ (?P<package> [\w.]+ ) \s+ import \s+ (?P<names> \( [^()]* \) | .* )
         | import \s+ (?P<modules> .* ) )
"""


class Target(NamedTuple):
    """One of the repository's files, or else a library. With neither, the import leads nowhere."""

    path: str = ""
    package: str = ""


class Resolver:
    """Resolves the imports of one package. `root` is its folder."""

    def __init__(self, files: Snapshot, root: str) -> None:
        self.files = files
        self.root = root
        self.consulted: set[str] = set()  # the files that imports led to, or would have if they were there
        self.sought: set[str] = set()  # where an import found no file, without the suffix
        self._python_files: dict[str, str] = {}
        self._targets: dict[tuple[str, str, bool], Target] = {}

    def target(self, specifier: str, importer: str) -> Target:
        folder, is_python = paths.folder_of(importer), importer.endswith(".py")
        key = specifier, folder, is_python
        if key not in self._targets:
            self._targets[key] = (self._python_target if is_python else self._script_target)(specifier, folder)
        return self._targets[key]

    def submodule(self, package: str, name: str) -> str:
        is_package = paths.name_of(package) == PACKAGE_FILE
        return self._python_file(paths.join(paths.folder_of(package), name)) if is_package else ""

    def loaded_by(self, importer: str, text: str) -> frozenset[str]:
        """The files that a module imports as it starts. Reading the text spares parsing them all."""
        specifiers = (_python_specifiers if importer.endswith(".py") else _script_specifiers)(f"\n{text}")
        return frozenset(path for specifier in specifiers if (path := self.target(specifier, importer).path))

    def _python_target(self, specifier: str, folder: str) -> Target:
        dotted = specifier.lstrip(".")
        below, top = dotted.replace(".", "/"), dotted.partition(".")[0]
        if dotted != specifier:
            for _ in range(len(specifier) - len(dotted) - 1):
                folder = paths.folder_of(folder)
            if not below:
                return Target(self._found(paths.join(folder, PACKAGE_FILE)))
            return Target(self._python_file(paths.join(folder, below)))
        if top not in sys.stdlib_module_names and top not in ("mcp", "fastmcp"):
            for base in self._search_path(folder):
                if path := self._python_file(paths.join(base, below)):
                    return Target(path)
        return Target(package=top)

    def _search_path(self, folder: str) -> Iterator[str]:
        """A package's own folder is not on the path, so its `git.py` does not hide the library `git`."""
        for base in paths.enclosing(paths.join(folder, "_")):
            if not self.files.mode(paths.join(base, PACKAGE_FILE)) or base == self.root:
                yield from (base, paths.join(base, "src"))

    def _python_file(self, stem: str) -> str:
        if stem not in self._python_files:
            self._python_files[stem] = self._find_python_file(stem)
        return self._python_files[stem]

    def _find_python_file(self, stem: str) -> str:
        package = f"{stem}/{PACKAGE_FILE}"
        if self.files.mode(package):
            return self._found(package)
        if self._has(f"{stem}.py"):
            return self._found(f"{stem}.py")
        return self._found(package) if any(path.endswith(".py") for path in self.files.under(stem)) else ""

    def _script_target(self, specifier: str, folder: str) -> Target:
        if specifier.startswith("."):
            return Target(self._script_file(posixpath.normpath(posixpath.join(folder, specifier))))
        if alias := next((prefix for prefix in _ALIASES if specifier.startswith(prefix)), None):
            stems = (paths.join(base, specifier.removeprefix(alias)) for base in self._source_folders(folder))
            return Target(next(filter(None, map(self._script_file, stems)), ""))
        name = specifier.removeprefix("node:").removeprefix("npm:")
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        if (home := self._workspaces.get(package)) is not None and not package.startswith("@modelcontextprotocol/"):
            inside = name[len(package) + 1 :] or "index"
            if path := self._script_file(paths.join(home, f"src/{inside}")):
                return Target(path)
        return Target(package=package[:1] + package[1:].partition("@")[0])  # Deno writes the version into the name

    def _source_folders(self, folder: str) -> Iterator[str]:
        yield paths.join(self.root, "src")
        yield from reversed(
            [base for base in paths.enclosing(paths.join(folder, "_")) if paths.within(base, self.root)]
        )

    def _script_file(self, written: str) -> str:
        stem, suffix = posixpath.splitext(written)
        stem = stem if suffix in _SCRIPT_SUFFIXES else written
        exact = [written] if suffix in _SCRIPT_SUFFIXES else []
        index = "index" if written == "." else f"{written}/index"
        candidates = [*exact, *(base + ending for base in (stem, index) for ending in _SCRIPT_SUFFIXES)]
        return next((self._found(path) for path in candidates if self._has(path)), "")

    def _found(self, path: str) -> str:
        self.consulted.add(path)
        return path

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
        import json

        found = {}
        manifests = [path for path in self.files.named("package.json") if "node_modules/" not in path]
        self.consulted.update(manifests[:_MOST_WORKSPACES])
        for path in manifests[:_MOST_WORKSPACES]:
            try:
                found[json.loads(self.files.read(path) or b"")["name"]] = paths.folder_of(path)
            except (UnreadableError, ValueError, LookupError, TypeError, RecursionError):
                continue  # then imports of it count as a library's
        return found


def _script_specifiers(text: str) -> Iterator[str]:
    yield from re.findall(_SCRIPT_IMPORT, text)
    if "require(" in text:
        yield from re.findall(_REQUIRE, text)


def _python_specifiers(text: str) -> Iterator[str]:
    for package, names, modules in re.findall(_PYTHON_IMPORT, text):
        listed = re.findall(r"(?:^|[,(])\s*([\w.]+)", re.sub(r"#.*", "", names or modules))
        for name in listed:
            dotted = f"{package}{'' if package.endswith('.') or not package else '.'}{name}"
            # `a.b.c` runs the `__init__.py` of `a` and of `a.b` too.
            yield from (dotted[: dot.start()] for dot in re.finditer(r"(?<=\w)\.|$", dotted))
