"""The guard's entry in a host's settings, a file that a team shares and commits."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from agentguard.base import decoding, paths
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.edits import files
from agentguard.features.agent_files.guard_protocol import Commands, GuardProtocol
from agentguard.features.guard.protocols import GuardedHost, guarded_hosts
from agentguard.git.repository import Repository
from agentguard.install import interpreter
from agentguard.parse import json_edit
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text

# The shared file can name no path on one machine. Where agentguard is in a virtual environment that is not on PATH,
# the clone's own git config names the interpreter. On a machine with neither, the guard does nothing.
INTERPRETER = "agentguard.python"
_CLEAR_PYTHONPATH = "export PYTHONPATH=; "  # or a module of the repository could stand in for the guard
_POWERSHELL = (
    "$env:PYTHONPATH = ''; if (Get-Command agentguard -ErrorAction Ignore) { agentguard guard } "
    f"elseif ($py = git config {INTERPRETER}) {{ & $py -P -m agentguard guard }}; exit 0"
)
_PLAIN_COMMAND = re.compile(r"(?:\S*/)?agentguard guard")


class Handler(NamedTuple):
    """One of the guard's hooks in a file."""

    command: str
    group: Node  # the item of the event's list, which in some hosts is the handler itself
    path: list[json_edit.Step]
    is_generated: bool  # by `install`, and not by hand


def install(repository: Repository, host: GuardedHost) -> Iterator[str]:
    protocol = host.protocol
    raw = files.current(repository.top, protocol.file) or b""
    text = before = _decoded(protocol, raw)
    present = handlers(protocol, _parsed(host, text))
    if any(_is_outdated(protocol, handler) for handler in present):
        text = _with_guard(host, _without_guard(host, text))
    elif not present:
        text = _with_guard(host, text)
    if text != before:
        files.replace(os.path.join(repository.top, protocol.file), decoding.encode_like(raw, text))
    repository.run("config", "--local", INTERPRETER, interpreter.lasting(repository))
    if text == before:
        yield f"{protocol.file} already has the guard."
    else:
        yield f"{'Updated the guard in' if present else 'Added the guard to'} {protocol.file}. {protocol.next_step}"
    if rule := _ignoring_rule(repository, protocol.file):
        yield f"Git ignores that file ({rule}). To share it, remove that line, or run: git add -f {protocol.file}"
    elif text != before:
        yield "Commit that file to share the guard."


def uninstall(repository: Repository, host: GuardedHost) -> str:
    name = host.protocol.file
    raw = files.current(repository.top, name) or b""
    before = _decoded(host.protocol, raw)
    text = _without_guard(host, before)
    if text == before:
        message = f"{name} has no guard."
    elif text.split() in (_new_file(host.protocol).split(), ["{}"]):
        _delete(repository.top, name)
        message = f"Removed {name}, which held only the guard."
    else:
        files.replace(os.path.join(repository.top, name), decoding.encode_like(raw, text))
        message = f"Removed the guard from {name}."
    if not any(_mentions_guard(repository.top, other.protocol.file) for other in guarded_hosts().values()):
        repository.run("config", "--local", "--unset-all", INTERPRETER, accept=(0, 5))
    return message


def handlers(protocol: GuardProtocol, settings: Node) -> list[Handler]:
    """A command that does more than guard is the user's own, and is left out."""
    found = []
    generated = (_commands(protocol).posix, _commands(protocol).posix.removeprefix(_CLEAR_PYTHONPATH))
    for group_index, group in enumerate(settings["hooks"][protocol.event].items):
        path: list[json_edit.Step] = ["hooks", protocol.event, group_index]
        members = [(node, [*path, "hooks", index]) for index, node in enumerate(group["hooks"].items)]
        for node, place in members or [(group, path)]:
            command = node["command"].text or node["bash"].text
            if command in generated or _PLAIN_COMMAND.fullmatch(command):
                found.append(Handler(command, group, place, command in generated))
    return found


