"""The coding agents. Each module here declares one as `HOST`, and is found by its presence and loaded on demand."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from agentguard.features.agent_files import HOST_NAMES

if TYPE_CHECKING:
    from agentguard.features.agent_files.declaration import Host


def named(name: str) -> "Host":
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


@cache
def every() -> tuple["Host", ...]:
    return tuple(map(named, HOST_NAMES))
