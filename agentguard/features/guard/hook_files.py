"""Commands that remove, overwrite or disable a file through which git reaches agentguard."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch

from agentguard.features.guard.gate import content, keeps_gate
from agentguard.features.guard.objection import Objection, disables
from agentguard.features.guard.session import Session
from agentguard.install.routes import calls_agentguard
from agentguard.parse.invocations import Invocation, Variable
from agentguard.parse.options import Syntax, anywhere
from agentguard.parse.shell import Command, Word

HOOK_NAMES = ("pre-commit", "pre-merge-commit", "pre-push")
_MANAGER_FILES = (
    *(".pre-commit-config.yaml", "prek.toml"),
    *(f"{dot}lefthook.{ending}" for dot in ("", ".") for ending in ("yml", "yaml", "toml", "json")),
    *(os.path.join(".husky", name) for name in HOOK_NAMES),
    *(os.path.join(".lefthook", name, "agentguard") for name in HOOK_NAMES),
)
_IN_ANY_CLONE = re.compile(
    r"""
    /\.git/hooks
    (?: / (?: \* | pre-(?:commit|merge-commit|push) (?:\.legacy|\*)? ) )?
    $
    """,
    re.VERBOSE,
)
_CALLS_A_MANAGER = re.compile(r"(?m)^[^#\n]*\b(?:(?:pre.commit|prek|lefthook) (?:run|hook-impl)|-m agentguard)\b")
_REMOVES = ("rm", "unlink", "truncate", "shred", "trash")
_COPIES = ("cp", "mv", "ln", "install")
_TAKES_X_AWAY = re.compile(
    r"""
      (?:.*,)? [ugoa]* (?: -[rw]*x[rw]* | =[rw]* ) (?:,.*)?    # symbolic
    | 0? [0246][0-7][0-7] | 0{1,2}                             # octal
    """,
    re.VERBOSE,
)


def judge(session: Session, call: Invocation) -> Iterator[Objection]:
    for redirect in call.command.redirects:
        if redirect.writes:
            written = _printed(session, call) if redirect.descriptor in ("", "1") else ""
            yield from _write(session, call, session.paths(call, [redirect.target]), written, ">>" in redirect.operator)
    if call.program in _REMOVES:
        yield from removal(session, call, _operands(session, call))
    elif call.program in _COPIES:
        yield from _copy(session, call)
    elif call.program == "chmod" and _takes_x_away(call):
        scripts = [path for path in _operands(session, call) if not _is_read_not_run(path)]
        yield from removal(session, call, scripts)
    elif call.program == "tee":
        appends = not {"-a", "--append"}.isdisjoint(call.arguments)
        yield from _write(session, call, _operands(session, call), _printed(session, call), appends)
    elif call.program in ("sed", "perl") and _edits_the_call(call):
        yield from removal(session, call, _operands(session, call))
    elif call.program == "find" and "-delete" in call.arguments:
        yield from removal(session, call, _found(session, call, call.arguments))
    elif call.program == "mkdir":
        session.made_folders.update(_operands(session, call))
    elif call.program == "for":
        _bind_loop_variable(session, call)


def removal(session: Session, call: Invocation, paths: Sequence[str]) -> Iterator[Objection]:
    """The paths go, with all that is in them."""
    if any(_holds_hook(session, call, path) for path in paths):
        yield disables(f"`{call.program}` would disable the commit hook's file")


def _holds_hook(session: Session, call: Invocation, path: str) -> bool:
    if not os.path.lexists(path):  # the folder that the command starts in may not be the one that the event names
        return bool(_IN_ANY_CLONE.search(path.replace(os.sep, "/")))
    repository = session.repository(path)
    if repository is None or path in (repository.top, repository.git_dir):
        return False  # to remove a whole clone is no way past its hook
    return path.endswith(os.path.join(".git", "hooks")) or any(
        (file + os.sep).startswith(path + os.sep) for file in _gate_files(session, path)
    )


def _gate_files(session: Session, folder: str) -> list[str]:
    """The hooks, and the managers' files, through which git reaches agentguard today."""
    repository = session.repository(folder)
    if repository is None:
        return []
    if repository.top not in session.gate_files:
        hooks = session.hooks_folder(folder)
        places = [os.path.join(hooks, name + ending) for name in HOOK_NAMES for ending in ("", ".legacy")]
        places += [os.path.join(repository.top, name) for name in _MANAGER_FILES]
        session.gate_files[repository.top] = [place for place in places if keeps_gate(session, place)]
    return session.gate_files[repository.top]