def _commands(protocol: GuardProtocol) -> Commands:
    # If the variable is unset, git stays where it is.
    git = f'git -C "${protocol.project_variable}"' if protocol.project_variable else "git"
    posix = (
        f"{_CLEAR_PYTHONPATH}if command -v agentguard >/dev/null; then agentguard guard; "
        f'elif py=$({git} config {INTERPRETER}); then "$py" -P -m agentguard guard; fi'
    )
    return Commands(posix, _POWERSHELL)


def _is_outdated(protocol: GuardProtocol, handler: Handler) -> bool:
    """The first release left PYTHONPATH alone, and did not match Claude Code's PowerShell tool."""
    commands = _commands(protocol)
    wanted = (commands.posix, protocol.entry(commands).get("matcher", ""))
    return handler.is_generated and (handler.command, handler.group["matcher"].text) != wanted


def _with_guard(host: GuardedHost, text: str) -> str:
    event, entry = host.protocol.event, host.protocol.entry(_commands(host.protocol))
    hooks = _parsed(host, text)["hooks"]
    if not hooks.present:
        return json_edit.appended(text, [], {event: [entry]}, "hooks")
    if not hooks.is_mapping:
        raise UsageError(f"{hooks.at}: hooks is {hooks.kind}, not a mapping of events; fix it and try again")
    if not hooks[event].present:
        return json_edit.appended(text, ["hooks"], [entry], event)
    if not hooks[event].is_list:
        raise UsageError(f"{hooks[event].at}: {event} is {hooks[event].kind}, not a list; fix it and try again")
    return json_edit.appended(text, ["hooks", event], entry)


def _without_guard(host: GuardedHost, text: str) -> str:
    while found := handlers(host.protocol, settings := _parsed(host, text)):
        text = json_edit.removed(text, _widest_part(host.protocol, settings, found[0]))
    return text


def _widest_part(protocol: GuardProtocol, settings: Node, handler: Handler) -> list[json_edit.Step]:
    """The path of the handler, or of what would be left empty without it."""
    if len(handler.group["hooks"].items) > 1:
        return handler.path
    if len(settings["hooks"][protocol.event].items) > 1:
        return handler.path[:3]
    return handler.path[:2] if len(settings["hooks"].fields) > 1 else handler.path[:1]


def _ignoring_rule(repository: Repository, name: str) -> str:
    """The place of the line that hides an untracked file."""
    if not repository.run("check-ignore", "--", name, accept=(0, 1)):
        return ""
    source, line, *_ = repository.run("check-ignore", "-vz", "--stdin", stdin=name.encode()).split(b"\0")
    return f"{paths.decode(source)}:{line.decode()}"


def _mentions_guard(top: str, name: str) -> bool:
    with suppress(UsageError):  # a link, which is not this command's business
        return b"agentguard guard" in (files.current(top, name) or b"")
    return True


def _delete(top: str, name: str) -> None:
    os.unlink(os.path.join(top, name))
    with suppress(OSError):  # the first folder that holds other files
        for folder in filter(None, paths.enclosing(name)):
            os.rmdir(os.path.join(top, folder))


def _new_file(protocol: GuardProtocol) -> str:
    return json.dumps(dict(protocol.header), indent=2) + "\n"


def _decoded(protocol: GuardProtocol, raw: bytes) -> str:
    if line := Text(protocol.file, raw).bad_line:
        raise UsageError(f"{protocol.file}:{line}: not valid UTF-8")
    text = decoding.decode(raw)
    return text if text.strip() else _new_file(protocol)


def _parsed(host: GuardedHost, text: str) -> Node:
    dialect = host.config.dialect
    try:
        settings = read_json(Text(host.protocol.file, text.encode()), dialect.comments, dialect.trailing_commas)
    except UnreadableError as error:
        raise UsageError(f"{error.at}: {error.cause}; fix it and try again") from None
    if not settings.is_mapping:
        raise UsageError(f"{settings.at}: it is {settings.kind}, not a mapping of settings")
    return settings
