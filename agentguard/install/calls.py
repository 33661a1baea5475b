"""The programs that a hook script starts, and whether a refusal by each would stop the commit."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from agentguard.parse import shell
from agentguard.parse.invocations import assignment, invocations

UNREACHED, UNHEEDED = "ends before it calls agentguard", "ignores the exit status of agentguard"
_OPENERS = frozenset(("if", "case", "for", "while", "until", "{"))
_CLOSERS = frozenset(("fi", "esac", "done", "}"))
_CONDITIONS = frozenset(("if", "elif", "while", "until", "!"))
_KEYWORDS = _OPENERS | _CLOSERS | _CONDITIONS | {"then", "else", "do"}
_TRANSPARENT = frozenset(("exec", "env", "command", "time", "nice"))
_STOPS_ON_ERROR = r"""(?mx)
    \A\#!.*[ ]-[a-z]*e                          # in the first line
  | ^[ \t]*set[ ](?:-[a-z]*e|.*-o[ ]errexit)
"""


class Call(NamedTuple):
    program: str  # in lower case, without its folder
    path: str  # the program as it is written
    starter: str  # the first program of the command, which may be a wrapper such as `uv run`
    arguments: list[str]
    fault: str


def calls(source: str) -> Iterator[Call]:
    script = shell.parse(source)
    faults = dict(_faults(script, source))
    fault = ""
    for call in invocations(script):
        fault = faults.get(id(call.command), fault)  # what `sh -c` runs shares the fault of that command
        words = (word for word in call.command.words if word not in _KEYWORDS | _TRANSPARENT)
        starter = next((word for word in words if not assignment(word) and not word.startswith("-")), "")
        yield Call(call.program, call.path, starter, list(call.arguments), fault)


def _faults(script: shell.Script, source: str, outer: str = "") -> Iterator[tuple[int, str]]:
    """The fault of each command, by its id."""
    depth = 0
    for index, step in enumerate(script):
        fault = outer or ("" if _is_heeded(script, index, source) else UNHEEDED)
        if isinstance(step, shell.Subshell):
            yield from _faults(step, source, outer if step.is_substitution else fault)
            continue
        yield id(step), fault
        if depth == 0 and step.after in ("", ";") and _ends_script(step):
            outer = UNREACHED
        depth += _depth_change(step)


def _is_heeded(script: shell.Script, index: int, source: str) -> bool:
    """Whether the script fails when this step does. Where that cannot be told, it is taken to."""
    step = script[index]
    if _CONDITIONS.intersection(_keywords(step)) or _plain_words(step)[:1] == ["exec"]:
        return True
    end = index + 1
    while end < len(script) and script[end].after == "&&":
        end += 1
    if end == len(script):
        return True
    following = script[end]
    if following.after == "||":
        words = _plain_words(following)
        does_nothing = words[:1] in (["true"], [":"], ["echo"], ["printf"]) or words == ["exit", "0"]
        return bool(_keywords(following)) or not does_nothing
    if following.after in shell.PIPES:
        return "pipefail" in source
    if following.after == "&":
        return "wait" in source
    if end == index + 1 and re.search(_STOPS_ON_ERROR, source):  # `set -e` overlooks the left side of `&&`
        return True
    later = _next_to_run(script, end)
    return later is None or later == ["exit"] or any("$?" in word for word in later)


def _next_to_run(script: shell.Script, start: int) -> list[str] | None:
    """The words of the next command, past the other branches of an `if` or `case`. None if the status is kept."""
    skipped_depth = 0
    for index in range(start, len(script)):
        step = script[index]
        keywords = _keywords(step)
        is_case_label = any(later.after == ")" for later in script[index + 1 : index + 2])
        if not skipped_depth and ({"else", "elif"}.intersection(keywords) or is_case_label):
            skipped_depth = 1
        if skipped_depth:
            skipped_depth += _depth_change(step)
        elif "}" in keywords:  # the end of a function, whose caller is not followed
            return None
        elif not _CLOSERS.intersection(keywords):
            return _plain_words(step)
    return None


def _ends_script(command: shell.Command) -> bool:
    words: list[str] = list(command.words)
    return words[:1] == ["exit"] or (words[:1] == ["exec"] and len(words) > 1)


def _depth_change(step: shell.Command | shell.Subshell) -> int:
    keywords = _keywords(step)
    if _plain_words(step)[:1] == ["function"]:
        return 1
    return sum(word in _OPENERS for word in keywords) - sum(word in _CLOSERS for word in keywords)


def _keywords(step: shell.Command | shell.Subshell) -> list[str]:
    return list(takewhile(_KEYWORDS.__contains__, step.words)) if isinstance(step, shell.Command) else []


def _plain_words(step: shell.Command | shell.Subshell) -> list[str]:
    return list(step.words[len(_keywords(step)) :]) if isinstance(step, shell.Command) else []
