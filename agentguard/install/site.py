"""A clone as the installer sees it: where git looks for hooks, and the files that say what they run."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from agentguard.base import limits
from agentguard.git.repository import Repository, search_path
from agentguard.parse.text import Text

RUN_INSTALL = "Run `agentguard install`."


class Route(NamedTuple):
    """A way from git to agentguard. One with a fault is meant to be such a way, and would not work."""

    through: str
    fault: str = ""
    remedy: str = ""

    def unless(self, fault: str, remedy: str) -> "Route":
        """With this fault, if there is one. It is met first, so it replaces any other."""
        return Route(self.through, fault, remedy) if fault else self


# From a shell script, and the name of what runs it, to the routes that lead through it.
Follow = Callable[[str, str], Iterator[Route]]


class Site:
    """`folder` stands in for the hooks folder, and `env` holds the variables that could switch a hook off."""

    def __init__(self, repository: Repository, folder: str = "", env: Mapping[str, str] = MappingProxyType({})) -> None:
        self.repository = repository
        self.top = repository.top
        self.env = env
        self._folder = folder

    @cached_property
    def folder(self) -> str:
        return self._folder or self.repository.hooks_folder()

    @cached_property
    def default_folder(self) -> str:
        """Where git looks without core.hooksPath."""
        return os.path.normpath(os.path.join(self.top, self.repository.text("rev-parse", "--git-common-dir"), "hooks"))

    @cached_property
    def folder_in_tree(self) -> str | None:
        """The hooks folder's path from the top, if it lies among the project's files."""
        path = self.path_of(self.folder)
        return None if path is None or path.partition("/")[0] == ".git" else path

    @cached_property
    def is_folder_global(self) -> bool:
        """Whether the user's or the system's config sends every repository to this same folder."""
        value = self.setting("core.hooksPath")
        if not value or self.path_of(self.folder) is not None:
            return False
        scopes = ("--local", "--worktree")
        return not any(self.setting("core.hooksPath", scope, "--includes") for scope in scopes)

    def setting(self, name: str, *options: str) -> str:
        return self.repository.text("config", *options, name, accept=(0, 1, 128))  # 128: no such scope here

    def path_of(self, place: str) -> str | None:
        """The path from the top, or None if the place, or a symlink on the way to it, leads outside."""
        real, inside = os.path.realpath(os.path.join(self.top, place)), os.path.join(self.top, "")
        if not os.path.join(real, "").startswith(inside):
            return None
        return real[len(inside) :].replace(os.sep, "/")

    def shown(self, place: str) -> str:
        return self.path_of(place) or place

    def text(self, path: str) -> Text | None:
        if self.path_of(path) is None or not os.path.isfile(os.path.join(self.top, path)):
            return None
        return Text(path, read(os.path.join(self.top, path)))

    def content(self, path: str) -> str:
        text = self.text(path)
        return text.content if text else ""

    def first_of(self, *paths: str) -> str:
        return next((path for path in paths if os.path.isfile(os.path.join(self.top, path))), "")

    def is_ignored(self, path: str) -> bool:
        return bool(self.repository.text("check-ignore", "--", f"./{path}", accept=(0, 1, 128)))

    def listed_in(self, variable: str) -> list[str]:
        return [name.strip() for name in self.env.get(variable, "").split(",")]


def read(place: str) -> bytes:
    """The start of a regular file, and nothing for any other place."""
    if not os.path.isfile(place) or not os.access(place, os.R_OK):
        return b""
    with open(place, "rb") as file:
        return file.read(limits.TEXT_BYTES)


def on_path(program: str) -> str | None:
    """Windows, or a `.` in PATH, would also offer a program from the repository itself."""
    found = None if "\0" in program else shutil.which(program, path=os.pathsep.join(search_path()))
    return found if found and os.path.isabs(found) else None
