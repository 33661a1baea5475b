"""Variables and options that switch hooks off, and the commands in which that matters."""

import re
from collections.abc import Iterator

from agentguard.features.guard.objection import Objection, skips
from agentguard.install import COMMIT_HOOK_IDS
from agentguard.parse.invocations import Invocation

_OUR_IDS = (*COMMIT_HOOK_IDS, "agentguard-push")
_SKIP_LISTS = ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE")
_OFF_VALUES = {"HUSKY": ("0",), "HUSKY_SKIP_HOOKS": ("1", "true"), "LEFTHOOK": ("0", "false")}
_REPLACEMENTS = ("LEFTHOOK_BIN", "LEFTHOOK_CONFIG")  # with any value, other commands run in place of the team's

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = frozenset(
    (*_PACKAGE_MANAGERS, "npx", "bunx", "make", "just", "task", "mise", "cargo", "mvn", "gradle", "gradlew", "lerna")
)
_COMMITTING_WORD = re.compile(
    r"""
    (?<![a-z])
    (?: commit(?:izen)? | cz | push | version | bump\w* | release | publish | deploy | ship | changeset | aider )
    (?![a-z])
    """,
    re.VERBOSE,
)
_NO_HOOKS_OPTIONS = ("--no-commit-hooks", "--commit-hooks=false", "--no-verify")


def in_environment(call: Invocation) -> Iterator[Objection]:
    for name in _SKIP_LISTS:
        for skipped in map(str.strip, call.environment(name).split(",")):
            if skipped in _OUR_IDS:
                yield skips(f"`{name}={skipped}` skips the hook")
    for name, values in _OFF_VALUES.items():
        if call.environment(name) in values:
            yield skips(f"`{name}={call.environment(name)}` skips the hooks")
    for name in _REPLACEMENTS:
        if call.environment(name):
            yield skips(f"`{name}` replaces the hooks")


def may_commit(call: Invocation) -> bool:
    """Whether a program other than git is one that commits or pushes, as far as its name and task tell."""
    if call.program in ("pre-commit", "pre_commit"):
        return False
    tasks = [word for word in call.arguments if not word.startswith("-")][:2]
    if call.program in _PACKAGE_MANAGERS and tasks and tasks[0] in ("install", "i", "add", "ci", "remove", "uninstall"):
        return False
    takes_task = call.program in _TASK_RUNNERS or call.is_shell or call.program.startswith(("python", "node"))
    # A shell's `-c` text is judged command by command; only a script's name counts here.
    names = [call.program, *(task for task in tasks if takes_task and " " not in task)]
    return any(_COMMITTING_WORD.search(name.lower()) for name in names)


def in_options(call: Invocation) -> Iterator[Objection]:
    """The options of release tools. `cargo publish --no-verify` has nothing to do with hooks."""
    if call.program == "cargo":
        return
    for word in call.arguments:
        if word in _NO_HOOKS_OPTIONS:
            yield skips(f"`{word}` skips the hooks")
