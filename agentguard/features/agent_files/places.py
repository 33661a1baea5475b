"""Match paths against the patterns of a declaration, and tell which hosts a repository uses."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

from agentguard.base import paths
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import hosts
from agentguard.features.agent_files.declaration import Host
from agentguard.git.snapshot import Snapshot

Names = TypeVarTuple("Names")
Value = TypeVar("Value")


def base_of(path: str, pattern: str) -> str | None:
    """The folder from which the path matches the pattern, or None."""
    head, wildcard, _ = pattern.partition("*")
    if not wildcard:
        return path.removesuffix(pattern).removesuffix("/") if f"/{path}".endswith(f"/{pattern}") else None
    base, found, rest = f"/{path}".rpartition(f"/{head}")
    return base[1:] if found and re.fullmatch(_expression(pattern.removeprefix(head)), rest, re.DOTALL) else None


@cache
def _expression(pattern: str) -> str:
    return re.escape(pattern).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]+")


def once_for(read: Callable[[Scope, *Names], Value]) -> Callable[[Scope, *Names], Value]:
    """Like `once`, for a reader that also takes names or paths."""

    @once
    def for_scope(scope: Scope) -> Callable[..., Value]:
        return cache(lambda *names: read(scope, *names))

    return lambda scope, *names: for_scope(scope)(*names)


@once_for
def hosts_in_use(scope: Scope, base: str) -> list[Host]:
    """Those with files of their own in this folder or around it. Trinity's runtime counts too."""
    folders = [base, *paths.enclosing(base)]
    found = [
        host
        for host in hosts.every()
        if (scope.is_agent and host.name == scope.runtime)
        or any(_has(scope.files, folder, mark) for folder in folders for mark in host.own)
    ]
    return found or [host for host in hosts.every() if host.is_presumed]


def _has(files: Snapshot, folder: str, mark: str) -> bool:
    place = paths.join(folder, mark.partition("/*")[0])
    if "*" in mark:
        return any(base_of(path, mark) == folder for path in files.under(place))
    return bool(files.mode(place) or files.under(place))
