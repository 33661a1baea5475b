"""The guard's entry in .claude/settings.json, a file that a team shares and commits."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from agentguard.base import decoding
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.edits import files
from agentguard.git.repository import Repository
from agentguard.parse import json_edit
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text

SETTINGS = ".claude/settings.json"
_EVENT = "PreToolUse"
# The shared file can name no path on one machine. Where agentguard is in a virtual environment that is not on PATH,
# the clone's own git config names the interpreter. On a machine with neither, the guard does nothing.
# The agent may have changed to another repository, so the project is named. If it is unset, git stays where it is.
INTERPRETER = "agentguard.python"
_FIND_AND_RUN = (
    "if command -v agentguard >/dev/null; then agentguard guard; "
    f'elif py=$(git -C "$CLAUDE_PROJECT_DIR" config {INTERPRETER}); then "$py" -P -m agentguard guard; fi'
)
_COMMAND = f"export PYTHONPATH=; {_FIND_AND_RUN}"  # or a module of the repository could stand in for the guard
_GROUP = {"matcher": "Bash", "hooks": [{"type": "command", "command": _COMMAND, "timeout": 10}]}


def install(repository: Repository) -> str:
    raw = files.current(repository.top, SETTINGS) or b""
    text = _decoded(raw)
    settings = _parsed(text)
    present = bool(our_handlers(settings))
    if not present:
        _save(repository.top, raw, _with_guard(text, settings))
    repository.run("config", "--local", INTERPRETER, sys.executable.replace(os.sep, "/"))
    if present:
        return f"{SETTINGS} already has the guard."
    return f"Added the guard to {SETTINGS}. Commit that file to share it; a running Claude Code may need a restart."


def uninstall(repository: Repository) -> str:
    raw = files.current(repository.top, SETTINGS) or b""
    text = before = _decoded(raw)
    while handlers := our_handlers(settings := _parsed(text)):
        text = json_edit.removed(text, _widest_part(settings, *handlers[0]))
    repository.run("config", "--local", "--unset-all", INTERPRETER, accept=(0, 5))
    if text == before:
        return f"{SETTINGS} has no guard."
    if settings.fields:
        _save(repository.top, raw, text)
        return f"Removed the guard from {SETTINGS}."
    place = os.path.join(repository.top, SETTINGS)
    os.unlink(place)
    with suppress(OSError):  # it holds other files
        os.rmdir(os.path.dirname(place))
    return f"Removed {SETTINGS}, which held only the guard."


def _with_guard(text: str, settings: Node) -> str:
    hooks, groups = settings["hooks"], settings["hooks"][_EVENT]
    if not hooks.present:
        return json_edit.appended(text, [], {_EVENT: [_GROUP]}, "hooks")
    if not hooks.is_mapping:
        raise UsageError(f"{hooks.at}: hooks is {hooks.kind}, not a mapping of events; mend it and try again")
    if not groups.present:
        return json_edit.appended(text, ["hooks"], [_GROUP], _EVENT)
    if not groups.is_list:
        raise UsageError(f"{groups.at}: {_EVENT} is {groups.kind}, not a list; mend it and try again")
    return json_edit.appended(text, ["hooks", _EVENT], _GROUP)


def our_handlers(settings: Node) -> list[tuple[int, int]]:
    """The index of the group, and of the handler in it. A command that does more than guard is the user's own."""
    return [
        (group_index, index)
        for group_index, group in enumerate(settings["hooks"][_EVENT].items)
        for index, handler in enumerate(group["hooks"].items)
        if (command := handler["command"].text) in (_COMMAND, _FIND_AND_RUN)
        or re.fullmatch(r"(?:\S*/)?agentguard guard", command)
    ]


def _widest_part(settings: Node, group_index: int, index: int) -> Sequence[json_edit.Step]:
    """The path of the handler, or of what would be left empty without it."""
    path: list[json_edit.Step] = ["hooks", _EVENT, group_index, "hooks", index]
    groups = settings["hooks"][_EVENT].items
    if len(groups[group_index]["hooks"].items) > 1:
        return path
    if len(groups) > 1:
        return path[:3]
    return path[:2] if len(settings["hooks"].fields) > 1 else path[:1]


def _decoded(raw: bytes) -> str:
    if line := Text(SETTINGS, raw).bad_line:
        raise UsageError(f"{SETTINGS}:{line}: not valid UTF-8")
    text = decoding.decode(raw)
    return text if text.strip() else "{}\n"


def _parsed(text: str) -> Node:
    try:
        settings = read_json(Text(SETTINGS, text.encode()))
    except UnreadableError as error:
        raise UsageError(f"{error.at}: {error.cause}; mend it and try again") from None
    if not settings.is_mapping:
        raise UsageError(f"{settings.at}: it is {settings.kind}, not a mapping of settings")
    return settings


def _save(top: str, raw: bytes, text: str) -> None:
    files.replace(os.path.join(top, SETTINGS), decoding.encode_like(raw, text))
