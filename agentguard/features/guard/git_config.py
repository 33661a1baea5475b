"""Git settings that switch hooks off: another hooks folder, and the keys of hooks that are declared in config."""

import os
import shlex
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress

from agentguard.features.guard.gate import gate_is_on
from agentguard.features.guard.hook_files import HOOK_NAMES
from agentguard.features.guard.objection import Objection, disables
from agentguard.features.guard.session import Session
from agentguard.install.interpreter import SETTING, has_agentguard
from agentguard.install.routes import calls_agentguard
from agentguard.parse.invocations import Invocation
from agentguard.parse.options import Syntax, anywhere
from agentguard.parse.shell import Word, literal

_HOOKS_PATH = "core.hookspath"
_HOOK_PYTHON = SETTING.lower()
_SYNTAX = Syntax("ft", "file blob type default comment value")
_FALSE = ("false", "no", "off", "0", "")
_MOST_VARIABLES = 20  # of the form GIT_CONFIG_KEY_n
_ACTIONS = ("get", "list", "set", "unset", "remove-section", "rename-section")


def from_environment(call: Invocation) -> dict[str, Word]:
    """The settings that variables give to one run of git."""
    settings = {}
    with suppress(ValueError):  # git refuses an open quote too
        for setting in shlex.split(call.environment("GIT_CONFIG_PARAMETERS")):
            name, _, value = setting.partition("=")
            settings[name] = literal(value)
    for number in range(_MOST_VARIABLES):
        if name := call.environment(f"GIT_CONFIG_KEY_{number}"):
            settings[name] = literal(call.environment(f"GIT_CONFIG_VALUE_{number}"))
    return settings


def switched_off(session: Session, call: Invocation, folder: str, settings: Mapping[str, Word]) -> Iterator[str]:
    """The names of those settings under which agentguard would not run."""
    for name, value in settings.items():
        if name.lower() == _HOOKS_PATH:
            if not _keeps_gate(session, call, folder, value):
                yield "core.hooksPath"
        elif name.lower() == _HOOK_PYTHON:
            if not has_agentguard(value) or not os.path.basename(value).startswith("python"):
                yield name
        elif _is_our_hook(session, folder, name.rpartition(".")[0]) and _stops_hook(name, value):
            yield name


def in_command(session: Session, call: Invocation, folder: str, words: deque[Word]) -> Iterator[Objection]:
    """`git config`, in its old form with options and its new form with an action."""
    options, operands = anywhere(words, _SYNTAX)
    action = operands.pop(0) if operands and operands[0] in _ACTIONS else ""
    actions = (action, *(option.name.lstrip("-") for option in options))
    if not operands or any(name.startswith(("get", "list")) for name in actions):
        return
    name = operands[0]
    if any(action.endswith("-section") for action in actions):
        if _is_our_hook(session, folder, name):
            yield disables(f"removing {name} from git's config switches the hook off")
    elif any(action.startswith("unset") for action in actions):
        if _unsetting_stops_hook(session, folder, name):
            yield disables(f"unsetting {name} switches the hook off")
    elif len(operands) > 1:
        if name.lower().startswith("alias."):
            session.aliases[name.lower().removeprefix("alias.")] = operands[1]
        for setting in switched_off(session, call, folder, {name: operands[1]}):
            yield disables(f"changing {setting} switches the hook off")


def _keeps_gate(session: Session, call: Invocation, folder: str, hooks_path: Word) -> bool:
    repository = session.repository(folder)
    if repository is None:
        return os.path.normpath(hooks_path) == os.path.join(".git", "hooks")
    if not hooks_path:
        return False
    hooks = session.paths(call, [hooks_path], repository.top)[0]  # git reads it from the top of the work tree
    if hooks == session.default_hooks_folder(folder):
        return _default_keeps_gate(session, folder)
    return gate_is_on(session, folder, hooks)


def _default_keeps_gate(session: Session, folder: str) -> bool:
    """Going back to .git/hooks loses nothing if agentguard is there too, or was not running anyway."""
    is_on_there = gate_is_on(session, folder, session.default_hooks_folder(folder))
    return is_on_there or not gate_is_on(session, folder, session.hooks_folder(folder))


def _is_our_hook(session: Session, folder: str, section: str) -> bool:
    """Whether a section such as `hook.NAME` declares a hook that calls agentguard, or stands for a whole event."""
    kind, _, name = section.partition(".")
    if kind.lower() != "hook" or not name:
        return False
    return name in HOOK_NAMES or "agentguard" in name or calls_agentguard(session.setting(folder, f"{section}.command"))


def _stops_hook(name: str, value: str) -> bool:
    match name.rpartition(".")[2].lower():
        case "enabled":
            return value.lower() in _FALSE
        case "command":
            return not calls_agentguard(value)
        case "event":
            return not value  # an empty value clears the list of events
    return False


def _unsetting_stops_hook(session: Session, folder: str, name: str) -> bool:
    if name.lower() == _HOOKS_PATH:
        return not _default_keeps_gate(session, folder)
    section, _, key = name.rpartition(".")
    return key.lower() in ("command", "event") and _is_our_hook(session, folder, section)
