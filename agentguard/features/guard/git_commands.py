"""Git commands that get past the hook, also through an alias or a command that git runs in turn."""

import os
import re
import shlex
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from agentguard.features.guard import git_config, hook_files, switches
from agentguard.features.guard.objection import Objection, skips
from agentguard.features.guard.session import Session
from agentguard.parse.invocations import Invocation
from agentguard.parse.options import Option, Syntax, anywhere, leading
from agentguard.parse.shell import Word, literal

_GIT = Syntax("cC", "git-dir work-tree namespace config-env attr-source")
_MERGE = Syntax("mFsX", "message file strategy strategy-option cleanup into-name", "Srj")
_TAKES_NO_VERIFY: Mapping[str, Syntax] = {
    "commit": Syntax(
        "mFCctU",
        "message file author date reuse-message reedit-message fixup squash cleanup template trailer "
        "pathspec-from-file",
        "Su",
    ),
    "merge": _MERGE,
    "pull": _MERGE,
    "push": Syntax("o", "push-option repo receive-pack exec"),
}
_RUNS_HOOKS = frozenset((*_TAKES_NO_VERIFY, "rebase", "cherry-pick", "revert", "am"))
# No alias can stand for a built-in command, so these everyday ones need no look at the config.
_EVERYDAY = frozenset(("", "add", "branch", "checkout", "diff", "fetch", "log", "show", "stash", "status", "switch"))
_ALIAS_ARGUMENTS = re.compile(r'"\$[@*]"|\$[@*]|"?\$(?P<position>[1-9])"?')


class Nested(NamedTuple):
    """Shell text that git would run."""

    source: str


class _Run(NamedTuple):
    folder: str
    settings: dict[str, Word]  # from -c and the environment
    action: str
    words: deque[Word]


def judge(session: Session, call: Invocation) -> Iterator[Objection | Nested]:
    run = _parsed(session, call)
    if run.action in _RUNS_HOOKS:
        yield from _hooked_action(session, call, run)
    if run.action == "config":
        yield from _config(session, call, run)
    elif run.action in ("rm", "mv"):
        options, operands = anywhere(run.words, Syntax())
        if not any(option.name in ("-n", "--dry-run", "--cached") for option in options):
            removed = operands if run.action == "rm" else operands[:-1]
            yield from hook_files.removal(session, call, session.paths(call, removed, run.folder))
    elif run.action == "history" and "fixup" in list(run.words)[:1]:
        yield skips("`git history fixup` commits without running a hook")
    else:
        # What git starts inherits its settings.
        inherited = shlex.join(f"{name}={value}" for name, value in run.settings.items())
        for source in _started(session, run):
            yield Nested(
                f"export GIT_CONFIG_PARAMETERS={shlex.quote(inherited)}\ncd {shlex.quote(run.folder)}\n{source}"
            )


def runs_hooks(session: Session, call: Invocation) -> bool:
    return _parsed(session, call).action in _RUNS_HOOKS


def _parsed(session: Session, call: Invocation) -> _Run:
    words = deque(call.arguments)
    folder, settings = session.folder(call), git_config.from_environment(call)
    for option in leading(words, _GIT):
        name, has_value, value = option.value.partition("=")
        if option.name == "-C":
            folder = os.path.normpath(os.path.join(folder, option.value.replace("\0", "")))
        elif option.name == "-c":
            settings[name] = literal(value if has_value else "true")
        elif option.name == "--config-env":
            settings[name] = literal(call.environment(value))
    return _Run(folder, settings, words.popleft() if words else "", words)


def _hooked_action(session: Session, call: Invocation, run: _Run) -> Iterator[Objection]:
    if run.action in _TAKES_NO_VERIFY:
        options = anywhere(run.words.copy(), _TAKES_NO_VERIFY[run.action])[0]
        if any(_changes_nothing(run.action, option) for option in options):
            return
        if flag := _no_verify(run.action, options):
            yield skips(f"`git {run.action} {flag}` skips the hooks")
    for name in git_config.switched_off(session, call, run.folder, run.settings):
        yield skips(f"overriding {name} skips the hook")
    yield from switches.in_environment(call)


def _changes_nothing(action: str, option: Option) -> bool:
    is_dry_run = option.means("--dry-run", "--dr") or (action, option.name) == ("push", "-n")
    return is_dry_run or option.name in ("-h", "--help")


def _no_verify(action: str, options: list[Option]) -> str:
    """The last of --no-verify and --verify wins. Only for a commit is -n short for it."""
    flag = ""
    for option in options:
        if option.means("--no-verify", "--no-veri") or (action, option.name) == ("commit", "-n"):
            flag = option.name
        elif option.means("--verify", "--veri"):
            flag = ""
    return flag


def _config(session: Session, call: Invocation, run: _Run) -> Iterator[Objection | Nested]:
    """An alias is judged when it is defined, since it is meant to be used."""
    before = dict(session.aliases)
    yield from git_config.in_command(session, call, run.folder, run.words)
    for name, definition in list(session.aliases.items()):
        if before.get(name) != definition:
            yield Nested(_alias_text(definition, []))


def _started(session: Session, run: _Run) -> list[str]:
    words = run.words
    if run.action == "rebase":
        options = anywhere(words, Syntax("xsX", "exec onto strategy", "S"))[0]
        return [option.value for option in options if option.name in ("-x", "--exec")]
    if run.action in ("submodule", "bisect"):
        leading(words, Syntax())
        if not words or words.popleft() not in ("foreach", "run"):
            return []
        leading(words, Syntax())
        return [" ".join([words.popleft(), *map(shlex.quote, words)])] if words else []
    if run.action == "for-each-repo":
        leading(words, Syntax("", "config"))
        return [shlex.join(["git", *words])]
    definition = _alias(session, run)
    return [_alias_text(definition, list(words))] if definition else []


def _alias(session: Session, run: _Run) -> str:
    if run.action in _EVERYDAY or run.action in _RUNS_HOOKS:
        return ""
    name = run.action.lower()
    given = {setting.lower(): value for setting, value in run.settings.items()}
    return given.get(f"alias.{name}") or session.aliases.get(name) or session.setting(run.folder, f"alias.{name}")


def _alias_text(definition: str, arguments: Sequence[str]) -> str:
    """Git appends the arguments. A shell alias may also place them itself, usually inside a function."""
    appended = shlex.join(arguments)
    if not definition.startswith("!"):
        return f"git {definition} {appended}"

    def placed(reference: re.Match[str]) -> str:
        position = int(reference["position"] or 0)
        return shlex.join(arguments[position - 1 : position]) if position else appended

    return f"{_ALIAS_ARGUMENTS.sub(placed, definition[1:], count=9)} {appended}"