def _write(session: Session, call: Invocation, paths: list[str], text: str, appends: bool) -> Iterator[Objection]:
    for path in paths:
        was_on = os.path.isfile(path) and path in _gate_files(session, path)
        before = content(session, path) if appends else ""
        session.written[path] = before + text
        if was_on and not appends and not _still_guards(path, text):
            yield disables(f"writing over {os.path.basename(path)} would disable the commit hook")
        elif was_on and _loses_exit_status(path, before, text):
            yield disables(f"a line added to {os.path.basename(path)} would hide agentguard's exit status")


def _loses_exit_status(path: str, before: str, added: str) -> bool:
    """A script exits as its last command does. Husky runs its scripts with `sh -e`, so they stop sooner."""
    return ".husky" not in path and calls_agentguard(before) and not calls_agentguard(before + added)


def _still_guards(path: str, text: str) -> bool:
    """Whether the new content of a hook, or of a manager's config, leaves the gate on."""
    if not os.path.basename(path).startswith((*HOOK_NAMES, "agentguard")):
        return "agentguard" in text
    return calls_agentguard(text) or bool(_CALLS_A_MANAGER.search(text))


def _copy(session: Session, call: Invocation) -> Iterator[Objection]:
    paths = _operands(session, call)
    if len(paths) < 2:
        return
    *sources, target = paths
    if call.program == "mv":
        yield from removal(session, call, sources)
    for source in sources:
        is_folder = target in session.made_folders or os.path.isdir(target)
        place = os.path.join(target, os.path.basename(source)) if is_folder else target
        yield from _write(session, call, [place], content(session, source), appends=False)


def _printed(session: Session, call: Invocation) -> str:
    """What the command writes, as far as the text tells."""
    if call.program in ("echo", "printf"):
        return " ".join(call.arguments).replace("\\n", "\n")
    files = _operands(session, call) if call.program == "cat" else []
    return "\n".join([*call.command.input, *call.command.piped, *(content(session, file) for file in files)])


def _operands(session: Session, call: Invocation) -> list[str]:
    """The paths that the program is given, also by `find -exec` or `find | xargs`."""
    words = anywhere(deque(call.arguments), Syntax("m" if call.program == "install" else ""))[1]
    paths = session.paths(call, words)
    feeding = [step for step in call.upstream if isinstance(step, Command) and "xargs" in call.command.words]
    for command in (call.command, *feeding):
        if command.words[:1] == ["find"]:
            paths = [*_found(session, call, command.words[1:]), *paths]
    return paths


def _found(session: Session, call: Invocation, words: Sequence[Word]) -> list[str]:
    """Which of the gate's files `find` would match. Only its starting points and `-name` are read."""
    first_test = next((index for index, word in enumerate(words) if word.startswith(("-", "!", "("))), len(words))
    starts = session.paths(call, list(words[:first_test])) or [session.folder(call)]
    wanted: list[str] = []
    unwanted: list[str] = []
    for index, word in enumerate(words[:-1]):
        if word in ("-name", "-iname", "-path"):
            (unwanted if index and words[index - 1] in ("!", "-not") else wanted).append(f"*{words[index + 1]}")
    if not wanted and not any(os.path.basename(start) in ("hooks", ".husky", ".githooks") for start in starts):
        return []  # some other test chooses the files
    files = [file for start in starts for file in _gate_files(session, start) if file.startswith(start)]
    chosen = [file for file in files if not wanted or any(fnmatch(file, pattern) for pattern in wanted)]
    return [file for file in chosen if not any(fnmatch(file, pattern) for pattern in unwanted)]


def _takes_x_away(call: Invocation) -> bool:
    return any(_TAKES_X_AWAY.fullmatch(word[:50]) for word in call.arguments)


def _is_read_not_run(path: str) -> bool:
    """The mode of a manager's file does not matter."""
    return path.endswith(_MANAGER_FILES)


def _edits_the_call(call: Invocation) -> bool:
    """An edit in place that deletes or comments out agentguard's line, or puts an `exit` before it."""
    in_place = any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in call.arguments)
    return in_place and any(re.search(r"agentguard.*(?:/d|#|//)|exit 0", word[:1000]) for word in call.arguments)


def _bind_loop_variable(session: Session, call: Invocation) -> None:
    """In `for file in .git/hooks/*`, the turn that matters is the one with a hook."""
    if call.arguments[1:2] == ["in"]:
        paths = session.paths(call, call.arguments[2:])
        if hook := next((path for path in paths if _holds_hook(session, call, path)), ""):
            call.variables.parents[call.arguments[0]] = Variable(hook)
