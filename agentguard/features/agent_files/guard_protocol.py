"""How a host asks a hook about a shell command, and how it wants the answer."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

Json = Mapping[str, object]


class Shell(Enum):
    POSIX = auto()
    POWERSHELL = auto()
    NATIVE = auto()  # PowerShell on Windows, and a POSIX shell elsewhere


class Commands(NamedTuple):
    """What starts the guard, in each shell."""

    posix: str
    powershell: str


class GuardProtocol(NamedTuple):
    file: str  # holds the hook under `hooks`, then `event`
    event: str
    entry: Callable[[Commands], Json]  # the item in that list
    tools: Mapping[str, Shell]  # those that run commands, the usual one first
    signs: tuple[str, ...] = ()  # keys of an event that tell this host from another whose tool has the same name
    header: Json = MappingProxyType({})  # what a new file holds besides `hooks`
    project_variable: str = ""  # holds the project's folder, if the hook may start in another
    deny: Callable[[str], Json] | None = None  # the reply, given the reason; without one, exit code 2 refuses
    ask: Callable[[str], Json] | None = None  # without one, the host cannot ask the person
    refuses_on_error: bool = False  # it takes any exit code but 0 for a refusal
    personal_file: str = ""  # settings that take precedence over `file`
    off_switches: Mapping[str, bool] = MappingProxyType({})  # the key paths, and values, that stop all hooks
    next_step: str = ""  # what a person must do before the host runs a new hook


def grouped(matcher: str, timeout: int) -> Callable[[Commands], Json]:
    """Claude Code's shape for a hook, which other hosts have taken over."""

    def entry(commands: Commands) -> Json:
        return {"matcher": matcher, "hooks": [{"type": "command", "command": commands.posix, "timeout": timeout}]}

    return entry


def permission_decision(decision: str, reason: str) -> Json:
    return {"permissionDecision": decision, "permissionDecisionReason": reason}


def pre_tool_use_output(decision: str, reason: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **permission_decision(decision, reason)}}
