"""Recognise the usual ways past the commit hook in a shell command. In doubt, a command is innocent."""

import os
from collections import ChainMap
from collections.abc import Iterator

from agentguard.features.guard import git_commands, git_config, hook_files, switches
from agentguard.features.guard.objection import Kind, Objection, disables, skips
from agentguard.features.guard.session import Session
from agentguard.parse.invocations import Invocation, invocations

_MANAGERS = ("agentguard", "pre-commit", "pre_commit", "prek", "lefthook", "husky")
_LAUNCHERS = ("npx", "bunx", "pnpm", "yarn", "npm", "bun")
# Each new shell reads these, and husky reads its own before every hook.
_START_UP_FILES = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".envrc", ".huskyrc", "init.sh")
_MOST_NESTED_TEXTS = 200  # aliases can call each other


def objection(source: str, folder: str) -> Objection | None:
    """What speaks against running the shell text in `folder`. A refusal comes before a question to the person."""
    session = Session(folder)
    disabled = excused = first_call = None
    for call, found in _judged(session, invocations(source)):
        if disabled and _commits(session, call):
            return disabled
        if _installs(call):
            disabled = None
        for objected in found:
            if objected.kind is Kind.SKIPS:
                return objected
            if objected.kind is Kind.DISABLES:
                disabled = disabled or objected
            else:
                excused = objected
        first_call = first_call or call
    exported = _left_exported(session, first_call) if first_call else None
    return disabled or exported or _in_start_up_files(session) or excused


def _judged(session: Session, calls: Iterator[Invocation]) -> Iterator[tuple[Invocation, list[Objection]]]:
    for call in calls:
        verdicts = list(_verdicts(session, call))
        yield call, [verdict for verdict in verdicts if isinstance(verdict, Objection)]
        session.follow(call)
        for verdict in verdicts:
            if isinstance(verdict, git_commands.Nested) and session.nested_texts < _MOST_NESTED_TEXTS:
                session.nested_texts += 1
                yield from _judged(session, call.runs(verdict.source))


def _verdicts(session: Session, call: Invocation) -> Iterator[Objection | git_commands.Nested]:
    yield from hook_files.judge(session, call)
    if call.program == "git":
        yield from git_commands.judge(session, call)
        return
    manager, action = _manager_action(call)
    if action == "uninstall":
        yield disables(f"`{manager} uninstall` removes the commit hook or its guard")
    elif (manager, action) == ("agentguard", "allow"):
        yield Objection(Kind.EXCUSES, "`agentguard allow` accepts a finding, so that it no longer blocks")
    elif switches.may_commit(call):
        yield from switches.in_options(call)
        yield from _in_environment(session, call)


def _manager_action(call: Invocation) -> tuple[str, str]:
    """The hook manager that the command starts, also through a package manager, and its subcommand."""
    if {"-h", "--help"}.intersection(call.arguments):
        return "", ""
    words = [call.program, *(word for word in call.arguments if not word.startswith("-"))]
    if call.program in _LAUNCHERS:
        words = words[2:] if words[1:2] in (["exec"], ["dlx"], ["x"]) else words[1:]
    name, action = [*words, "", ""][:2]
    name = name.partition("@")[0]
    return (name, action) if name in _MANAGERS else ("", "")


def _installs(call: Invocation) -> bool:
    """Whether the commit hook is put back. With `--agent` or `--claude`, only a guard is."""
    only_guard = any(word.startswith(("--agent", "--claude")) for word in call.arguments)
    return _manager_action(call)[1] == "install" and not only_guard


def _commits(session: Session, call: Invocation) -> bool:
    return git_commands.runs_hooks(session, call) if call.program == "git" else switches.may_commit(call)


def _in_environment(session: Session, call: Invocation) -> Iterator[Objection]:
    yield from switches.in_environment(call)
    for name in git_config.switched_off(session, call, session.folder(call), git_config.from_environment(call)):
        yield skips(f"setting {name} through GIT_CONFIG variables skips the hook")


def _left_exported(session: Session, call: Invocation) -> Objection | None:
    """An agent's shell may live on, so what the text leaves exported reaches its later commits."""
    outermost = ChainMap(call.variables.maps[-1])
    return next(_in_environment(session, call._replace(variables=outermost)), None)


def _in_start_up_files(session: Session) -> Objection | None:
    for path, text in session.written.items():
        if os.path.basename(path) in _START_UP_FILES:
            for call in invocations(text):
                if switch := next(switches.in_environment(call), None):
                    return disables(f"in {os.path.basename(path)}, {switch.reason} from now on")
    return None
