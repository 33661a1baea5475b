"""Recognise the usual ways past the commit hook in a shell command. In doubt, a command is innocent."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from agentguard.install import COMMIT_HOOK_IDS, PUSH_HOOK_ID
from agentguard.parse.invocations import Invocation, invocations
from agentguard.parse.options import Option, Syntax, anywhere, leading

_HOOKS_PATH = "core.hookspath"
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
_CONFIG_ENTRIES = 20  # how many GIT_CONFIG_KEY_n variables are looked at
_HOOK_FILE = r"(?:^|/)\.git/hooks(?:/(?:\*|pre-(?:commit|merge-commit|push)(?:\.legacy|\*)?)?)?$"


def bypass(source: str) -> str:
    """How the command would get past the hook, as the start of a sentence, or nothing."""
    left_exported = ""
    for call in invocations(source):
        for way in _ways(call):
            return way
        # An export that nothing follows is meant for a later command.
        if call.program and not call.is_shell:
            left_exported = next(_in_environment(call), "") if call.program == "export" else ""
    return left_exported


def _ways(call: Invocation) -> Iterator[str]:
    if call.program == "git":
        yield from _git(call)
    elif call.program in ("agentguard", "pre-commit", "pre_commit", "prek"):
        if call.arguments[:1] == ["uninstall"] and not {"-h", "--help"}.intersection(call.arguments):
            yield f"`{call.program} uninstall` removes the commit hook or its guard"
    elif any(re.search(_HOOK_FILE, path) for path in _disabled_files(call)):
        yield f"`{call.program}` would disable the commit hook's file"


def _disabled_files(call: Invocation) -> Sequence[str]:
    if call.program in ("rm", "unlink", "truncate"):
        return call.arguments
    if call.program == "mv":
        return call.arguments[:-1]
    takes_x_away = r"[ugoa]*-[rw]*x[rw]*|0?[0246][0-7][0-7]"
    if call.program == "chmod" and any(re.fullmatch(takes_x_away, word) for word in call.arguments):
        return call.arguments
    return []


def _git(call: Invocation) -> Iterator[str]:
    words = deque[str](call.arguments)
    overrides = [option.value for option in leading(words, _GIT) if option.name in ("-c", "--config-env")]
    settings = {name.lower(): value for name, _, value in (override.partition("=") for override in overrides)}
    action = words.popleft() if words else ""
    if action in _TAKES_NO_VERIFY:
        options = anywhere(words, _TAKES_NO_VERIFY[action])[0]
        if any(_changes_nothing(action, option) for option in options):
            return
        if flag := _no_verify(action, options):
            yield f"`git {action} {flag}` skips the hooks"
    if action in _RUNS_HOOKS:
        if _HOOKS_PATH in settings:
            yield "overriding core.hooksPath skips the hooks"
        yield from _in_environment(call)
    if action == "config":
        yield from _git_config(call, words)
    elif action == "rebase":
        for option in anywhere(words, Syntax("xsX", "exec onto strategy", "S"))[0]:
            if option.name in ("-x", "--exec"):
                yield from _in_text(call, option.value)
    elif alias := settings.get(f"alias.{action.lower()}"):
        yield from _in_alias(call, alias)


def _changes_nothing(action: str, option: Option) -> bool:
    return (
        option.name in ("-h", "--help") or option.means("--dry-run", "--dr") or (action, option.name) == ("push", "-n")
    )


def _no_verify(action: str, options: list[Option]) -> str:
    """The last of --no-verify and --verify wins. Only for a commit is -n short for it."""
    flag = ""
    for option in options:
        if option.means("--no-verify", "--no-veri") or (action, option.name) == ("commit", "-n"):
            flag = option.name
        elif option.means("--verify", "--veri"):
            flag = ""
    return flag


def _in_environment(call: Invocation) -> Iterator[str]:
    for name in ("SKIP", "PREK_SKIP"):
        for skipped in map(str.strip, call.environment(name).split(",")):
            if skipped in (*COMMIT_HOOK_IDS, PUSH_HOOK_ID):
                yield f"`{name}={skipped}` skips the hook"
    for name in ("HUSKY", "LEFTHOOK"):
        if call.environment(name) == "0":
            yield f"`{name}=0` skips the hooks"
    keys = [call.environment(f"GIT_CONFIG_KEY_{number}").lower() for number in range(_CONFIG_ENTRIES)]
    if _HOOKS_PATH in keys or f"'{_HOOKS_PATH}" in call.environment("GIT_CONFIG_PARAMETERS").lower():
        yield "setting core.hooksPath through GIT_CONFIG variables skips the hooks"


def _git_config(call: Invocation, words: deque[str]) -> Iterator[str]:
    options, operands = anywhere(words, Syntax("ft", "file blob type default comment value"))
    if any(option.name.startswith(("--get", "--unset")) for option in options):
        return
    name, value, *_ = [*(operands[1:] if operands[:1] == ["set"] else operands), None, None]
    if name is None or value is None:
        return
    if name.lower() == _HOOKS_PATH and value.removeprefix("./").rstrip("/") != ".git/hooks":
        yield "changing core.hooksPath switches the installed hooks off"
    elif name.lower().startswith("alias."):
        yield from _in_alias(call, value)


def _in_alias(call: Invocation, definition: str) -> Iterator[str]:
    return _in_text(call, definition[1:] if definition.startswith("!") else f"git {definition}")


def _in_text(call: Invocation, source: str) -> Iterator[str]:
    for inner in call.runs(source):
        yield from _ways(inner)
